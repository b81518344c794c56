"""A reason, verdict or kind that only a newer MedReview knows is named as such, and never lost."""

import gzip
import json
import pickle
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from small_projects import picture_records, write_project
from test_review_loop import SteppedWrites, start

from medreview.domain.decision import Decision, Draft, Kind
from medreview.domain.errors import MedReviewError
from medreview.domain.outcome import NEWER_REASON, Rule, finds_a_fault, outcome_of
from medreview.domain.verdict import Reason, Verdict
from medreview.rounds.assigning import Panellist, Plan, assign
from medreview.rounds.ledger import Ledger
from medreview.rounds.merging import merge_packets
from medreview.rounds.packets.reading import finish
from medreview.store.project import Project

NEWER = "a reason of the future"


@pytest.fixture
def project(tmp_path):
    with Project.open(write_project(tmp_path, picture_records(tmp_path, 2))) as project:
        yield project


def decide(project, **fields):
    """The store writes whatever text it is given, as a newer version's would."""
    reader = project.decisions.reader_named("A")
    decision = Decision(project.samples.get(1).uid, reader.id, Verdict.CONSISTENT)
    project.decisions.append(replace(decision, **fields))


def work_from_a_reader(project, tmp_path, as_return, **fields):
    assign(project, Plan([Panellist("A")]), tmp_path / "packets")
    path = tmp_path / "packets" / "A.medreview"
    with Project.open(path) as packet:
        if not as_return:
            decide(packet, **fields)
            return path
        decide(packet)
        path = finish(packet)
    work = json.loads(gzip.decompress(path.read_bytes()))
    work["format"] = fields.pop("format", work["format"])
    work["decisions"][0] |= fields
    path.write_bytes(gzip.compress(json.dumps(work).encode()))
    return path


def test_the_released_reasons_keep_their_values_and_keys():
    released = (
        "A wrong answer, S wrong side, M wrong measurement, B wrong box, K wrong mask, T wrong trace, "
        "V not visible, G ambiguous, R several options right, P poor image, I identifier visible, O other"
    )
    assert set(released.split(", ")) <= {f"{reason.key} {reason}" for reason in Reason}


def test_no_vote_ruling_or_correction_settles_an_unknown_reason():
    reasons = pickle.loads(pickle.dumps((Reason(NEWER),)))
    odd = Decision("s", "a", Verdict.CONTRADICTORY, reasons, correction={"answer": "b"})
    others = [Decision("s", name, Verdict.CONSISTENT) for name in "bc"]
    settles = tuple(each.id for each in (odd, *others))
    ruling = Decision("s", "d", Verdict.CONSISTENT, kind=Kind.ADJUDICATION, settles=settles)
    for decisions in ([odd], [odd, *others], [odd, *others, ruling]):
        assert outcome_of(decisions, Rule.MAJORITY) == NEWER_REASON
    assert finds_a_fault(Decision("s", "a", Verdict.UNCERTAIN, reasons))  # So exports hold it back.


@pytest.mark.parametrize("as_return", [False, True])
def test_an_unknown_reason_is_merged_as_it_is(project, tmp_path, as_return):
    merge_packets(project, [work_from_a_reader(project, tmp_path, as_return, reasons=[NEWER, "other"])])
    (decision,) = project.decisions.log()
    assert [each.label for each in decision.reasons] == [f"{NEWER} (from a newer MedReview)", "other"]
    assert NEWER_REASON in Ledger(project).outcomes(Rule.UNANIMOUS).values()


def test_an_unknown_reason_in_a_draft_outlasts_other_reasons_and_is_saved(project):
    reader, writes = project.decisions.reader_named("A"), SteppedWrites()
    draft = Draft(verdict=Verdict.UNCERTAIN, reasons=(NEWER,))
    project.decisions.save_draft(reader.id, project.samples.get(1).uid, draft)
    review = start(project, writes)
    review.toggle_reason(Reason.OTHER)
    review.save()
    writes.run()
    with closing(sqlite3.connect(project.path)) as file:
        ((reasons,),) = file.execute("SELECT reasons FROM decision")
    assert json.loads(reasons) == ["other", NEWER]


@pytest.mark.parametrize("field", ["verdict", "kind"])
def test_an_unknown_verdict_or_kind_in_a_project_is_named(project, field):
    decide(project, **{field: "novel"})
    with pytest.raises(MedReviewError, match=f"{field} “novel”, which comes from a newer MedReview"):
        Ledger(project).outcomes(Rule.UNANIMOUS)


def test_an_unknown_verdict_in_a_draft_is_named(project):
    reader = project.decisions.reader_named("A")
    project.decisions.save_draft(reader.id, project.samples.get(1).uid, Draft(verdict="novel"))
    with pytest.raises(MedReviewError, match="draft has the verdict “novel”, which comes from a newer"):
        start(project, SteppedWrites())


@pytest.mark.parametrize(
    ("as_return", "field", "value"),
    [
        *((as_return, field, "novel") for as_return in (False, True) for field in ("verdict", "kind")),
        (True, "format", 99),
    ],
)
def test_work_that_cannot_be_counted_is_named_and_not_merged(project, tmp_path, as_return, field, value):
    path = work_from_a_reader(project, tmp_path, as_return, **{field: value})
    with pytest.raises(MedReviewError, match=f"{field} “{value}”, which comes from a newer MedReview"):
        merge_packets(project, [path])
    assert project.decisions.log() == []


@pytest.mark.parametrize("fields", [{"reasons": [7]}, {"reasons": [""]}, {"verdict": 7}])
def test_what_is_no_word_is_still_damage(project, tmp_path, fields):
    with pytest.raises(MedReviewError, match="damaged"):
        merge_packets(project, [work_from_a_reader(project, tmp_path, True, **fields)])
