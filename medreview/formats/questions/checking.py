"""Checks one file's converted questions, finds their images, and makes the rows that are stored."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import SchemaValidator, core_schema, to_json

from medreview.domain.sample import Sample, check_question, sample_uid
from medreview.formats.files.source import BadRecord
from medreview.formats.layouts.registry import ANY_TABLE, converter_of
from medreview.formats.questions.account import Taken, Tally
from medreview.formats.questions.images import ImageFinder, ScanCache
from medreview.formats.questions.reading import Converted, ConvertedBatch, problem_with
from medreview.formats.questions.repeated_ids import Ids
from medreview.store.sample_json import sample_of
from medreview.store.search import search_texts
from medreview.store.staging import Batch, NewSample

_FRACTIONS = (
    "Some boxes have no number above 1, and may be fractions of the image's size. "
    "They were read as pixels: if they are fractions, convert them and import the file again."
)
_NESTED = ("images", "trace", "regions")
_FLAT_SAMPLE = SchemaValidator(
    core_schema.typed_dict_schema(
        {
            name: core_schema.typed_dict_field(
                TypeAdapter(None if name in _NESTED else field.rebuild_annotation()).core_schema,
                required=field.is_required(),
            )
            for name, field in Sample.model_fields.items()
        }
    ),
    core_schema.CoreConfig(cache_strings=False),
)


@dataclass(frozen=True)
class CheckedBatch:
    batch: Batch
    bad: list[BadRecord]
    # As far as the file has been read:
    share_read: float
    notes: tuple[str, ...]
    images_found: dict[str, bool]
    without_images: int
    taken: Taken


def checked(batches: Iterable[ConvertedBatch]) -> Iterator[CheckedBatch]:
    checker = None
    for batch in batches:
        checker = checker or _Checker(batch)
        yield checker.check(batch)


class _Checker:
    def __init__(self, first: ConvertedBatch) -> None:
        self._finder = ImageFinder(first.dataset, first.image_folders)
        self._scans = ScanCache(self._finder, converter_of(first.dataset))
        self._ids = Ids(first.dataset.format in (ANY_TABLE.name, "sharegpt"), first.ids_repeat)
        self._notes: tuple[str, ...] = ()
        self._tally = Tally()

    def check(self, batch: ConvertedBatch) -> CheckedBatch:
        rows, bad = [], []
        for question in batch.questions:
            if isinstance(question, BadRecord):
                bad.append(question)
                continue
            try:
                rows.append(self._row(question, batch))
            except ValueError as error:
                _, place, suffix, *_ = question
                bad.append(BadRecord(batch.file, batch.unit, place, problem_with(error, suffix)))
        dataset = replace(batch.dataset, image_root=self._finder.root)
        return CheckedBatch(
            batch=Batch(dataset, rows, batch.embedded, batch.is_last),
            bad=bad,
            share_read=batch.share_read,
            notes=batch.notes + self._notes + self._ids.notes + self._tally.warnings(batch.use),
            images_found=self._finder.found,
            without_images=self._tally.without_images,
            taken=self._tally.taken(batch.use),
        )

    def _row(self, question: Converted, batch: ConvertedBatch) -> NewSample:
        position, place, _, given_images, content, source = question
        first_path, images, scan_identity, beside, patient = self._scans[given_images]
        identity = scan_identity + content
        if beside:  # Found on this machine, so no part of the identity. The question's own regions win.
            content = to_json({"regions": beside} | json.loads(content))
        outline = outline_of(content, images)
        field = outline.get
        if (regions := field("regions")) and max(regions[0].box) <= 1:
            self._notes = (_FRACTIONS,)
        name = self._ids.claim(outline["id"], first_path, content, batch.unit, place)
        if name != outline["id"]:
            content = _with(content, outline, id=name)
        if patient and not field("patient"):  # The path is already part of the identity.
            content = _with(content, outline, patient=patient)
        self._tally.add(outline, first_path is not None)
        uid = sample_uid(batch.dataset.name, name, identity)
        scan = (field("patient"), first_path, images)
        topic = (field("task"), field("stage"), field("modality"), field("anatomy"))
        phrase, own_words = search_texts(outline)
        return uid, name, position, scan, topic, phrase, own_words, content, source


def _with(content: bytes, outline: dict[str, Any], **fields: str) -> bytes:
    outline |= fields
    return to_json(json.loads(content) | fields)


def outline_of(content: bytes, images: str) -> dict[str, Any]:
    """The known fields that are given, as the `Sample` would hold them. Raises what it would raise.

    Building the sample would take five times as long.
    """
    try:
        outline: dict[str, Any] = _FLAT_SAMPLE.validate_json(content)
    except ValueError:  # It has a trace or regions, or a fault that the model can name.
        return vars(sample_of(content, images))
    check_question(outline["question"], outline.get("key"), outline.get("options", ()))
    return outline
