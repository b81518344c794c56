"""Files that are mended, moved, imported again or exported over."""

import shutil

import pytest
from question_files import png, read, write

from medreview.domain.errors import MedReviewError
from medreview.release.exporting import export_test_set
from medreview.store.project import Project

ROWS = [{"id": str(n), "question": f"Q{n}?", "answer": "yes"} for n in (1, 2, 3)]


def test_an_export_spares_an_imported_file_that_moved_with_the_project(bench, tmp_path):
    bench.add("q.csv", ROWS)
    bench.export("medreview")
    bench.add("out/test.jsonl")
    bench.project.close()
    moved = shutil.move(bench.folder, tmp_path / "moved")
    with Project.open(moved / "study.medreview") as project:
        for folder, format in ((moved, "source"), (moved / "out", "medreview")):
            with pytest.raises(MedReviewError, match="which was imported"):
                export_test_set(project, folder, format=format, unreviewed=True)
    assert read(moved / "out/test.jsonl") == ROWS


def test_an_export_spares_an_imported_file_that_moved_alone(bench):
    bench.add("in/q.csv", ROWS)
    bench.reject(0)
    (bench.folder / "in").rename(bench.folder / "out")
    with pytest.raises(MedReviewError, match="an imported file's name"):
        bench.export()
    assert bench.exported("q.csv") == ROWS


def test_an_export_removes_only_what_the_last_one_wrote(bench):
    bench.add("q.csv", ROWS[:1])
    bench.export()
    write(bench.folder / "out/mine.csv", "kept")
    bench.reject(0)
    assert "Removed from the earlier export: q.csv." in str(bench.export())
    left = {path.name for path in (bench.folder / "out").iterdir()}
    assert left == {"mine.csv", "outcomes.csv", "summary.json"}


def test_an_earlier_export_in_another_format_stays(bench):
    bench.add("q.csv", ROWS)
    bench.export("medreview")
    assert bench.export("parquet").removed == ()
    assert (bench.folder / "out/test.jsonl").exists()


def test_a_mended_row_takes_the_place_of_the_earlier_one(bench):
    mended = [ROWS[0], ROWS[1] | {"answer": "no"}, ROWS[2]]
    bench.add("q.csv", ROWS)
    bench.add("q.csv", mended)
    assert "Held back 1: a later import of the same file gives it a different answer." in str(bench.export())
    assert bench.exported("q.csv") == mended


def test_a_reworded_row_leaves_the_earlier_one_in_a_file_of_its_own(bench):
    reworded = [ROWS[0], ROWS[1] | {"question": "In other words?"}, ROWS[2]]
    bench.add("q.csv", ROWS)
    bench.add("q.csv", reworded)
    assert "earlier/q.csv" in str(bench.export())
    assert (bench.exported("q.csv"), bench.exported("earlier/q.csv")) == (reworded, [ROWS[1]])


def test_a_row_keeps_the_header_that_it_came_with(bench):
    first, second = [ROWS[0] | {"note": "keep"}], [{"id": "2", "Question": "Q?", "Answer": "no"}]
    bench.add("q.csv", first)
    bench.add("q.csv", second)
    bench.export()
    assert (bench.exported("earlier/q.csv"), bench.exported("q.csv")) == (first, second)


def test_rows_without_ids_that_moved_down_are_written_once(bench):
    rows = [{"question": f"Q{n}?"} for n in range(3)]
    bench.add("q.csv", rows[1:])
    bench.add("q.csv", rows)
    bench.export()
    assert bench.exported("q.csv") == rows


def test_a_skipped_question_that_is_mended_goes_back_into_its_record(bench):
    def record(first):
        return {"id": 1, "image_path": "a.png", "vqa_pairs": [{"question": first}, {"question": "Two?"}]}

    bench.add("q.json", [record("")], skip_bad=True)
    bench.add("q.json", [record("One?")])
    bench.export()
    assert bench.exported("q.json") == [record("One?")]


@pytest.mark.parametrize(("question", "grey", "why"), [("R?", 0, "another file"), ("Q?", 9, "another image")])
def test_two_files_of_one_name_do_not_merge(bench, question, grey, why):
    write(bench.folder / "a/1.png", png())
    write(bench.folder / "b/1.png", png(grey=grey))
    bench.add("a/test.csv", "image,question\n1.png,Q?\n")
    with pytest.raises(MedReviewError, match=f"{why}.*--dataset"):
        bench.add("b/test.csv", f"image,question\n1.png,{question}\n")
    assert len(bench.samples) == 1
    assert bench.add("b/test.csv", dataset="other").added == 1


def test_a_copy_of_a_file_and_its_images_adds_nothing(bench):
    for folder in "ab":
        write(bench.folder / folder / "1.png", png())
        report = bench.add(f"{folder}/test.csv", "image,question\n1.png,Q?\n")
    assert (report.added, report.already_present) == (0, 1)
