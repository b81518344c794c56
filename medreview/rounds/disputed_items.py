"""The evidence that the readers left open, each item with their versions and the answers that these give."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

from medreview.domain.decision import Kind, Reader
from medreview.domain.evidence import Item, ItemDecision, ItemVerdict
from medreview.domain.followed import Followed
from medreview.domain.item_outcome import AWAITING_READS, ItemOutcome, ItemStatus, standing_decisions
from medreview.domain.outcome import Rule
from medreview.rounds.adjudicating import readers_colours
from medreview.rounds.asked_items import scans_of
from medreview.rounds.ledger import Ledger
from medreview.settling.checked_items import UNCONFIRMED, CheckedItems

_SOUND = (ItemVerdict.APPROVED, ItemVerdict.EDITED)


@dataclass(frozen=True)
class ItemRead:
    reader: Reader
    alias: str  # Such as "Reader 2", for when names are hidden.
    decision: ItemDecision
    colour: int  # From `readers_colours`.
    answers: tuple[tuple[str, str], ...] = ()  # Title and answer, where the readers' versions differ.

    @property
    def has_a_version(self) -> bool:
        return self.decision.verdict in _SOUND


@dataclass(frozen=True)
class Disputes:
    """Items go by their id."""

    why: dict[str, str] = field(default_factory=dict)  # Of those that are to be ruled on.
    numbers: list[int] = field(default_factory=list)  # The samples on their scans.
    # These two are of every item on those scans, since a ruling on one may call for a change to the next.
    reads: dict[str, list[ItemRead]] = field(default_factory=dict)  # Earlier rulings too.
    agreed: dict[str, ItemDecision] = field(default_factory=dict)  # One that stands for the readers' outcome.


def disputed_items(
    ledger: Ledger, rule: Rule = Rule.UNANIMOUS, settled_too: bool = False, beside: Iterable[int] = ()
) -> Disputes:
    """Takes an up-to-date ledger. An item that still waits for a reader is not among them.

    It also tells where the items stand on the scans of the samples numbered in `beside`.
    """
    settlement = ledger.settlement(rule)
    checked, index = settlement.checked, settlement.index
    outcomes = {item: checked.outcome(item) for item in checked.decided.values()}
    wanted = [item for item, each in outcomes.items() if _is_open(each) or (settled_too and _is_ruled(each))]
    scans = index.scans_with(wanted)
    disputes = Disputes(
        {item.id: _why(outcomes[item]) for item in wanted},
        [number for scan in scans for number in index.numbers_on(scan)],
    )
    deciders = sorted({each.reader_id for item in outcomes for each in checked.decisions(item)})
    aliases = {reader: f"Reader {place}" for place, reader in enumerate(deciders, 1)}
    colours = readers_colours(ledger.project)
    in_view = index.scans_near([*scans, *scans_of(index, beside)])
    for item in {item for scan in in_view for item in index.items_on(scan).values()} & outcomes.keys():
        standing = standing_decisions(checked.decisions(item), checked.content(item))
        standing.sort(key=lambda each: (each.kind is Kind.ADJUDICATION, each.reader_id))
        answers = _differing_answers(checked, item, standing) if item.id in disputes.why else {}
        disputes.reads[item.id] = [
            ItemRead(
                ledger.readers[each.reader_id],
                aliases[each.reader_id],
                each,
                colours[each.reader_id],
                answers.get(each.id, ()),
            )
            for each in standing
        ]
        outcome = outcomes[item]
        if outcome.deciding and not _is_open(outcome):
            disputes.agreed[item.id] = next(each for each in outcome.deciding if each.edit == outcome.edit)
    return disputes


def _is_ruled(outcome: ItemOutcome) -> bool:
    return any(each.kind is Kind.ADJUDICATION for each in outcome.deciding)


def _is_open(outcome: ItemOutcome) -> bool:
    if outcome.status is ItemStatus.UNCERTAIN:
        return not _is_ruled(outcome)
    is_waiting = outcome == AWAITING_READS or outcome.why == UNCONFIRMED
    return outcome.status is ItemStatus.UNRESOLVED and not is_waiting


def _why(outcome: ItemOutcome) -> str:
    return "already settled" if _is_ruled(outcome) else outcome.why or str(outcome.status)


def _differing_answers(
    checked: CheckedItems, item: Item, standing: list[ItemDecision]
) -> dict[str, tuple[tuple[str, str], ...]]:
    """By decision id."""
    sound = [each for each in standing if each.verdict in _SOUND]
    given = {each.id: checked.answers(item, each.edit) for each in sound} if len(sound) > 1 else {}
    if not all(given.values()):
        return {}
    differing = [versions for versions in zip(*given.values(), strict=True) if _differ(versions)]
    differing.sort(key=lambda versions: min(each.rank for each in versions if each))
    answers = {}
    for place, decision_id in enumerate(given):
        lines = []
        for versions in differing:
            title, own = next(each.title for each in versions if each), versions[place]
            lines.append((title, own.new if own else "needs a read"))
        answers[decision_id] = tuple(dict.fromkeys(lines))
    return answers


def _differ(versions: tuple[Followed | None, ...]) -> bool:
    pairs = combinations(versions, 2)
    return not all(one.gives_same_answer(other) if one and other else one is other for one, other in pairs)
