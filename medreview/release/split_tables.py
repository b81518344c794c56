"""Both splits as Parquet with one fixed schema, which is what Hugging Face `datasets` and Croissant read.

They are made from the JSON Lines files, so that the two cannot differ.
"""

import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic_core import from_json

from medreview.domain.outcome import Status
from medreview.domain.progress import Progress
from medreview.domain.sample import Sample
from medreview.domain.verdict import Verdict
from medreview.formats.layouts.native import PARQUET_RECORD
from medreview.imaging.readers import PICTURE_ENDINGS
from medreview.release.graders_answers import marked_as_graders
from medreview.release.manifest import Manifest
from medreview.release.source_splits import SourceSplits

_ROWS_IN_A_GROUP, _BYTES_IN_A_GROUP = 5000, 50_000_000
_TEXT, _TEXTS, _COUNT = pa.string(), pa.list_(pa.string()), pa.int32()
PICTURE = pa.struct({"bytes": pa.binary(), "path": _TEXT})  # As `datasets` stores an image.
_REGION = pa.struct({"image": _COUNT, "box": pa.list_(pa.float64()), "label": _TEXT, "role": _TEXT})
_AS_THEY_ARE = ("id", "context", "question", "key", "patient", "modality", "anatomy", "task", "stage")


class Column(NamedTuple):
    type: Any
    meaning: str


_COLUMNS = {
    "id": Column(_TEXT, "The sample's id, unique in the release."),
    "images": Column(pa.list_(PICTURE), "Its pictures. DICOM and volumes are not here, but in image_paths."),
    "images_from": Column(pa.list_(_COUNT), "The place of each of those pictures in image_paths, from 0."),
    "image_paths": Column(_TEXTS, "The path of each of its images, from the release's folder."),
    "context": Column(_TEXT, "What is told beside the question."),
    "question": Column(_TEXT, "The question."),
    "options": Column(pa.list_(pa.struct({"letter": _TEXT, "text": _TEXT})), "Its options, if it has any."),
    "key": Column(_TEXT, "The right option's letter."),
    "keys": Column(_TEXTS, "Every right option's letter, where there are several."),
    "answer": Column(_TEXT, "The answer, with any correction applied."),
    "other_answers": Column(_TEXTS, "Accepted alternatives to the answer."),
    "graders_answers": Column(
        _TEXTS, "Those of other_answers that a grader accepted from models' replies, which is not a read."
    ),
    "trace": Column(_TEXTS, "The steps of its reasoning."),
    "regions": Column(pa.list_(_REGION), "Its boxes. Each names its image by the place in image_paths."),
    "patient": Column(_TEXT, "The source's id of the patient."),
    "modality": Column(_TEXT, "The kind of imaging."),
    "anatomy": Column(_TEXT, "The part of the body."),
    "task": Column(_TEXT, "The kind of question."),
    "stage": Column(_TEXT, "The stage of reasoning that it asks about."),
    "source_split": Column(_TEXT, "The split that its record in the source gave it."),
    "review_status": Column(_TEXT, "One of accepted, corrected, unresolved and unreviewed."),
    "verified_by": Column(
        _TEXT,
        "“read” if readers passed it, “evidence” if its answer was computed from masks or findings that "
        "they checked, and else empty.",
    ),
    "votes": Column(
        pa.struct({each.value: _COUNT for each in Verdict}),
        "How many independent reads gave each verdict, on the answer before any reader's correction.",
    ),
    "adjudicated": Column(pa.bool_(), "Whether an adjudicator decided it, in place of the votes."),
    "fixed": Column(pa.bool_(), "Whether an editorial fix changed it. Only reads after the fix are votes."),
    "original_answer": Column(
        _TEXT,
        "The answer as imported, if a correction or a fix changed the sample. It is the same answer where "
        "only something else was changed.",
    ),
    PARQUET_RECORD: Column(_TEXT, "The whole sample as JSON, with its masks and its source's other fields."),
}


def columns_of(with_images: bool) -> dict[str, Column]:
    left_out = () if with_images else ("images", "images_from")
    return {name: column for name, column in _COLUMNS.items() if name not in left_out}


def table_files(manifest: Manifest) -> dict[str, str]:
    """By split. An empty one has no file, since `datasets` refuses to load it."""
    return {split: f"{split}-split.parquet" for split in ("test", "development") if manifest.summary[split]}


def write_tables(folder: Path, manifest: Manifest, with_images: bool, progress: Progress) -> None:
    schema = pa.schema({name: column.type for name, column in columns_of(with_images).items()})
    if with_images:
        features = {"images": [{"_type": "Image"}]}
        schema = schema.with_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    statuses = {each.id: Status.CORRECTED if each.correction else Status.ACCEPTED for each in manifest.test}
    for split, file in table_files(manifest).items():
        done = 0
        # With room in the dictionary, a picture that many questions share is stored once in a group of rows.
        with pq.ParquetWriter(folder / file, schema, dictionary_pagesize_limit=_BYTES_IN_A_GROUP) as writer:
            for rows in _groups_of_rows(folder / f"{split}.jsonl", statuses, with_images):
                progress(f"Writing {file}", done, manifest.summary[split])
                writer.write_table(pa.Table.from_pylist(rows, schema))
                done += len(rows)


def _groups_of_rows(
    lines: Path, statuses: dict[str, Status], with_images: bool
) -> Iterator[list[dict[str, Any]]]:
    @lru_cache(16)
    def picture(path: str) -> bytes | None:
        return (lines.parent / path).read_bytes() if path.endswith(PICTURE_ENDINGS) else None

    rows, size, source_splits = [], 0, SourceSplits()
    with lines.open("rb") as file:
        for line in file:
            row = _row(line, source_splits)
            if row["id"] in statuses:
                row["review_status"] = statuses[row["id"]].value
            row["images"], row["images_from"] = [], []
            for place, path in enumerate(row["image_paths"] if with_images else ()):
                if data := picture(path):
                    row["images"].append({"bytes": data, "path": path})
                    row["images_from"].append(place)
                    size += len(data)
            rows.append(row)
            size += len(line)
            if len(rows) == _ROWS_IN_A_GROUP or size > _BYTES_IN_A_GROUP:
                yield rows
                rows, size = [], 0
    if rows:
        yield rows


def _row(line: bytes, source_splits: SourceSplits) -> dict[str, Any]:
    """As a sample, since a stored record may have a number where others have text."""
    sample = Sample.model_validate(from_json(line))
    others = sample.model_extra or {}
    return {
        **{name: getattr(sample, name) for name in _AS_THEY_ARE},
        **{name: others.get(name) for name in ("review_status", "verified_by", "votes", "original_answer")},
        "image_paths": [image.path for image in sample.images],
        "options": [{"letter": letter, "text": text} for letter, text in sample.options.items()],
        "keys": sample.keys if "keys" in others else (),
        "answer": sample.answer or sample.given_answer,
        "other_answers": sample.other_answers,
        "graders_answers": marked_as_graders(sample),
        "trace": [step.text for step in sample.trace],
        "regions": [
            {"image": each.image_index, "box": each.box, "label": each.label, "role": each.role}
            for each in sample.regions
        ],
        "source_split": sample.split or source_splits.of(None, others, ""),
        "adjudicated": "adjudicated" in others,
        "fixed": "fixed" in others,
        PARQUET_RECORD: line.rstrip(),
    }
