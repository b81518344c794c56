"""Grades that hold for every reply with one wording."""

import csv
import json

import pyarrow.parquet as pq
import pytest
from scored_projects import add_run, choice, decide, project_of, statuses, uids

from medreview.__main__ import main
from medreview.domain.errors import MedReviewError
from medreview.domain.run import Grade, ReplyMark
from medreview.domain.verdict import Verdict
from medreview.importing.job import ImportOptions
from medreview.importing.versions.storing import import_version
from medreview.release.exporting import export_test_set
from medreview.release.freezing import release
from medreview.scoring.grading.cards import Card, cards_of
from medreview.scoring.grading.tables import import_grades
from medreview.scoring.job import analyse
from medreview.scoring.protocols.registry import protocol_choice
from medreview.scoring.report.paper_table import paper_table
from medreview.served.judge_agreement import judge_agreement

RECORDS = [
    {"id": "a", "question": "What is abnormal?", "answer": "renal stone"},
    {"id": "b", "question": "What is the diagnosis?", "answer": "appendicitis"},
    choice("c"),
]
RUNS = {
    "one": {"a": "Calculus", "b": "calculus", "c": "A"},
    "two": {"a": "<think>Hm.</think> calculus.", "b": "=colitis", "c": "B"},
    "three": {"a": "There is a calculus", "b": "Appendicitis", "c": "A"},
}


@pytest.fixture
def project(tmp_path):
    with project_of(tmp_path, RECORDS, **RUNS) as project:
        yield project


def take(project, text, **options):
    table = project.path.with_name("grades.csv")
    table.write_text(text, encoding="utf-8")
    return import_grades(project, table, "Ada", **options)


def of_sample(project, sample_id, **options):
    analysis = analyse(project, **options)
    return [statuses(analysis, run.name)[sample_id] for run in analysis.runs]


def test_cards_group_by_sample_and_wording_and_the_commonest_comes_first(project):
    cards = [(card.item.sample.id, card.reply, card.runs) for card in cards_of(analyse(project))]
    assert cards == [
        ("a", "Calculus", ["one", "two"]),
        ("a", "There is a calculus", ["three"]),
        ("b", "calculus", ["one"]),
        ("b", "=colitis", ["two"]),
    ]


def test_a_grade_holds_for_its_wording_on_its_sample_in_later_runs_too(project):
    report = take(project, "id,model,grade\na,one,right\nc,one,right\n")
    assert (report.added, report.replies) == (1, 2) and "multiple choice" in report.warnings[0]
    add_run(project, "later", {"a": "CALCULUS", "b": "calculus"})
    assert of_sample(project, "a") == ["right", "right", "no match", "right"]
    assert of_sample(project, "b") == ["no match", "no match", "right", "no match"]
    assert take(project, "id,reply,correct\na,calculus,1\n").already_present == 1


def test_an_alternative_also_credits_other_wordings_until_it_is_graded_otherwise(project):
    take(project, "id,reply,grade\na,calculus,alternative\n")
    assert of_sample(project, "a") == ["right"] * 3
    take(project, "id,reply,grade\na,calculus,wrong\n")
    assert of_sample(project, "a") == ["wrong", "wrong", "no match"]


def rows_of(path):
    return {row["id"]: row for row in map(json.loads, path.read_text("utf-8").splitlines())}


def test_an_alternative_is_exported_as_the_graders_and_is_no_read(project, tmp_path):
    take(project, "id,reply,grade\na,calculus,alternative\nb,calculus,right\n")
    assert export_test_set(project, tmp_path / "none").exported == 0
    report = export_test_set(project, tmp_path / "all", unreviewed=True)
    assert (report.with_graders_answers, report.accepted, report.corrected) == (1, 0, 0)
    rows = rows_of(tmp_path / "all/test.jsonl")
    assert rows["a"]["other_answers"] == rows["a"]["graders_answers"] == ["Calculus"]
    assert "verified_by" not in rows["a"] and "other_answers" not in rows["b"]
    decide(project, "a", Verdict.CONTRADICTORY, answer="cyst")
    export_test_set(project, tmp_path / "corrected")
    assert "other_answers" not in rows_of(tmp_path / "corrected/test.jsonl")["a"]


def test_an_alternative_goes_out_with_a_sample_that_a_fix_reworded(project, tmp_path):
    reword = ["--reword", "What is abnormal?", "What is the abnormality?", "--lead", "Lead"]
    assert main(["fix", str(project.path), *reword]) == 0
    (item,) = (each for each in analyse(project, against="corrected").items.values() if each.sample.id == "a")
    card = Card(item, "calculus", [])
    project.runs.add_wording_grades([card.graded(project.decisions.reader_named("Ada").id, True, True)])
    export_test_set(project, tmp_path / "out", unreviewed=True)
    row = rows_of(tmp_path / "out/test.jsonl")["a"]
    assert (row["question"], row["other_answers"]) == ("What is the abnormality?", ["calculus"])


def test_a_release_freezes_the_alternatives_of_both_splits(project, tmp_path):
    decide(project, "a", Verdict.CONSISTENT)
    take(project, "id,reply,grade\na,calculus,alternative\nb,calculus,alternative\n")
    release(project, tmp_path / "v1", "v1")
    take(project, "id,reply,grade\na,calculus,wrong\n")
    release(project, tmp_path / "again", "v1")
    release(project, tmp_path / "v2", "v2")
    assert (tmp_path / "v1/SHA256SUMS").read_text() == (tmp_path / "again/SHA256SUMS").read_text()
    (row,) = pq.read_table(tmp_path / "again/test-split.parquet").to_pylist()
    assert row["other_answers"] == row["graders_answers"] == ["Calculus"]
    assert (row["review_status"], row["original_answer"], sum(row["votes"].values())) == ("accepted", None, 1)
    unread = rows_of(tmp_path / "again/development.jsonl")["b"]
    assert (unread["graders_answers"], unread["review_status"]) == (["calculus"], "unreviewed")
    methods = json.loads((tmp_path / "again/release.json").read_text("utf-8"))["methods"]
    assert "alternative answers to 1 test sample and 1 development sample. These are not reads" in methods
    assert "other_answers" not in rows_of(tmp_path / "v2/test.jsonl")["a"]


def test_a_papers_caption_tells_of_alternatives_and_claims_no_patients(project):
    assert "alternative" not in paper_table(analyse(project)).caption
    take(project, "id,reply,grade\na,calculus,alternative\n")
    caption = paper_table(analyse(project, protocol=protocol_choice("vqa-rad"))).caption
    assert "For 1 question, a reviewer accepted an alternative" in caption and "patients" not in caption


def test_a_grade_lapses_with_its_reference(project):
    take(project, "id,reply,grade\na,calculus,alternative\n")
    decide(project, "a", Verdict.CONTRADICTORY, answer="cyst")
    assert of_sample(project, "a", against="corrected") == ["no match"] * 3
    with pytest.raises(MedReviewError, match="graded against"):
        take(project, "id,reference,reply,grade\na,renal stone,calculus,right\n", against="corrected")


def test_a_grade_follows_its_sample_into_a_version_that_keeps_the_answer(project, tmp_path):
    take(project, "id,reply,grade\na,calculus,right\nb,calculus,right\n")
    ada, three = project.decisions.reader_named("Ada").id, project.runs.all()[2].id
    for name in "ab":
        project.runs.save_mark(ReplyMark(three, uids(project)[name], ada, correct=True))
    records = [
        RECORDS[0] | {"trace": [{"text": "It is dense."}]},
        RECORDS[1] | {"answer": "ileus"},
        RECORDS[2],
    ]
    (file := tmp_path / "next.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert import_version(project, "samples", file, ImportOptions()).changed == 2
    assert (of_sample(project, "a"), of_sample(project, "b")) == (["right"] * 3, ["no match"] * 3)


def test_the_newest_of_a_replys_own_grade_and_its_wordings_stands(project):
    ada, (one, two, _) = project.decisions.reader_named("Ada").id, project.runs.all()
    for run, year in ((one, "2001"), (two, "2999")):
        project.runs.save_mark(ReplyMark(run.id, uids(project)["a"], ada, correct=False, made_at=year))
    take(project, "id,reply,grade\na,calculus,right\n")
    assert of_sample(project, "a")[:2] == ["right", "wrong"]


def test_a_judge_is_compared_with_the_grades_of_wordings(project):
    take(project, "id,reply,grade\na,calculus,wrong\n")
    run = project.runs.all()[1]
    project.runs.save_grade(Grade(run.id, uids(project)["a"], "judge", True))
    assert [(each.pairs, each.too_lenient) for each in judge_agreement(project, [run])] == [(1, 1)]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("z,one,,right", "has the id 'z'"),
        ("b,nine,,right", "no run “nine”"),
        ("b,,stone,right", "no run gave this reply"),
        ("b,two,calculus,right", "did not give this reply"),
        ("b,,,right", "which reply is meant"),
        ("b,one,,0.5", "is no grade"),
        ("a,two,,wrong", "another grade on line 2"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_taken_in(project, row, problem):
    with pytest.raises(MedReviewError, match=problem):
        take(project, f"id,model,reply,grade\na,one,,right\n{row}\n")
    assert project.runs.wording_grades() == []


def test_a_table_is_read_as_other_programs_save_it(tmp_path):
    records = [{"id": "7", "question": "What is seen?", "answer": "effusion"}]
    with project_of(tmp_path, records, one={"7": "Ödem"}) as project:
        take(project, "My grades\n\nQID;Run;Response;Correct\n7.0;ONE;O\u0308dem;TRUE\n")
        assert of_sample(project, "7") == ["right"]


def test_the_command_writes_a_table_that_it_takes_in_again(project, tmp_path, capsys):
    table = tmp_path / "waiting.csv"
    main(["grades", str(project.path), "--out", str(table), "--json"])
    assert json.loads(capsys.readouterr().out) == {"waiting": 5, "wordings": 4}
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert rows[3]["reply"] == "'=colitis"
    for row, grade in zip(rows, ("Right", "", "wrong", "wrong"), strict=True):
        row["grade"] = grade
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    main(["grades", str(project.path), "--take", str(table), "--reader", "Ada", "--json"])
    printed = json.loads(capsys.readouterr().out)
    assert (printed["added"], printed["replies"], printed["waiting"]) == (3, 4, 1)
    filled_in = table.read_bytes()
    assert main(["grades", str(project.path), "--out", str(table)]) != 0
    assert table.read_bytes() == filled_in
