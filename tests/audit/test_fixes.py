import csv
import json
import sqlite3
from contextlib import closing

import pytest
from audit_helpers import closed
from evidence_helpers import Study
from round_helpers import NO, YES, command, hand_out, judge, lines, queue, study
from small_projects import write_project

from medreview.audit.fixes.applying import apply_fix
from medreview.audit.fixes.proposing import Selection, propose_drop
from medreview.domain.errors import MedReviewError
from medreview.domain.verdict import Reason
from medreview.release.freezing import compare_releases
from medreview.rounds.verdict_tables import import_verdicts
from medreview.scoring.job import analyse
from medreview.store.project import Project

NONE = "none of the above"
REWORD = ("--reword", "Question {n}?", "Is it so in {n}?")


@pytest.fixture
def flawed(tmp_path, capsys):
    trap = {"true_answer": "glioma", "trace": [{"text": "No option fits."}]}
    path = write_project(
        tmp_path,
        [
            closed("trap", "Glioma", "Abscess", "None of the above", key="C", **trap),
            closed("sound", "Glioma", "Abscess"),
            closed("twice", "Left", "left.", "Both", "Right", key="D", trace=[{"text": "So it is D."}]),
            closed("stray", "Liver", "Spleen", key="F", answer="Spleen"),
            closed("absent", "Liver", "Spleen", key=None, answer="Kidney"),
            closed("letter", "Liver", "Spleen", key="F"),
            closed("both", "Left", "left.", "Right", "A and C"),
        ],
    )
    command(capsys, "audit", path)
    return path


def samples(path):
    return {each.sample.id: each.sample for each in queue(path)}


def doubts(path):
    with Project.open(path) as project:
        tallies = project.flags.tallies(project.samples.datasets()[0].id)
        return {(each.check, name.id) for each in tallies for name in project.samples.names(each.numbers)}


def exported(capsys, path, *flags):
    report = command(capsys, "export", path, path.parent / "out", *flags)
    return report, lines(path.parent / "out" / "test.jsonl")


def test_a_mend_keeps_the_samples_place_and_takes_its_trace_and_flag_away(flawed, capsys):
    before = samples(flawed)
    (change,) = command(capsys, "fix", flawed, "--check", NONE, "--dry-run")["changes"]
    assert (change["old"]["key"], change["new"]["key"], samples(flawed)) == ("C", "A", before)
    command(capsys, "fix", flawed, "--check", NONE, "--lead", "Lead")
    after = samples(flawed)
    assert list(after) == list(before)
    assert (after["trap"].key, after["trap"].answer, after["trap"].trace) == ("A", "Glioma", ())
    assert (NONE, "trap") not in doubts(flawed)
    (fix,) = command(capsys, "fix", flawed)["fixes"]
    assert (fix["lead"], fix["samples"], fix["stands"]) == ("Lead", 1, True)
    assert exported(capsys, flawed)[0]["exported"] == 0
    report, rows = exported(capsys, flawed, "--unreviewed")
    assert (report["fixed"], rows["trap"]["key"]) == (1, "A")
    (row,) = csv.DictReader((flawed.parent / "out" / "fixes.csv").read_text("utf-8-sig").splitlines())
    assert (row["id"], row["kind"], row["changed"]) == ("trap", "mend", "key; answer; trace")


def test_keys_and_repeated_options_are_mended_only_where_the_remedy_is_known(flawed, capsys):
    before = samples(flawed)
    command(capsys, "fix", flawed, "--check", "key not among the options")
    command(capsys, "fix", flawed, "--check", "repeated option")
    after = samples(flawed)
    assert after["stray"].key == "B"
    assert (after["absent"].key, after["absent"].options["C"]) == ("C", "Kidney")
    assert after["twice"].options == {"A": "Left", "B": "Both", "C": "Right"}
    assert (after["twice"].key, after["twice"].trace) == ("C", ())
    assert (after["letter"], after["both"]) == (before["letter"], before["both"])
    assert "proposes no change" in command(capsys, "fix", flawed, "--check", "repeated option")


def test_undo_restores_samples_and_flags_also_after_another_audit(flawed, capsys):
    before = queue(flawed), doubts(flawed)
    command(capsys, "fix", flawed, "--check", NONE)
    command(capsys, "fix", flawed, "--reword", "Which, in case {name}?", "In {name}, which?")
    assert ("repeated option", "twice") in doubts(flawed)
    command(capsys, "audit", flawed)
    assert "Undo that first" in command(capsys, "fix", flawed, "--undo", "1")
    command(capsys, "fix", flawed, "--undo")
    command(capsys, "fix", flawed, "--undo")
    assert (queue(flawed), doubts(flawed)) == before
    assert "no fix to undo" in command(capsys, "fix", flawed, "--undo")
    assert command(capsys, "fix", flawed, "--check", NONE)["number"] == 5


def test_a_fix_hides_no_fault_of_another_kind(tmp_path, capsys):
    path = study(tmp_path, 2)
    command(capsys, "audit", path)
    missing = {("missing image", "s0"), ("missing image", "s1")}
    assert doubts(path) == missing | {("empty question", "s0"), ("empty question", "s1")}
    command(capsys, "fix", path, *REWORD)
    assert doubts(path) == missing


def test_what_a_fix_changes_under_a_read_is_read_again(tmp_path, capsys):
    path = study(tmp_path, 4)
    judge(path, lambda sample: NO if sample.id == "s2" else YES)
    assert command(capsys, "fix", path, "--task", "even", *REWORD)["read_again"] == 2
    assert set(exported(capsys, path, "--unreviewed")[1]) == {"s1", "s3"}
    judge(path, only={"s0"})
    rows = exported(capsys, path)[1]
    assert (list(rows), rows["s0"]["question"]) == (["s0", "s1", "s3"], "Is it so in 0?")
    command(capsys, "fix", path, "--undo")
    assert exported(capsys, path)[1]["s0"]["question"] == "Question 0?"


def test_a_packet_that_is_out_still_merges_and_its_verdicts_stay_with_the_old_text(tmp_path, capsys):
    path = study(tmp_path, 4)
    (packet,) = hand_out(path, "A")
    command(capsys, "fix", path, "--id", "s0", *REWORD)
    command(capsys, "fix", path, "--id", "s1", "--drop")
    judge(packet)
    merged = command(capsys, "merge", path, packet)
    assert (merged["added"], merged["fixed_since"]) == (4, 2)
    assert set(exported(capsys, path)[1]) == {"s2", "s3"}
    (later,) = hand_out(path, "B", out="later")
    questions = {each.sample.question for each in queue(later)}
    assert questions == {"Is it so in 0?", "Question 2?", "Question 3?"}


def test_a_frozen_release_is_written_again_as_it_was_and_a_new_one_tells_of_the_fixes(tmp_path, capsys):
    path = study(tmp_path, 8)
    judge(path, only={"s0", "s1", "s2", "s3"})

    def released(folder, name):
        report = command(capsys, "export", path, tmp_path / folder, "--release", name)
        return report, {file.name: file.read_bytes() for file in (tmp_path / folder).iterdir()}

    frozen = released("one", "v1")[1]
    command(capsys, "fix", path, "--task", "odd", "--drop")
    command(capsys, "fix", path, "--id", "s0", "--id", "s6", *REWORD)
    report, again = released("two", "v1")
    assert again == frozen
    assert any("changed or dropped 3 of its test set" in each for each in report["warnings"])
    summary = json.loads(released("three", "v2")[1]["release.json"])
    assert [summary["fixes"][name] for name in ("changed", "dropped", "read_before", "in_test")] == [
        2,
        4,
        3,
        0,
    ]
    assert "lead changed 2 samples (0 in the test set) and dropped 4 samples." in summary["methods"]
    assert list(lines(tmp_path / "three" / "test.jsonl")) == ["s2"]
    assert lines(tmp_path / "three" / "development.jsonl")["s6"]["question"] == "Is it so in 6?"
    judge(path, only={"s0"})
    released("four", "v3")
    with Project.open(path) as project:
        changes = compare_releases(project, "v1", "v3")
    assert (changes.added, sorted(changes.removed), changes.changed) == ([], ["s1", "s3"], ["s0"])


def test_dropping_a_sample_does_not_clear_the_identifier_on_its_image(tmp_path, capsys):
    path = study(tmp_path, 4)
    judge(path, only={"s1", "s2"})
    judge(path, only={"s0"}, reasons=(Reason.IDENTIFIER_VISIBLE,))
    command(capsys, "fix", path, "--id", "s0", "--drop")
    assert list(exported(capsys, path)[1]) == ["s2"]


def test_evidence_follows_a_fix_and_a_dropped_mark_of_a_wrong_mask_still_holds(tmp_path, capsys):
    checked = Study(tmp_path)
    with checked.project as project:
        checked.approve("spleen", "liver", "liver_tumor", "colon_lesion")
        assert set(exported(capsys, project.path)[1]) == {"spleen", "liver", "count", "colon"}
        command(capsys, "fix", project.path, "--id", "liver", "--drop")
        command(capsys, "fix", project.path, "--reword", "What is the volume {x}?", "Give the volume {x}.")
        rows = exported(capsys, project.path)[1]
        assert set(rows) - {"spleen"} == {"count", "colon"}
        assert rows["count"]["answer"] == "3"
        checked.read("prose", reasons=(Reason.WRONG_MASK,), masks=((0, "liver_tumor"),))
        command(capsys, "fix", project.path, "--id", "prose", "--drop")
        assert "count" not in exported(capsys, project.path)[1]


def test_the_sources_layout_holds_the_fix(flawed, capsys):
    command(capsys, "fix", flawed, "--check", NONE)
    report = command(capsys, "export", flawed, flawed.parent / "out", "--unreviewed", "--format", "source")
    (name,) = (each for each in report["files"] if each.endswith(".jsonl"))
    row = lines(flawed.parent / "out" / name)["trap"]
    assert (row["key"], row.get("trace") or None) == ("A", None)


@pytest.mark.parametrize("is_loaded_first", [True, False])
def test_replies_score_against_the_fixed_answer_only_when_corrected(flawed, capsys, is_loaded_first):
    file = flawed.parent / "model.jsonl"
    file.write_text("".join(f'{{"id": "{name}", "response": "A"}}\n' for name in ("trap", "sound", "twice")))
    steps = [
        ("predictions", flawed, file, "--model", "model"),
        ("fix", flawed, "--check", NONE),
        ("fix", flawed, "--id", "twice", "--drop"),
    ]
    for step in steps if is_loaded_first else reversed(steps):
        assert not isinstance(command(capsys, *step), str)
    with Project.open(flawed) as project:

        def marks(against):
            found = analyse(project, against=against)
            (results,) = found.results.values()
            return {item.sample.id: results[number].correct for number, item in found.items.items()}

        assert marks("original") == {"trap": False, "sound": True, "twice": False}
        assert marks("corrected") == {"trap": True, "sound": True}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--drop"], "Say which samples"),
        (["--check", "nonsense"], "Checks with flags"),
        (["--task", "nonsense", "--drop"], "There is no task"),
        (["--id", "nonsense", "--drop"], "No sample has the id"),
        (["--id", "trap"], "Say what to do"),
        (["--reword", "Which, in {a}?", "In {b}?"], "The blank {b}"),
        (["--reword", "Which", "What"], "No question would change"),
        (["--undo", "--dry-run"], "takes only --lead"),
    ],
)
def test_a_slip_is_refused_and_changes_nothing(flawed, capsys, flags, message):
    assert message in command(capsys, "fix", flawed, *flags)
    assert command(capsys, "fix", flawed) == {"fixes": []}


def test_a_stale_preview_is_refused_and_the_log_never_changes(flawed):
    with Project.open(flawed) as project:
        proposal = propose_drop(project, Selection(dataset=project.samples.datasets()[0].name))
        apply_fix(project, proposal, "Lead")
        assert project.samples.numbers() == project.samples.numbers_with_id("trap") == []
        with pytest.raises(MedReviewError, match="meanwhile"):
            apply_fix(project, proposal, "Lead")
    with closing(sqlite3.connect(flawed)) as file, pytest.raises(sqlite3.IntegrityError):
        file.execute("DELETE FROM fix_change")


@pytest.mark.parametrize("fix", [("--id", "s0", "--drop"), REWORD])
def test_the_twin_of_a_refuted_sample_stays_held_back_until_it_is_read(tmp_path, capsys, fix):
    path = study(tmp_path, 3, question="Question 0?")
    judge(path, NO, only={"s0"})
    command(capsys, "fix", path, *fix)
    assert list(exported(capsys, path, "--unreviewed")[1]) == ["s2"]
    judge(path, only={"s1"})
    assert list(exported(capsys, path, "--unreviewed")[1]) == ["s1", "s2"]


def test_an_undo_does_not_let_out_an_answer_that_was_found_wrong_meanwhile(tmp_path, capsys):
    path = study(tmp_path, 2)
    command(capsys, "fix", path, *REWORD)
    judge(path, NO, only={"s0"})
    command(capsys, "fix", path, "--undo")
    assert list(exported(capsys, path, "--unreviewed")[1]) == ["s1"]


def test_a_tables_verdicts_stay_with_the_text_that_was_read(tmp_path, capsys):
    path, table = study(tmp_path, 4), tmp_path / "verdicts.csv"

    def take(*rows):
        table.write_text("sample,reader,verdict\n" + "".join(f"{row},consistent\n" for row in rows))
        with Project.open(path) as project:
            return import_verdicts(project, table)

    take("s0,A")
    hand_out(path, "B", among=[2], reads_per_sample=1)
    command(capsys, "fix", path, *REWORD)
    command(capsys, "fix", path, "--id", "s2", "--drop")
    report = take("s0,A", "s1,B", "s2,A", "s3,A")
    assert (report.added, report.already_present) == (3, 1)
    assert "do not count: 3," in report.warnings[0] and "as it stands: 1," in report.warnings[1]
    assert list(exported(capsys, path)[1]) == ["s3"]


def test_once_a_fix_has_moved_the_options_a_prompt_tells_which_were_asked(flawed, capsys):
    command(capsys, "fix", flawed, "--check", "repeated option")
    file = flawed.parent / "model.jsonl"

    def warnings(model, **more):
        file.write_text(json.dumps({"id": "twice", "response": "C"} | more))
        return " ".join(command(capsys, "predictions", flawed, file, "--model", model)["warnings"])

    assert "letters have since moved: 1." in warnings("bare")
    assert "moved" not in warnings("told", prompt="Which, in case twice?\nA. Left\nB. Both\nC. Right")
    assert "moved" not in warnings(
        "old", prompt="Which, in case twice?\nA. Left\nB. left.\nC. Both\nD. Right"
    )
    with Project.open(flawed) as project:
        results = analyse(project, against="corrected").results
    assert [each.correct for each in results["told"].values()] == [True]
    assert not any(each.correct for each in results["old"].values())
