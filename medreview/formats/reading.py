"""One question file on its way in: recognised, converted and checked, a few records at a time."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError, to_json

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import ImageRef, Sample, sample_uid
from medreview.formats.converter import Setting
from medreview.formats.files import open_source
from medreview.formats.files.source import BadRecord, Fields, SourceFile, plain_name
from medreview.formats.image_finder import ImageFinder
from medreview.formats.layout import fields_for, names_in
from medreview.formats.lomevqa import task_in_name
from medreview.formats.mapping import field_names, widened, with_choices
from medreview.formats.registry import (
    ANY_TABLE,
    NATIVE,
    converter_for,
    known_names,
    layout_named,
    layout_of,
    mapping_of,
)
from medreview.store.dataset import Dataset
from medreview.store.samples import images_json
from medreview.store.search import search_texts
from medreview.store.staging import NewSample, NewScan

_RECORDS_LOOKED_AT = 50
_AT_ONCE, _IMAGE_BYTES_AT_ONCE = 200, 4 * 1024**2
_SCANS_REMEMBERED = 20_000
_OTHER_IDS = "Map id to another field, or to none (--map id=) to number the records"
_FRACTIONS = (
    "Some boxes have no number above 1, and may be fractions of the image's size. "
    "They were read as pixels: if they are fractions, convert them and import the file again."
)


@dataclass(frozen=True)
class ImportOptions:
    images: Path | None = None
    format: str | None = None
    dataset: str | None = None
    mapping: Mapping[str, str] = field(default_factory=dict)  # Our key: the file's field, or "" for none.
    skip_bad: bool = False


class _Scan(NamedTuple):
    """What is worked out once for all the questions on the same images."""

    images: tuple[ImageRef, ...]
    stored: str
    identity: str
    regions: list[Fields]


@dataclass(slots=True)
class _Question:
    """One on its way through the steps, each of which fills in more."""

    part: Fields
    suffix: str
    position: int
    place: int
    result: tuple[Sample, NewSample] | BadRecord | None = None
    fields: Fields = field(init=False)
    scan: _Scan = field(init=False)
    content: str = field(init=False)
    identity: str = field(init=False)
    sample: Sample = field(init=False)


class Reading:
    def __init__(self, source: SourceFile, options: ImportOptions, file_name: str | None) -> None:
        self.source, path = source, source.path
        head = list(islice(self.source.records, _RECORDS_LOOKED_AT))
        self._records = enumerate(chain(head, self.source.records), 1)
        if not (first := [record for _, record in head if isinstance(record, dict)]):
            raise MedReviewError(str(head[0][1]) if head else f"{path} holds no records.")
        self.field_names = field_names(first)

        is_json = self.source.shape["kind"] == "json_text"
        layout = (
            layout_named(options.format) if options.format else layout_of(first, is_json, task_in_name(path))
        )
        proposed = mapping_of(layout, first)
        try:
            self.mapping = with_choices(proposed, options.mapping, self.field_names)
        except MedReviewError as error:
            raise MedReviewError(f"{path}: {error}") from error
        self.layout = ANY_TABLE if layout is NATIVE and (self.mapping != proposed or not is_json) else layout
        mapping = widened(self.mapping, self.field_names)
        self._converter = converter_for(Setting(self.layout, mapping, path, source.embedded, source.notes))

        own_name = next((str(first[0][name] or "") for name in fields_for(layout.dataset, first[0])), "")
        root = (options.images or path.absolute().parent).resolve()
        header = {"file": file_name or path.name, "mapping": mapping}
        name = options.dataset or own_name.strip() or (path.parent.name if file_name else path.stem)
        self._dataset = Dataset(name, self.layout.name, str(path.absolute()), root, header)
        folders = self.layout.image_folders
        self.images = ImageFinder(self._dataset, [".", *folders] if options.images else folders)
        self._scans: dict[str, _Scan] = {}
        self._place_of_id: dict[str, int] = {}

    @property
    def dataset(self) -> Dataset:
        """As far as the file has been read."""
        header = self._dataset.header | {"shape": dict(self.source.shape)}
        return replace(self._dataset, image_root=self.images.root, header=header)

    def samples(self) -> Iterator[tuple[Sample, NewSample] | BadRecord]:
        # Each step over many questions, not each question through all steps: its code stays in the
        # processor's caches, which saves about a quarter of the time.
        while found := self._next_questions():
            questions = [each for each in found if isinstance(each, _Question)]
            for step in (self._convert, self._identify, self._check, self._make_row):
                for question in questions:
                    try:
                        step(question)
                    except (ValueError, PydanticSerializationError) as error:
                        which = f"question {question.suffix[1:]}: " if question.suffix else ""
                        question.result = self.source.fault(question.place, which + _explain(error))
                questions = [each for each in questions if each.result is None]
            yield from filter(None, (each if isinstance(each, BadRecord) else each.result for each in found))

    def _next_questions(self) -> list[_Question | BadRecord]:
        found: list[_Question | BadRecord] = []
        embedded, held = self.source.embedded, self.source.embedded.waiting_bytes
        for position, (place, record) in self._records:
            if isinstance(record, BadRecord):
                found.append(record)
            else:
                try:
                    for suffix, part in self._converter.parts(record):
                        found.append(_Question(part, suffix, position, place))
                except ValueError as error:
                    found.append(self.source.fault(place, _explain(error)))
            if len(found) >= _AT_ONCE or (found and embedded.waiting_bytes - held > _IMAGE_BYTES_AT_ONCE):
                break
        return found

    def _convert(self, question: _Question) -> None:
        fields = question.fields = self._converter.convert(question.part)
        if question.suffix or "id" not in fields:
            fields["id"] = f"{fields.get('id', question.position)}{question.suffix}"

    def _identify(self, question: _Question) -> None:
        fields = question.fields
        scan = question.scan = self._scan(fields.pop("images", []))
        question.content = to_json({name: fields[name] for name in sorted(fields)}).decode()
        question.identity = scan.identity + question.content
        if scan.regions and "regions" not in fields:  # Found on this machine, so no part of the identity.
            fields["regions"] = scan.regions
            question.content = to_json(fields).decode()
        fields["images"] = scan.images

    def _check(self, question: _Question) -> None:
        sample = question.sample = Sample.model_validate(question.fields)
        if sample.regions and max(sample.regions[0].box) <= 1 and _FRACTIONS not in self.source.notes:
            self.source.notes.append(_FRACTIONS)

    def _make_row(self, question: _Question) -> None:
        sample, scan = question.sample, question.scan
        if (name := sample.id) in self._place_of_id:
            earlier = f"{self.source.unit} {self._place_of_id[name]}"
            raise ValueError(f"the id {name!r} is already used on {earlier}. {_OTHER_IDS}")
        row = NewSample(
            sample_uid(self._dataset.name, name, question.identity),
            name,
            question.position,
            NewScan(sample.patient, scan.images[0].path if scan.images else None, scan.stored),
            (sample.task, sample.stage, sample.modality, sample.anatomy),
            *search_texts(sample),
            question.content,
            to_json(question.part).decode(),
        )
        self._place_of_id[name] = question.place
        question.result = sample, row

    def _scan(self, given: Any) -> _Scan:
        key = repr(given)
        if (scan := self._scans.get(key)) is None:
            if len(self._scans) == _SCANS_REMEMBERED:
                self._scans.clear()
            images = Sample.model_validate({"id": "", "question": "?", "images": given}).images
            portable = [image.with_paths(_portable).to_record() for image in images]
            found = [self._with_what_is_beside(image) for image in images]
            images = tuple(image for image, _ in found)
            regions = [each | {"image": index} for index, (_, some) in enumerate(found) for each in some]
            scan = _Scan(images, images_json(images), json.dumps(portable, sort_keys=True), regions)
            self._scans[key] = scan
        return scan

    def _with_what_is_beside(self, image: ImageRef) -> tuple[ImageRef, list[Fields]]:
        file = self.images.file_of(image.path)
        beside = self._converter.beside(image.path, file) if file else {}
        return with_masks(image, beside), beside.get("regions", [])


@contextmanager
def reading_of(path: Path, options: ImportOptions, file_name: str | None = None) -> Iterator[Reading]:
    """The file name is the one that an export in the source's layout gives it."""
    if options.images is not None and not options.images.is_dir():
        raise MedReviewError(f"There is no image folder at {options.images}.")
    chosen = {plain_name(name) for spec in options.mapping.values() for name in names_in(spec)}
    source = open_source(path, known_names() | chosen)
    with closing(source.records):  # On Windows, the user could not mend a file that is still open.
        yield Reading(source, options, file_name)


def with_masks(image: ImageRef, beside: Fields) -> ImageRef:
    if image.masks or not beside.get("masks"):
        return image
    return ImageRef.model_validate(image.to_record() | {"masks": beside["masks"]})


def _portable(path: str) -> str:
    """What of a path counts towards a sample's identity: never where one machine keeps its images."""
    parsed = PureWindowsPath(path)  # It understands both kinds of slash.
    return "/".join(parsed.parts[-2:]) if parsed.anchor else parsed.as_posix()


def _explain(error: Exception) -> str:
    if "surrogate" in str(error):
        return "some text holds half of a \\u escape pair, which is no character"
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
    if first["type"] == "missing":
        return f"{place} is missing"
    message = first["msg"].removeprefix("Value error, ").replace("tuple", "list")
    return f"{place}: {message}" if place else message
