"""What the decisions on one sample add up to."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from medreview.domain.correction import CORRECTABLE_FIELDS, Correction
from medreview.domain.decision import Decision, Kind, latest
from medreview.domain.verdict import Reason, Remedy, Verdict

BY_READ, BY_EVIDENCE = "read", "evidence"


class Status(StrEnum):
    ACCEPTED = "accepted"
    CORRECTED = "corrected"
    REJECTED = "rejected"
    UNRESOLVED = "unresolved"


class Rule(StrEnum):
    UNANIMOUS = "unanimous"
    MAJORITY = "majority"


@dataclass(frozen=True)
class Outcome:
    status: Status
    why: str = ""
    correction: Correction = field(default_factory=Correction)
    by_evidence: bool = False  # The evidence under the sample decided it, and no read.

    @property
    def verified_by(self) -> str | None:
        if not self.is_passed:
            return None
        return BY_EVIDENCE if self.by_evidence else BY_READ

    @property
    def is_passed(self) -> bool:
        return self.status in (Status.ACCEPTED, Status.CORRECTED)


# The fields of which at least one must change before a defect counts as corrected.
_MENDING_FIELDS: dict[Remedy, tuple[str, ...]] = {
    Remedy.ANY_CHANGE: CORRECTABLE_FIELDS,
    Remedy.NEW_OPTIONS: CORRECTABLE_FIELDS,
    Remedy.BOXES: ("regions",),
    Remedy.TRACE: ("trace",),
    Remedy.NONE: (),
}
_BESIDE_THE_ANSWER = (Remedy.BOXES, Remedy.TRACE, Remedy.NONE)  # A defect, whatever the verdict.

IDENTIFIED = Outcome(Status.REJECTED, "an identifier is visible")
NOT_REVIEWED = Outcome(Status.UNRESOLVED, "not reviewed")
AWAITING_READS = Outcome(Status.UNRESOLVED, "fewer reads than planned")
LAPSED = Outcome(Status.UNRESOLVED, "a new decision since the adjudication")
OBJECTED = Outcome(Status.UNRESOLVED, "an unblinded objection")
UNSEEN = Outcome(Status.UNRESOLVED, "corrected while an image was missing")
NEWER_REASON = Outcome(Status.UNRESOLVED, "a reason from a newer MedReview; update to settle it")


def outcome_of(
    decisions: Iterable[Decision],
    rule: Rule = Rule.UNANIMOUS,
    planned_reads: int = 1,
    assigned: Collection[str] | None = None,
) -> Outcome:
    """`assigned` holds the ids of the readers who were given the sample, if it is in a round."""
    newest = latest(decisions)
    standing = [decision for decision in newest if decision.verdict is not None]
    if any(map(reports_an_identifier, standing)):
        return IDENTIFIED  # No vote and no ruling overrides it.
    if any(reason.is_from_newer_version for decision in standing for reason in decision.reasons):
        return NEWER_REASON  # It may be as grave as that.
    if ruling := current_adjudication(standing):
        return _by_vote([ruling], rule)
    histories = Counter((each.reader_id, each.kind) for each in newest if each.kind is not Kind.REPEAT)
    reads = [decision for decision in standing if decision.kind is Kind.INDEPENDENT]
    if any(number > 1 for number in histories.values()):
        return _unresolved("a reader decided it twice, separately")
    outcome = _by_vote(reads, rule) if reads else NOT_REVIEWED
    if any(_by_vote([ruling], rule) != outcome for ruling in last_rulings(standing)):
        return LAPSED  # The vote must not quietly undo a ruling.
    unblinded = [_alone(each) for each in standing if each.kind is Kind.UNBLINDED]
    if not reads:
        is_objected_to = any(each.status is not Status.ACCEPTED for each in unblinded)
        return OBJECTED if is_objected_to else NOT_REVIEWED
    if not has_its_reads(reads, planned_reads, assigned):
        return AWAITING_READS
    if any(each != outcome for each in unblinded):
        return OBJECTED
    return outcome


def reports_an_identifier(decision: Decision) -> bool:
    return decision.verdict is not None and Reason.IDENTIFIER_VISIBLE in decision.reasons


def has_its_reads(reads: Iterable[Decision], planned_reads: int, assigned: Collection[str] | None) -> bool:
    """Somebody else's read votes, but does not take a planned reader's place."""
    return sum(assigned is None or read.reader_id in assigned for read in reads) >= planned_reads


def is_rejected_so_far(standing: Sequence[Decision], rule: Rule) -> bool:
    """By the reads that are in or by the last ruling, whatever the sample still waits for."""
    reads = [decision for decision in standing if decision.kind is Kind.INDEPENDENT]
    votes = [reads, *([ruling] for ruling in last_rulings(standing))]
    return any(_by_vote(each, rule).status is Status.REJECTED for each in votes if each)


def is_found_so_far(standing: Sequence[Decision], rule: Rule, finds: Callable[[Decision], bool]) -> bool:
    """By the ruling, or else by enough of the reads that are in. With no read, an objection counts."""
    if ruling := current_adjudication(standing):
        return finds(ruling)
    reads = [each for each in standing if each.kind is Kind.INDEPENDENT]
    if not reads:
        return any(finds(each) for each in standing if each.kind is not Kind.REPEAT)
    return sum(map(finds, reads)) >= _votes_needed(reads, rule) or any(map(finds, last_rulings(standing)))


def refutes(decision: Decision) -> bool:
    return decision.verdict is Verdict.CONTRADICTORY or Reason.WRONG_ANSWER in decision.reasons


def finds_a_fault(decision: Decision) -> bool:
    """Being uncertain is not finding one."""
    is_corrected = bool(decision.correction) and decision.saw_images is not False
    return refutes(decision) or is_corrected or _names_a_defect(decision)


def correctors(standing: Sequence[Decision], correction: Correction) -> list[Decision]:
    """The decisions that made this correction the outcome."""
    if ruling := current_adjudication(standing):
        return [ruling]
    return [each for each in standing if each.kind is Kind.INDEPENDENT and each.correction == correction]


def marks_of_wrong_masks(standing: Sequence[Decision]) -> list[Decision]:
    """No vote overrules one. A ruling does, if it finds the sample consistent or says which mask it is."""
    marks = [each for each in standing if Reason.WRONG_MASK in each.reasons]
    ruling = current_adjudication(standing)
    if ruling and ruling.masks:
        return [ruling]
    if ruling and ruling not in marks and ruling.verdict is Verdict.CONSISTENT:
        return []
    return marks


def last_rulings(standing: Sequence[Decision]) -> list[Decision]:
    """Current or lapsed, but not overruled by another adjudicator."""
    rulings = [decision for decision in standing if decision.kind is Kind.ADJUDICATION]
    return [ruling for ruling in rulings if not any(ruling.id in other.settles for other in rulings)]


def uncorrected_defect(decision: Decision) -> str | None:
    """What the reader found wrong and their correction leaves as it is."""
    changed = set(decision.correction)
    for reason in decision.reasons:
        if changed.isdisjoint(_MENDING_FIELDS[reason.remedy]):
            return reason.label
    refuted = decision.verdict is not Verdict.CONSISTENT or Reason.WRONG_ANSWER in decision.reasons
    regions = decision.correction.get("regions") or ()
    boxes_are_asked = any(region.get("role") in ("answer", "prompt") for region in regions)
    if refuted and _answer_stands(decision) and not boxes_are_asked:
        return "answer"
    return None


def _answer_stands(decision: Decision) -> bool:
    changed = decision.correction
    if not {"question", "answer", "other_answers"}.isdisjoint(changed):
        return False
    if "options" in changed:  # Only distractors changed, though the answer may have another letter now.
        return all(reason.remedy is not Remedy.NEW_OPTIONS for reason in decision.reasons)
    return "key" not in changed and "keys" not in changed


def current_adjudication(standing: Sequence[Decision]) -> Decision | None:
    counted = [decision for decision in standing if decision.kind is not Kind.REPEAT]
    for ruling in counted:
        others = {decision.id for decision in counted if decision is not ruling}
        if ruling.kind is Kind.ADJUDICATION and others <= set(ruling.settles):
            return ruling
    return None


def _by_vote(reads: Sequence[Decision], rule: Rule) -> Outcome:
    votes = [_alone(read) for read in reads]
    needed = _votes_needed(reads, rule)
    for vote in votes:
        if votes.count(vote) >= needed:
            return _unless_outvoting_a_finding(vote, reads)
    if all(vote.status is Status.CORRECTED for vote in votes):
        return _unresolved("the corrections differ")
    return _unresolved("the readers disagree")


def _votes_needed(reads: Sequence[Decision], rule: Rule) -> int:
    return len(reads) if rule is Rule.UNANIMOUS else len(reads) // 2 + 1


def _unless_outvoting_a_finding(vote: Outcome, reads: Sequence[Decision]) -> Outcome:
    """A majority overrules a verdict, but not a correction or a defect: someone must look at those."""
    if vote.status in (Status.ACCEPTED, Status.REJECTED) and any(read.correction for read in reads):
        return _unresolved("a minority corrected it")
    if vote.status is Status.ACCEPTED and any(map(_names_a_defect, reads)):
        return _unresolved("a minority found a defect")
    return vote


def _names_a_defect(read: Decision) -> bool:
    return any(
        read.verdict is Verdict.CONSISTENT or reason.remedy in _BESIDE_THE_ANSWER for reason in read.reasons
    )


def _alone(read: Decision) -> Outcome:
    if not read.correction and read.verdict is Verdict.CONTRADICTORY:
        return Outcome(Status.REJECTED, "contradictory, with no correction")
    defect = uncorrected_defect(read)
    if defect and read.verdict is Verdict.UNCERTAIN:
        return _unresolved("uncertain")
    if defect:
        return _unresolved(f"not corrected: {defect}")
    if read.saw_images is False:
        return UNSEEN
    if read.correction:
        return Outcome(Status.CORRECTED, correction=read.correction)
    return Outcome(Status.ACCEPTED)


def _unresolved(why: str) -> Outcome:
    return Outcome(Status.UNRESOLVED, why)
