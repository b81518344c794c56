from dataclasses import replace

import pytest
from audit_helpers import closed, masked_records
from small_projects import write_project

from medreview.audit.job import audit
from medreview.audit.report import audit_record
from medreview.domain.decision import Decision
from medreview.domain.errors import MedReviewError
from medreview.domain.flag import MODELS, Flag, Severity
from medreview.domain.verdict import Reason, Verdict
from medreview.rounds.agreement.job import measure_agreement
from medreview.rounds.assigning import Panellist, Plan, assign
from medreview.store.project import Project


@pytest.fixture
def project(tmp_path):
    records = [closed("twice", "cyst", "Cyst"), *masked_records(tmp_path)]
    records[0]["images"] = records[1]["images"]
    with Project.open(write_project(tmp_path, records)) as opened:
        yield opened


def decide(project, number, verdict, *reasons, **more):
    reader = project.decisions.reader_named("A")
    project.decisions.append(Decision(project.samples.get(number).uid, reader.id, verdict, reasons, **more))


def flags_in(path):
    with Project.open(path) as packet:
        with pytest.raises(MedReviewError, match="packet"):
            audit(packet)
        return [flag for dataset in packet.samples.datasets() for flag in packet.flags.doubts(dataset.id)]


def test_a_wrong_mask_flags_the_other_questions_on_it_and_decides_nothing(project):
    decide(project, 2, Verdict.UNCERTAIN, Reason.WRONG_MASK, masks=((0, "liver_tumor"),))
    audit(project)
    found = [
        (each["sample"], each["others"])
        for each in audit_record(project)["flags"]
        if each["check"] == "wrong mask"
    ]
    assert found == [("twice", ["wide"]), ("round", ["wide"])]
    assert len(project.decisions.log()) == 1


def test_packets_hold_flags_only_if_allowed_and_none_from_readers_or_models(project, tmp_path):
    decide(project, 2, Verdict.UNCERTAIN, Reason.WRONG_MASK)
    audit(project)
    stored = project.samples.get(4)
    project.flags.replace(
        MODELS, stored.dataset.id, [Flag(stored.uid, "models", Severity.WARNING, "All say B.")]
    )
    plan = Plan([Panellist("B")], repeats=1.0)
    assert flags_in(tmp_path / assign(project, plan, tmp_path).packets["B"]) == []
    (tmp_path / "allowed").mkdir()
    report = assign(project, replace(plan, show_flags=True), tmp_path / "allowed")
    original, repeat = flags_in(tmp_path / report.packets["B"])
    assert original.check == "repeated option"
    assert repeat.sample_uid != original.sample_uid
    assert replace(repeat, sample_uid=original.sample_uid) == original


def test_each_reader_against_the_check(project):
    for number, verdict in enumerate([Verdict.CONTRADICTORY] * 2 + [Verdict.CONSISTENT] * 2, 1):
        decide(project, number, verdict)
    assert measure_agreement(project).to_record()["readers"][0]["against_check"]["value"] is None
    audit(project)
    figures = measure_agreement(project).to_record()["readers"][0]["against_check"]
    assert [figures[key] for key in ("value", "both", "reader_only", "check_only", "neither")] == [
        0.75,
        1,
        1,
        0,
        2,
    ]
