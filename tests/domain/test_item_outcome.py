from dataclasses import replace

import pytest

from medreview.domain.decision import Kind
from medreview.domain.evidence import FindingEdit, ItemDecision, ItemVerdict
from medreview.domain.item_outcome import item_outcome
from medreview.domain.outcome import Rule

APPROVED, EDITED, REJECTED, UNCERTAIN = ItemVerdict


def read(reader, verdict, **more):
    """A text in place of a verdict is an edit."""
    if verdict is None or isinstance(verdict, ItemVerdict):
        return ItemDecision("item", reader, verdict, "seen", **more)
    return ItemDecision("item", reader, EDITED, "seen", FindingEdit({"course": verdict}), **more)


def reads(*verdicts):
    return [read(f"reader {number}", verdict) for number, verdict in enumerate(verdicts)]


@pytest.mark.parametrize(
    ("verdicts", "unanimous", "majority"),
    [
        ((), "undecided", "undecided"),
        ((APPROVED, APPROVED), "approved", "approved"),
        ((APPROVED, REJECTED), "unresolved", "unresolved"),
        ((REJECTED, REJECTED, APPROVED), "unresolved", "rejected"),
        ((UNCERTAIN,), "uncertain", "uncertain"),
        (("new", "new", "stable"), "unresolved", "edited"),
        ((APPROVED, APPROVED, "new"), "unresolved", "unresolved"),
    ],
)
def test_reads_add_up_by_the_rule(verdicts, unanimous, majority):
    assert [item_outcome(reads(*verdicts), "seen", rule).status for rule in Rule] == [unanimous, majority]


def test_an_approval_waits_for_its_planned_readers_and_a_rejection_does_not():
    plan = Rule.UNANIMOUS, 2, ("reader 0", "somebody else")
    assert item_outcome(reads(APPROVED, APPROVED), "seen", *plan).why == "fewer reads than planned"
    assert item_outcome(reads(REJECTED), "seen", *plan).status == "rejected"


def test_a_ruling_decides_until_a_decision_that_it_did_not_see():
    log = reads(APPROVED, "new")
    log.append(read("judge", "stable", kind=Kind.ADJUDICATION, settles=tuple(each.id for each in log)))
    assert item_outcome(log, "seen").edit == FindingEdit({"course": "stable"})
    assert item_outcome([*log, read("late", REJECTED)], "seen").status == "unresolved"


def test_a_withdrawal_a_fork_and_other_content_approve_nothing():
    (first,) = reads(APPROVED)
    assert item_outcome([first, read(first.reader_id, None, replaces=first.id)], "seen").status == "undecided"
    assert item_outcome([first, replace(first, id="fork")], "seen").status == "unresolved"
    assert item_outcome([first], "other").status == "lapsed"


def test_of_edits_that_agree_the_order_of_merging_does_not_choose():
    log = reads("new", "stable", APPROVED)
    first, second = (item_outcome(each, "seen", answers=lambda _: "alike") for each in (log, log[::-1]))
    assert (first.status, first.edit) == ("edited", second.edit)
