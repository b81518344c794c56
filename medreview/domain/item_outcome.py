"""What the decisions on one item add up to."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from medreview.domain.decision import Kind
from medreview.domain.evidence import Edit, ItemDecision, ItemVerdict
from medreview.domain.outcome import Rule

# Equal for two versions of an item that give the same answers. None is the item as it came.
Answers = Callable[[Edit | None], Hashable]


class ItemStatus(StrEnum):
    UNDECIDED = "undecided"
    APPROVED = "approved"
    EDITED = "edited"
    REJECTED = "rejected"
    UNCERTAIN = "uncertain"
    UNRESOLVED = "unresolved"
    LAPSED = "lapsed"


@dataclass(frozen=True)
class ItemOutcome:
    status: ItemStatus
    why: str = ""
    deciding: tuple[ItemDecision, ...] = ()  # Those that it follows.
    edit: Edit | None = None

    @property
    def is_sound(self) -> bool:
        return self.status in (ItemStatus.APPROVED, ItemStatus.EDITED)


UNDECIDED = ItemOutcome(ItemStatus.UNDECIDED)
CHANGED_SINCE = ItemOutcome(ItemStatus.LAPSED, "its file has changed since it was checked")
DISPUTED = ItemOutcome(ItemStatus.UNRESOLVED, "the readers disagree")
EDITS_DIFFER = ItemOutcome(ItemStatus.UNRESOLVED, "the readers' versions give different answers")
AWAITING_READS = ItemOutcome(ItemStatus.UNRESOLVED, "fewer reads than planned")
_FORKED = ItemOutcome(ItemStatus.UNRESOLVED, "a reader decided it twice, separately")
_REOPENED = ItemOutcome(ItemStatus.UNRESOLVED, "a new decision since the adjudication")
_OBJECTED = ItemOutcome(ItemStatus.UNRESOLVED, "an unblinded objection")
_SOUND = (ItemVerdict.APPROVED, ItemVerdict.EDITED)


def standing_decisions(decisions: Iterable[ItemDecision], content: str | None = None) -> list[ItemDecision]:
    """Not replaced, not withdrawn, and about this content if it is known. No clock is asked."""
    decisions = list(decisions)
    replaced = {each.replaces for each in decisions}
    newest = (each for each in decisions if each.id not in replaced)
    return [each for each in newest if each.verdict and content in (None, each.content)]


def edit_itself(edit: Edit | None) -> Hashable:
    return edit.digest if edit else None


def item_outcome(
    decisions: Sequence[ItemDecision],
    content: str | None,
    rule: Rule = Rule.UNANIMOUS,
    planned_reads: int = 1,
    assigned: Collection[str] | None = None,
    answers: Answers = edit_itself,
) -> ItemOutcome:
    """`content` is the item's digest today, or None if that is not known."""
    standing = [each for each in standing_decisions(decisions, content) if each.kind is not Kind.REPEAT]
    if not standing:
        has_lapsed = any(each.kind is not Kind.REPEAT for each in standing_decisions(decisions))
        return CHANGED_SINCE if has_lapsed else UNDECIDED
    rulings = [each for each in standing if each.kind is Kind.ADJUDICATION]
    for ruling in rulings:
        if all(each is ruling or each.id in ruling.settles for each in standing):
            return _following([ruling])
    if len({(each.reader_id, each.kind) for each in standing}) < len(standing):
        return _FORKED

    versions = {edit_itself(each.edit) for each in standing if each.verdict in _SOUND}

    def vote(decision: ItemDecision) -> Hashable:
        if decision.verdict not in _SOUND:
            return decision.verdict
        return "sound", answers(decision.edit) if len(versions) > 1 else None

    reads = [each for each in standing if each.kind is Kind.INDEPENDENT]
    if not reads:
        is_objected_to = any(each.verdict is not ItemVerdict.APPROVED for each in standing)
        return _OBJECTED if is_objected_to else UNDECIDED
    winner, votes = Counter(map(vote, reads)).most_common(1)[0]
    if votes < (len(reads) if rule is Rule.UNANIMOUS else len(reads) // 2 + 1):
        return EDITS_DIFFER if all(each.verdict in _SOUND for each in reads) else DISPUTED
    last_rulings = [each for each in rulings if not any(each.id in other.settles for other in rulings)]
    if any(vote(each) != winner for each in last_rulings):
        return _REOPENED
    outcome = _following([each for each in reads if vote(each) == winner])
    if outcome.status is ItemStatus.REJECTED:
        return outcome  # Its samples are held back from the first read on.
    if sum(assigned is None or each.reader_id in assigned for each in reads) < planned_reads:
        return AWAITING_READS
    if any(vote(each) != winner for each in standing if each.kind is Kind.UNBLINDED):
        return _OBJECTED
    # As with a sample's correction, a majority does not overrule an edit: someone must look at it.
    if any(each.edit and vote(each) != winner for each in reads) and not outcome.edit:
        return ItemOutcome(ItemStatus.UNRESOLVED, "a minority edited it")
    return outcome


def _following(agreed: list[ItemDecision]) -> ItemOutcome:
    """Of edits that agree, the same one is taken in whatever order they were merged."""
    edits = [each.edit for each in agreed if each.edit]
    if edits:
        return ItemOutcome(ItemStatus.EDITED, "", tuple(agreed), min(edits, key=lambda edit: edit.digest))
    return ItemOutcome(ItemStatus(str(agreed[0].verdict)), "", tuple(agreed))
