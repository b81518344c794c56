import json
import shutil
from dataclasses import replace

import pytest
from evidence_helpers import MASKS, TUMOURS, Study
from round_helpers import hand_out
from small_projects import read_export

from medreview.__main__ import main
from medreview.audit.job import audit
from medreview.audit.report import audit_record
from medreview.checking.deciding import decide
from medreview.checking.tables import take_table
from medreview.domain.decision import Decision
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import ItemDecision, ItemVerdict
from medreview.domain.outcome import Rule
from medreview.domain.verdict import Reason, Verdict
from medreview.importing.job import import_files
from medreview.release.freezing import release
from medreview.release.wrong_masks import without_own_mends
from medreview.rounds.adjudicating import cases_to_adjudicate
from medreview.rounds.ledger import Ledger
from medreview.runtime.scan_workers import ScanWorkers
from medreview.scoring.sources import answers_of
from medreview.settling.items import ItemIndex
from medreview.store.project import Project


@pytest.fixture
def study(tmp_path, monkeypatch):
    # One test below starts real workers. The others spare themselves that second.
    monkeypatch.setattr(ScanWorkers, "call", lambda _, function, *arguments: function(*arguments))
    made = Study(tmp_path / "study")
    yield made
    made.project.close()


def drop_a_tumour(study, reader="Ana"):
    return "liver_tumor", reader, "edited", study.write_mask("two.nii.gz", TUMOURS[:2])


def test_the_command_lists_items_takes_a_table_and_the_answers_follow(tmp_path, capsys):
    study = Study(tmp_path / "study")
    original = (study.folder / study.mask_path("liver_tumor")).read_bytes()
    rows = [(name, "Ana", "approved") for name in MASKS if name != "liver_tumor"]
    table = study.table(*rows, drop_a_tumour(study))
    assert main(["evidence", str(study.project.path), "--take", str(table), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    first = printed["items"][0]
    assert (first["name"], first["case"], first["kind"], first["status"]) == (
        "spleen",
        "p1",
        "mask",
        "approved",
    )
    assert (first["samples"], printed["added"]) == (["spleen", "prose"], 4)
    assert printed["settled_by_evidence"] == {"accepted": 2, "corrected": 2}
    answers = {"spleen": "420", "liver": "1536", "count": "2", "colon": "No"}
    assert study.export() == {name: (answer, "evidence") for name, answer in answers.items()}
    assert (study.folder / study.mask_path("liver_tumor")).read_bytes() == original
    study.project.close()


def test_a_read_comes_before_sound_evidence_and_a_rejected_item_before_a_read(study):
    study.approve(*MASKS)
    study.read("liver")
    study.read("spleen")
    assert study.export()["liver"] == ("900", "read")
    study.take(("spleen", "Ana", "rejected"), ("colon_lesion", "Ana", "uncertain"))
    assert study.export(unreviewed=True) == {
        "liver": ("900", "read"),
        "count": ("3", "evidence"),
        "colon": ("No", None),
    }
    assert study.report.left_out == {"it rests on evidence that a reader rejected": 2}


def test_a_reader_may_say_that_an_answer_holds_although_its_mask_is_wrong(study):
    study.read("spleen")
    study.take(("spleen", "Ana", "rejected"))
    (rejection,) = study.project.evidence.log()
    study.project.evidence.append([replace(rejection, id="again", regardless=(study.stored("spleen").uid,))])
    assert study.export() == {"spleen": ("420", "read")}


def test_an_edit_holds_back_a_read_that_did_not_see_it_however_late(study):
    study.take(drop_a_tumour(study))
    study.read("count", year=2999)
    assert study.export() == {}
    (case,) = cases_to_adjudicate(study.project)
    assert case.why == "its evidence has an edit that its readers did not see, and its answer changes"


def edits_saved(study):
    return tuple(each.version for each in study.project.evidence.log() if each.edit)


@pytest.mark.parametrize(
    ("read", "exported"),
    [
        ({}, None),
        ({"verdict": Verdict.UNCERTAIN}, None),
        ({"answer_kept": True}, ("3", "read")),
        ({"verdict": Verdict.CONTRADICTORY, "correction": {"answer": "2"}}, ("2", "read")),
        ({"verdict": Verdict.CONTRADICTORY, "correction": {"answer": "4"}}, None),
    ],
)
def test_a_read_beside_an_edit_passes_another_answer_only_on_purpose(study, read, exported):
    study.take(drop_a_tumour(study))
    study.read("count", edits_seen=edits_saved(study), **read)
    assert study.export(unreviewed=True).get("count") == exported


def test_a_correction_does_not_outlast_the_edit_that_it_was_made_beside(study):
    study.take(drop_a_tumour(study))
    study.read("count", Verdict.CONTRADICTORY, correction={"answer": "2"}, edits_seen=edits_saved(study))
    study.approve("liver_tumor")
    assert study.export() == {}


def test_an_edit_does_not_mend_a_mark_that_was_made_on_seeing_it(study):
    study.take(("spleen", "Ana", "edited", study.write_mask("half.nii.gz", [(90, 115, 2, 32, 16, 30)])))
    study.read("prose", reasons=(Reason.WRONG_MASK,), masks=((0, "spleen"),), edits_seen=edits_saved(study))
    assert (study.export(), study.items()["spleen"]["status"]) == ({}, "unresolved")


@pytest.mark.parametrize("correction", [{}, {"question": "How many?"}, {"trace": [{"text": "Mine."}]}])
def test_a_read_answer_that_holds_gets_the_edits_boxes_unless_its_reader_wrote_their_own(study, correction):
    record = study.stored("count").sample.to_record()
    record |= {"id": "traced", "trace": [{"text": "Before the edit."}]}
    (study.folder / "more.jsonl").write_text(json.dumps(record))
    import_files(study.project.path, [study.folder / "more.jsonl"])
    reader = study.project.decisions.reader_named("Bo")
    read = Decision(study.project.samples.get(6).uid, reader.id, Verdict.CONSISTENT, correction=correction)
    study.project.decisions.append(read)
    left, right, *rest = TUMOURS[0]
    shrunk = study.write_mask("shrunk.nii.gz", [(left, (left + right) // 2, *rest), *TUMOURS[1:]])
    study.take(("liver_tumor", "Ana", "edited", shrunk))
    if "trace" in correction:
        assert "traced" not in study.export()
        return
    assert study.export()["traced"] == ("3", "read")
    row = read_export(study.folder / "out")["traced"]
    assert row["regions"] and "Before the edit." not in str(row["trace"])
    assert row["question"] == correction.get("question", record["question"])


def test_an_answer_that_an_edit_puts_in_doubt_does_not_leave_unreviewed(study):
    study.take(("spleen", "Ana", "edited", study.write_mask("none.nii.gz", [])))
    assert study.export(unreviewed=True).keys() == {"liver", "count", "colon"}


def test_a_decision_lapses_when_its_mask_changes_and_not_when_it_is_saved_anew(study):
    study.approve("liver_tumor", "liver", "spleen")
    study.write_mask(study.mask_path("liver_tumor"), TUMOURS[:1])
    assert not any(each.is_passed for each in Ledger(study.project).outcomes(Rule.UNANIMOUS).values())
    assert study.export().keys() == {"liver", "spleen"}
    assert study.items()["liver_tumor"]["status"] == "lapsed"
    assert "has changed since" in " ".join(study.report.warnings)
    study.write_mask(study.mask_path("liver_tumor"), TUMOURS)
    assert study.export()["count"] == ("3", "evidence")


def test_a_missing_file_passes_nothing_and_lifts_no_rejection(study):
    study.take(("spleen", "Ana", "rejected"), ("colon_lesion", "Ana", "approved"))
    (study.folder / "scan").rename(study.folder / "away")
    assert study.export(unreviewed=True) == {
        "liver": ("900", None),
        "count": ("3", None),
        "colon": ("No", None),
    }


def test_nothing_is_worked_out_twice_even_in_a_moved_folder(study, monkeypatch):
    study.approve(*MASKS)
    before = study.export()
    study.project.close()
    study.folder = shutil.move(study.folder, study.folder.with_name("moved"))
    study.project = Project.open(study.folder / "study.medreview")
    monkeypatch.setattr(ScanWorkers, "call", lambda *_: pytest.fail("a scan was read"))
    assert study.export() == before
    assert len(before) == 4


@pytest.mark.parametrize(
    ("others", "status", "count"),
    [([TUMOURS[0], TUMOURS[2]], "edited", ("2", "evidence")), (TUMOURS[:1], "unresolved", None)],
)
def test_edits_agree_if_they_give_the_same_answers(study, others, status, count):
    study.approve("liver")
    study.take(
        drop_a_tumour(study), ("liver_tumor", "Bo", "edited", study.write_mask("other.nii.gz", others))
    )
    assert (study.items()["liver_tumor"]["status"], study.export().get("count")) == (status, count)


def test_readers_add_up_by_the_rule(study):
    study.take(("spleen", "Ana", "approved"), ("spleen", "Bo", "approved"), ("spleen", "Cy", "uncertain"))
    assert study.export() == {}
    assert study.export(rule=Rule.MAJORITY) == {"spleen": ("420", "evidence")}


def test_an_edit_mends_a_wrong_mask_mark_and_an_approval_does_not(study):
    study.read("prose", reasons=(Reason.WRONG_MASK,), masks=((0, "spleen"),))
    study.approve("spleen")
    assert (study.export(), study.items()["spleen"]["status"]) == ({}, "unresolved")
    half = study.write_mask("half.nii.gz", [(90, 115, 2, 32, 16, 30)])
    study.take(("spleen", "Ana", "edited", half))
    assert study.export() == {"spleen": ("210", "evidence"), "prose": ("Smooth", "read")}


def test_a_release_scores_and_the_audit_use_the_new_answers_and_call_none_read(study):
    study.approve("liver", "spleen")
    study.take(drop_a_tumour(study))
    study.read("colon")
    audit(study.project)
    assert not [
        each for each in audit_record(study.project, None)["flags"] if "As corrected" in each["message"]
    ]
    assert answers_of(study.project, "corrected").corrections[3]["answer"] == "2"
    release(study.project, study.folder / "v1")
    labels = {name: row["verified_by"] for name, row in read_export(study.folder / "v1").items()}
    assert labels == {"spleen": "evidence", "liver": "evidence", "count": "evidence", "colon": "read"}
    summary = json.loads((study.folder / "v1/release.json").read_text())
    assert summary["verified_by"] == {"read": 1, "evidence": 3}
    assert "Of 5 samples, 1 was reviewed" in summary["methods"]
    assert "Nobody read the other 3" in summary["methods"]
    study.take(("spleen", "Ana", "rejected"))
    release(study.project, study.folder / "v1 again", "v1")
    assert read_export(study.folder / "v1 again") == read_export(study.folder / "v1")


def test_a_readers_own_mark_flags_no_question_once_they_have_edited_the_mask(study):
    study.read("count", reasons=(Reason.WRONG_MASK,), masks=((0, "liver_tumor"),))
    marks = study.project.decisions.log()
    study.take(drop_a_tumour(study))
    assert without_own_mends(study.project, marks) == marks
    study.take(drop_a_tumour(study, "Reader of 2000"))
    assert without_own_mends(study.project, marks) == []


def test_a_decision_on_a_packets_copy_of_a_mask_counts_in_the_project(study):
    (path,) = hand_out(study.project.path, "A", with_images=True, evidence=True)
    with Project.open(path) as packet:
        take_table(packet, study.table(("spleen", "A", "approved")))
        study.project.evidence.take_in(packet.evidence.log())
    assert study.export() == {"spleen": ("420", "evidence")}


def test_evidence_does_not_pass_a_question_with_another_fault(study):
    record = study.stored("colon").sample.to_record()
    record |= {"id": "alike", "options": {"A": "No", "B": "Yes", "C": "Yes"}, "key": "A"}
    (study.folder / "more.jsonl").write_text(json.dumps(record))
    import_files(study.project.path, [study.folder / "more.jsonl"])
    study.approve("colon_lesion", "liver")
    assert study.export().keys() == {"colon", "alike", "liver"}
    audit(study.project)
    assert study.export().keys() == {"colon", "liver"}


def test_evidence_does_not_pass_the_twin_of_a_question_that_a_reader_could_not_settle(study):
    study.read("colon", Verdict.UNCERTAIN)
    (study.folder / "more.jsonl").write_text(
        json.dumps(study.stored("colon").sample.to_record() | {"id": "twin"})
    )
    import_files(study.project.path, [study.folder / "more.jsonl"])
    study.approve("colon_lesion")
    assert study.export() == {}
    assert study.report.held_back == {"an identical sample was read, and has not been passed": 1}


def test_a_release_needs_no_read(study):
    study.approve("spleen")
    assert release(study.project, study.folder / "v1").exported == 1


def test_one_decision_settles_its_case(study):
    study.approve("spleen")
    (approval,) = study.project.evidence.log()
    rejection = ItemDecision(approval.item_id, approval.reader_id, ItemVerdict.REJECTED, approval.content)
    case = decide(ItemIndex(study.project), study.stored("count"), rejection)
    assert (case.items[0].outcome.status, sorted(case.outcomes)) == ("rejected", [1, 5])


@pytest.mark.parametrize(
    ("row", "refusal"),
    [
        (("nothing", "Ana", "approved"), "no item has the id"),
        (("liver", "Ana", "fine"), "is no verdict"),
        (("liver", "", "approved"), "reader is missing"),
        (("liver", "Ana", "edited"), "needs its file"),
        (("liver", "Ana", "edited", "lost.nii.gz"), "there is no file"),
        (("liver", "Ana", "edited", "samples.jsonl"), "samples.jsonl"),
        (("liver", "Ana", "approved", "samples.jsonl"), "Write “edited”"),
        (("spleen", "ana", "rejected"), "otherwise on"),
    ],
)
def test_one_bad_row_refuses_the_whole_table(study, row, refusal):
    with pytest.raises(MedReviewError, match=refusal):
        study.take(("spleen", "Ana", "approved"), row)
    assert (study.project.evidence.log(), study.project.decisions.readers()) == ([], [])


def test_a_table_taken_twice_adds_nothing(study):
    reports = [study.take(drop_a_tumour(study), ("spleen", "Ana", "approved")) for _ in range(2)]
    assert [(each.added, each.already_present) for each in reports] == [(2, 0), (0, 2)]


def test_a_disputed_edit_holds_back_a_read_that_rests_on_it(study):
    study.read("count")
    study.read("spleen")
    study.take(drop_a_tumour(study), ("liver_tumor", "Ben", "approved"))
    assert study.export().keys() == {"spleen"}
    assert "not yet settled" in " ".join(study.report.held_back)
