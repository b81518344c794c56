import json
import subprocess
import sys

import pytest
from question_files import read, write

from medreview.__main__ import main
from medreview.runtime.resource_files import RESOURCES

RECORDS = [
    {"id": "a", "question": "Größe?", "answer": "1", "mine": {"x": None}},
    {"id": "b", "question": "Q?"},
]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def command(*arguments):
        return (main(arguments), *capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    write(tmp_path / "q.jsonl", RECORDS)
    write(tmp_path / "bad.jsonl", [{"question": "Fine?"}, {"answer": "No question"}])
    return command


def test_importing_twice_adds_nothing_and_samples_come_back_as_they_came(run):
    added = [json.loads(run("import", "p.medreview", "q.jsonl", "--json")[1])["added"] for _ in range(2)]
    assert added == [2, 0]
    assert list(map(json.loads, run("samples", "p.medreview")[1].splitlines())) == RECORDS


def test_one_bad_file_stops_all_and_leaves_the_project_byte_for_byte(run, tmp_path):
    refusal = (1, "", "medreview: bad.jsonl, line 2: question is missing.\n")
    assert run("import", "p.medreview", "q.jsonl", "bad.jsonl") == refusal
    assert not (tmp_path / "p.medreview").exists()
    run("import", "p.medreview", "q.jsonl", "--dataset", "first")
    before = (tmp_path / "p.medreview").read_bytes()
    assert run("import", "p.medreview", "q.jsonl", "bad.jsonl") == refusal
    assert (tmp_path / "p.medreview").read_bytes() == before


def test_skipped_records_are_listed_on_stderr(run):
    code, out, err = run("import", "p.medreview", "bad.jsonl", "--skip-bad")
    assert (code, "1 added" in out, "bad.jsonl, line 2" in err) == (0, True, True)


def test_map_and_export_in_the_source_layout(run, tmp_path):
    rows = [{"frage": "Q?", "antwort": "Ja"}]
    write(tmp_path / "t.csv", rows)
    run("import", "p.medreview", "t.csv", "--map", "question=frage", "--map", "answer=antwort")
    assert json.loads(run("export", "p.medreview", "none", "--json")[1])["left_out"] == {"not reviewed": 1}
    assert run("export", "p.medreview", "all", "--format", "source", "--unreviewed")[0] == 0
    assert read(tmp_path / "all/t.csv") == rows


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("import p.medreview q.jsonl --format nope", "Choose from: medreview"),
        ("import p.medreview q.jsonl --images nowhere", "no image folder"),
        ("import p.medreview .", "is a folder"),
        ("export p.medreview out --format nope", "Choose from: medreview, source"),
        ("export p.medreview q.jsonl", "q.jsonl"),
        ("samples p.medreview --dataset nope", "This project has: q"),
        ("samples absent.medreview", "no project"),
        ("find-images p.medreview nowhere", "no folder"),
    ],
)
def test_refusals(run, arguments, message):
    run("import", "p.medreview", "q.jsonl")
    code, out, err = run(*arguments.split())
    assert (code, out, message in err) == (1, "", True)


def test_the_demo_has_all_its_samples_and_images_and_is_written_once(run):
    count = len(read(RESOURCES / "demo/samples.jsonl"))
    first, second = (json.loads(run("demo", "--to", "d.medreview", "--json")[1]) for _ in range(2))
    assert (first["added"], first["images_missing"]) == (count, 0)
    assert (second["added"], second["already_present"]) == (0, count)


def test_the_window_does_not_pay_for_table_libraries():
    modules = "medreview.importing.preview, medreview.importing.finding_images, medreview.release.exporting"
    code = f"import sys, {modules}; print({{'pandas', 'pyarrow', 'openpyxl'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
