"""An import says what it took, and names the unused field that may be the right one."""

import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from medreview.domain.errors import MedReviewError

ASKED = {"question": "Which organ?", "image": "a.png"}
PAIR = {"question": "Is it big?", "answer": "no"}


def test_it_says_what_it_took_and_what_it_found_none_of(bench):
    report = bench.add("q.csv", "VolumeName,Question,Truth\na.nii.gz,Which organ?,liver\n")
    assert report.summary.splitlines()[1] == (
        "Took the question from Question; the answer from Truth; the images from VolumeName. "
        "Found no options."
    )
    assert report.notes == ()


@pytest.mark.parametrize(
    ("record", "key", "field"),
    [
        (ASKED | {"organ_label": "liver"}, "answer", "organ_label"),
        (ASKED | {"answer": "It may be the liver.", "gt_answer": "spleen"}, "answer", "gt_answer"),
        (ASKED | {"options": ["Liver", "Spleen"], "answer": "A", "gold": "B"}, "answer", "gold"),
        (ASKED | {"answer": "stone", "answers": ["stone", "calculus"]}, "other_answers", "answers"),
        (ASKED | {"answer": ["polyp", "ulcer"]}, "answer_parts", "answer"),
        (PAIR | {"study": "s501"}, "images", "study"),
        (PAIR | {"image": "a.png", "lateral": "b.png"}, "images", "image,lateral"),
        ({"text": "An axial scan.", "wording": "Is it big?", "answer": "no"}, "question", "wording"),
    ],
)
def test_a_warning_names_the_field_and_following_it_ends_the_warning(bench, record, key, field):
    (note,) = bench.add("q.json", [record]).notes
    assert f"(--map {key}={field})" in note
    assert bench.add("q.json", dataset="mapped", mapping={key: field}).notes == ()


def test_a_warning_is_followed_by_the_way_to_choose_again(bench):
    report = bench.add("my set.json", [ASKED | {"organ_label": "liver"}])
    assert str(report).endswith("as this dataset's next version (--replaces 'my set').")


def test_a_field_that_repeats_the_answer_is_no_cause_for_a_warning(bench):
    record = ASKED | {"choices": ["Liver", "Spleen"], "answer": "B", "gt_answer": "Spleen"}
    assert bench.add("q.json", [record | {"answer_type": "closed"}]).notes == ()


@pytest.mark.parametrize(
    ("fields", "warning"),
    [
        ({"answer": "B", "organs": "liver or spleen"}, "a letter, but no options were found.*organs"),
        ({"options": ["Liver", "Spleen"], "answer": "Colon"}, "none of the options"),
        ({"remark": "liver"}, "No answer was found.*remark"),
    ],
)
def test_answers_that_cannot_be_scored_are_warned_of(bench, fields, warning):
    assert re.search(warning, bench.add("q.json", [ASKED | fields]).notes[0])


def test_a_second_list_of_questions_is_not_lost_in_silence(bench):
    record = {"image": "a.png", "open": [{"question": "What is it?", "answer": "a cyst"}], "closed": [PAIR]}
    assert "The questions in closed were not read" in bench.add("q.json", [record]).notes[0]
    bench.add("q.json", dataset="closed", mapping={"questions": "closed"})
    assert [sample.answer for sample in bench.samples] == ["a cyst", "no"]


@pytest.mark.parametrize(
    ("records", "advice"),
    [
        ([ASKED | {"options": [f"Organ {n}" for n in range(27)]}], "27 options, and the limit is 26"),
        ([ASKED | {"options": ["Liver", "Spleen", "Colon"], "answer": 1}], "--map position_from_0=answer"),
        ([{"image": "a.png", "pairs": ["big", "no"]}], "an object, for each question"),
        ([{"prompt": [{"role": "user", "content": "Big?"}] * 2}], "prompt holds no single question"),
    ],
)
def test_a_refusal_says_what_would_work(bench, records, advice):
    with pytest.raises(MedReviewError, match=advice):
        bench.add("q.json", records)


def test_a_small_parquet_file_that_unpacks_to_gigabytes_is_refused_unread(bench):
    questions = pa.DictionaryArray.from_arrays([0] * 3000, ["x" * 1_000_000])
    pq.write_table(pa.table({"question": questions}), bench.folder / "q.parquet", compression="zstd")
    with pytest.raises(MedReviewError, match="unpacks to more than 256 MB"):
        bench.add("q.parquet")
