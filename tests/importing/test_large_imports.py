"""A large file is read in pieces, and cancelling it leaves the clearing to the next import."""

import json

import pytest
from question_files import stored_rows, write

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Cancelled
from medreview.formats.files import json_text
from medreview.formats.questions import reading
from medreview.importing import job as importing
from medreview.importing.job import ImportOptions, import_files
from medreview.store import staging
from medreview.store.project import Project


def questions(count):
    return [{"id": f"q{n}", "question": "Größe?", "image": f"{n % 7}.png"} for n in range(count)]


def imported(project, files):
    calls = []
    reports = import_files(project, files, ImportOptions(skip_bad=True), lambda *call: calls.append(call))
    return reports, calls, stored_rows(project)


@pytest.mark.parametrize("stage", ["Reading", "Indexing"])
def test_what_a_late_cancel_leaves_is_hidden_and_cleared_by_the_next_import(tmp_path, monkeypatch, stage):
    def cancel(doing, done, total):
        if doing.startswith(stage) and done > 0.9 * total:
            raise Cancelled

    monkeypatch.setattr(json_text, "_PIECE", 256)
    monkeypatch.setattr(importing, "_BATCHES_CHECKED_FIRST", 1)
    monkeypatch.setattr(staging, "_INDEXED_AT_ONCE", 1000)
    monkeypatch.setattr(staging, "_MOST_DISCARDED_ON_CANCEL", 10)
    with Project.create(tmp_path / "p.medreview") as project:
        with pytest.raises(Cancelled):
            import_files(project, [write(tmp_path / "q.json", questions(12_000))], progress=cancel)
        left = stored_rows(project.path)
        assert left["sample"]
        assert (left["identity"], project.samples.datasets(), project.samples.numbers()) == ([], [], [])
    reports, calls, stored = imported(project.path, [write(tmp_path / "q.json", questions(5))])
    assert ("Clearing an unfinished import", 0, 0) in calls
    assert (reports[0].added, len(stored["sample"]), len(stored["identity"])) == (5, 5, 5)


def test_records_that_the_pieces_of_a_file_cut_keep_their_lines(bench, tmp_path, monkeypatch):
    monkeypatch.setattr(json_text, "_PIECE", 256)
    deep = {"question": "Q?", "x": json.loads("[" * 70 + "]" * 70)}
    file = tmp_path / "q.json"
    file.write_text("[\n" + ",\n".join(map(json.dumps, [*questions(40), deep, 7, *questions(1)])) + "]")
    (report,) = import_files(bench.project, [file], ImportOptions(skip_bad=True))
    assert report.added == 40
    assert [each.split(", line ")[1][:2] for each in report.skipped] == ["42", "43", "44"]


def test_a_file_given_twice_with_another_between_is_added_once(bench, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_BATCH_SAMPLES", 4)
    first, other = write(tmp_path / "a.json", questions(10)), write(tmp_path / "b.json", questions(3))
    reports = import_files(bench.project, [first, other, first])
    assert [(each.added, each.already_present) for each in reports] == [(10, 0), (3, 0), (0, 10)]
    stored = stored_rows(bench.project.path)
    assert dict(stored["identity"]) == {row[6]: row[0] for row in stored["sample"]}


def test_long_records_come_in_small_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_BYTES_IN_A_BATCH", 300_000)
    file = write(tmp_path / "q.jsonl", [each | {"context": "x" * 5000} for each in questions(100)])
    sizes = [len(each.questions) for each in reading.converted_batches(file, ImportOptions(), None, 2000)]
    # 16 are read at once, and each holds its text twice: 320,000 bytes after two such steps.
    assert sizes == [32, 32, 32, 4]


@pytest.mark.parametrize(
    ("skip_bad", "message"), [(False, "line 62: .*question"), (True, "line 64: .*cut short")]
)
def test_of_two_faults_the_first_that_stops_the_import_is_told(bench, skip_bad, message):
    records = [*questions(60), {"id": "empty", "question": ""}, {"id": "good", "question": "Q?"}]
    text = "[\n" + "".join(f"{json.dumps(each)},\n" for each in records) + '{"id": "x", "quest'
    with pytest.raises(MedReviewError, match=message):
        bench.add("q.json", text, skip_bad=skip_bad)
    assert not any(stored_rows(bench.project.path).values())
