"""Whatever a file holds, it imports or is refused with a message."""

import copy
import json
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st
from question_files import write
from test_benchmark_layouts import CHOICES
from test_boxes_and_tasks import PAIR
from test_conversations import TALK

from medreview.domain.errors import MedReviewError
from medreview.formats.questions.checking import checked
from medreview.formats.questions.reading import ImportOptions, converted_batches
from medreview.formats.writers import EXPORT_FORMATS
from medreview.importing.job import import_files
from medreview.release.exporting import export_test_set
from medreview.store.project import Project

BOXED = PAIR | {"task": "DRG", "answer": "[[1, 2, 30, 40]]"}
NATIVE = {
    "id": "n",
    "images": [{"path": "a.png", "day": 1, "masks": {"m": {"path": "m.png", "label": 1}}}],
    "question": "Where?",
    "regions": [{"id": "r", "image": 0, "box": [1, 2, 3, 4]}],
    "trace": [{"text": "Look.", "region": "r", "tool": {"name": "measure", "arguments": {}, "result": 1}}],
}
NESTED = {"id": 1, "image_path": "a.png"}
NESTED["vqa_pairs"] = [{"question": "Which?", "options": {"A": "T1", "B": "T2"}, "answer": "A"}]
RECORDS = [*(record for _, _, record, _ in CHOICES), BOXED, TALK, NATIVE, NESTED]
AWKWARD = [
    "",
    " ",
    "A",
    "A: x B: y",
    "[1, 2, 3, 4]",
    "['a' 'b']",
    "{",
    "<image>",
    "../..",
    "\0",
    "{0}",
    "1e999",
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from(AWKWARD),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(
            st.sampled_from(["A", "B", "path", "from", "value", "box", "bytes", ""]), inner, max_size=3
        )
    ),
    max_leaves=6,
)


def places_in(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places_in(value[key])


@st.composite
def spoilt_records(draw):
    record = copy.deepcopy(draw(st.sampled_from(RECORDS)))
    for _ in range(draw(st.integers(1, 2))):
        holder, key = draw(st.sampled_from(list(places_in(record))))
        holder[key] = draw(VALUES)
    return record


@given(spoilt_records())
def test_a_spoilt_record_imports_and_exports_or_is_refused_by_name(record):
    with TemporaryDirectory() as name:
        file, path = Path(name) / "q.jsonl", Path(name) / "p.medreview"
        file.write_text(json.dumps(record))
        try:
            (report,) = import_files(path, [file])
        except MedReviewError as error:
            assert "q.jsonl" in str(error) and not path.exists()
            return
        with Project.open(path) as project:
            assert len(list(project.samples.each(project.samples.numbers()))) == report.added
            for layout in EXPORT_FORMATS:
                with suppress(MedReviewError):
                    export_test_set(project, Path(name) / layout, format=layout, unreviewed=True)


@pytest.mark.parametrize("ending", ["json", "jsonl", "csv", "xlsx", "parquet"])
@given(changes=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=4)), max_size=3))
def test_a_file_with_spoilt_bytes_is_read_or_refused_by_name(ending, changes):
    rows = [{"id": str(n), "question": 'Is it "left"? A: Yes B: No', "answer": "A"} for n in range(3)]
    with TemporaryDirectory() as name:
        file = write(Path(name) / f"q.{ending}", rows)
        data = bytearray(file.read_bytes())
        for place, length, new in changes:
            data[(at := int(place * len(data))) : at + length] = new
        file.write_bytes(data)
        try:
            batches = list(checked(converted_batches(file, ImportOptions(), None, 2)))
            assert changes or sum(len(each.batch.samples) for each in batches) == 3
        except MedReviewError as error:
            assert changes and file.name in str(error)
