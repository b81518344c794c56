"""A large file is read by a second process, and nothing else about its import differs."""

import base64

import psutil
import pytest
from question_files import png, stored_rows, write

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Cancelled
from medreview.importing import background_parsing as reading_apart
from medreview.importing import job as importing
from medreview.importing.job import ImportOptions, import_files


@pytest.fixture
def apart(monkeypatch):
    """Makes every file a large one, and gives the processes that have started since."""
    monkeypatch.setattr(reading_apart, "_LARGE_FILE_BYTES", 0)
    monkeypatch.setattr(importing, "_BATCH_SAMPLES", 4)
    earlier = set(psutil.Process().children())
    return lambda: set(psutil.Process().children()) - earlier


def questions(count):
    return [{"id": f"q{n}", "question": f"Größe {n}?", "image": f"{n % 7}.png"} for n in range(count)]


@pytest.mark.parametrize("ending", ["json", "csv", "parquet"])
def test_it_stores_and_reports_what_one_process_does(tmp_path, monkeypatch, apart, ending):
    records = questions(30)
    records[9]["question"], records[20]["id"] = "", "q3"
    records[25]["image"] = base64.b64encode(png()).decode()
    write(tmp_path / "1.png", png())
    file = write(tmp_path / f"q.{ending}", records)
    seen = set()
    options = ImportOptions(skip_bad=True)
    (report,) = import_files(tmp_path / "a.medreview", [file], options, lambda *_: seen.update(apart()))
    assert (len(seen), apart()) == (1, set())
    assert (report.added, len(report.skipped)) == (28, 2)

    monkeypatch.setattr(reading_apart, "_LARGE_FILE_BYTES", 10**9)
    assert import_files(tmp_path / "b.medreview", [file], options) == [report]
    assert stored_rows(tmp_path / "a.medreview") == stored_rows(tmp_path / "b.medreview")


def test_each_question_keeps_its_own_image(bench, tmp_path, apart):
    import_files(bench.project, [write(tmp_path / "q.jsonl", questions(50))])
    samples = bench.project.samples
    found = {each.sample.question: each.sample.images[0].path for each in samples.each(samples.numbers())}
    assert found == {f"Größe {n}?": f"{n % 7}.png" for n in range(50)}


@pytest.mark.parametrize(
    ("end", "message"),
    [
        ('{"id": "x", "quest', r"q\.json, line 62: .*cut short"),
        ("7]", r"q\.json, line 62: a record must be a JSON object"),
        ('{"id": "0", "question": "Q?"}]', r"q\.json, line 62: the id '0' is already used on line 2\."),
    ],
)
def test_a_late_fault_is_named_and_nothing_is_left(bench, tmp_path, apart, end, message):
    good = "".join(f'{{"id": "{n}", "question": "Q?"}},\n' for n in range(60))
    with pytest.raises(MedReviewError, match=message):
        import_files(bench.project, [write(tmp_path / "q.json", f"[\n{good}{end}")])
    assert not any(stored_rows(bench.project.path).values())
    assert not apart()


def test_cancelling_ends_the_second_process(bench, tmp_path, apart):
    def cancel(*_):
        if apart():
            raise Cancelled

    with pytest.raises(Cancelled):
        import_files(bench.project, [write(tmp_path / "q.jsonl", questions(5000))], progress=cancel)
    assert not apart()


def test_a_second_process_that_dies_is_not_taken_for_the_end_of_the_file(bench, tmp_path, apart):
    def kill(*_):
        for process in apart():
            process.kill()

    # More than a pipe holds, so that the process cannot have sent it all.
    records = [each | {"context": "x" * 20_000} for each in questions(200)]
    with pytest.raises(MedReviewError, match=r"q\.jsonl stopped before its end"):
        import_files(bench.project, [write(tmp_path / "q.jsonl", records)], progress=kill)
    assert not any(stored_rows(bench.project.path).values())


def test_an_open_project_is_refused_as_questions(bench, apart):
    with pytest.raises(MedReviewError, match="is a project, not a file of questions"):
        import_files(bench.project, [bench.project.path])
