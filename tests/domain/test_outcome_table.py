"""What the decisions on one sample add up to, a row for each rule."""

from dataclasses import replace

import pytest

from medreview.domain.decision import Decision, Kind
from medreview.domain.outcome import Rule, Status, outcome_of
from medreview.domain.verdict import Reason, Verdict

YES, NO, UNSURE = Verdict.CONSISTENT, Verdict.CONTRADICTORY, Verdict.UNCERTAIN
LEFT, RIGHT = {"answer": "left"}, {"answer": "right"}
DISTRACTORS, NAMED = {"options": {"A": "left", "B": "neither"}}, (Reason.IDENTIFIER_VISIBLE,)
ACCEPTED, CORRECTED, REJECTED, OPEN = Status.ACCEPTED, Status.CORRECTED, Status.REJECTED, Status.UNRESOLVED


def by(reader, verdict, **more):
    return Decision("sample", reader, verdict, **more)


A_YES, B_YES, C_NO = by("a", YES), by("b", YES), by("c", NO)
RULING = by("lead", NO, kind=Kind.ADJUDICATION, correction=LEFT, settles=(A_YES.id, C_NO.id))
REFUSAL = by("lead", NO, kind=Kind.ADJUDICATION, settles=(A_YES.id, B_YES.id, C_NO.id))
REFUSED, SAVED_AGAIN = [A_YES, B_YES, C_NO, REFUSAL], by("a", YES, replaces=A_YES.id)
APPROVAL = by("chief", YES, kind=Kind.ADJUDICATION, settles=tuple(each.id for each in REFUSED))

# The decisions, then the outcome when all must agree and when more than half must.
TABLE = {
    "none": ([], OPEN, OPEN),
    "all consistent": ([A_YES, B_YES], ACCEPTED, ACCEPTED),
    "two of three": ([A_YES, B_YES, C_NO], OPEN, ACCEPTED),
    "exactly half": ([A_YES, C_NO], OPEN, OPEN),
    "contradictory": ([C_NO], REJECTED, REJECTED),
    "uncertain": ([by("a", UNSURE)], OPEN, OPEN),
    "a sole correction": ([by("a", NO, correction=LEFT)], CORRECTED, CORRECTED),
    "two of three corrected alike": (
        [by("a", NO, correction=LEFT), by("b", NO, correction=LEFT), C_NO],
        OPEN,
        CORRECTED,
    ),
    "differing corrections": ([by("a", NO, correction=LEFT), by("b", NO, correction=RIGHT)], OPEN, OPEN),
    "a defect not corrected": ([by("a", YES, reasons=(Reason.WRONG_BOX,))], OPEN, OPEN),
    "a defect corrected": (
        [by("a", YES, reasons=(Reason.WRONG_TRACE,), correction={"trace": []})],
        CORRECTED,
        CORRECTED,
    ),
    "a refuted answer left as it is": ([by("a", NO, correction={"trace": []})], OPEN, OPEN),
    "an outvoted identifier": ([A_YES, B_YES, by("c", YES, reasons=NAMED)], REJECTED, REJECTED),
    "an identifier in a repeat": ([A_YES, by("a", YES, reasons=NAMED, kind=Kind.REPEAT)], REJECTED, REJECTED),
    "an identifier overruled": ([replace(A_YES, reasons=NAMED), C_NO, RULING], REJECTED, REJECTED),
    "an identifier taken back": (
        [replace(A_YES, reasons=NAMED), by("a", YES, replaces=A_YES.id)],
        ACCEPTED,
        ACCEPTED,
    ),
    "an outvoted defect": ([A_YES, B_YES, by("c", YES, reasons=(Reason.WRONG_BOX,))], OPEN, OPEN),
    "an outvoted correction": ([A_YES, B_YES, by("c", NO, correction=LEFT)], OPEN, OPEN),
    "an outvoted objection": ([A_YES, B_YES, by("c", NO, reasons=(Reason.WRONG_ANSWER,))], OPEN, ACCEPTED),
    "rejections against a correction": ([by("a", NO), C_NO, by("b", NO, correction=LEFT)], OPEN, OPEN),
    "two of three rejections": ([A_YES, by("b", NO), C_NO], OPEN, REJECTED),
    "only distractors changed": ([by("a", NO, correction=DISTRACTORS)], OPEN, OPEN),
    "only the letter moved": ([by("a", NO, correction=DISTRACTORS | {"key": "B"})], OPEN, OPEN),
    "a second right option replaced": (
        [by("a", NO, reasons=(Reason.SEVERAL_RIGHT,), correction=DISTRACTORS)],
        CORRECTED,
        CORRECTED,
    ),
    "a changed mind": ([A_YES, by("a", NO, replaces=A_YES.id)], REJECTED, REJECTED),
    "withdrawn": ([A_YES, by("a", None, replaces=A_YES.id)], OPEN, OPEN),
    "a forked history": ([A_YES, *(by("a", YES, replaces=A_YES.id) for _ in range(2))], OPEN, OPEN),
    "a repeat does not vote": ([A_YES, by("a", NO, kind=Kind.REPEAT)], ACCEPTED, ACCEPTED),
    "an unblinded objection": ([A_YES, B_YES, replace(C_NO, kind=Kind.UNBLINDED)], OPEN, OPEN),
    "unblinded agreement": ([A_YES, replace(B_YES, kind=Kind.UNBLINDED)], ACCEPTED, ACCEPTED),
    "adjudicated": ([A_YES, C_NO, RULING], CORRECTED, CORRECTED),
    "a new read since the adjudication": ([A_YES, C_NO, RULING, by("d", UNSURE)], OPEN, OPEN),
    "a lapsed ruling against the vote": ([*REFUSED, SAVED_AGAIN], OPEN, OPEN),
    "a lapsed ruling with the vote, over an earlier one": ([*REFUSED, APPROVAL, SAVED_AGAIN], OPEN, ACCEPTED),
}


@pytest.mark.parametrize("row", TABLE)
def test_outcome(row):
    decisions, *expected = TABLE[row]
    for order in (decisions, decisions[::-1]):
        assert [outcome_of(order, rule).status for rule in (Rule.UNANIMOUS, Rule.MAJORITY)] == expected


def test_fewer_reads_than_planned_wait_unless_adjudicated():
    assert outcome_of([A_YES, B_YES], Rule.MAJORITY, planned_reads=3).status is OPEN
    assert outcome_of([A_YES, C_NO, RULING], planned_reads=3).correction == LEFT
