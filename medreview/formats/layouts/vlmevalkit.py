"""VLMEvalKit's tables, in which an image cell may hold the index of the row that has the image."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property

from medreview.domain.sample import Sample
from medreview.formats.conversion.converter import Converter, MappedFields
from medreview.formats.conversion.mapping import FileLayout, fields_for
from medreview.formats.files import open_source
from medreview.formats.files.embedded import Embedded
from medreview.formats.files.source import Fields, SourceFile


class VlmEvalKit(Converter):
    def __init__(self, layout: FileLayout, mapping: Mapping[str, str], source: SourceFile) -> None:
        super().__init__(layout, mapping, source)
        self._earlier: dict[str, object] = {}

    def images(self, record: Fields, mapped: MappedFields) -> list[Fields]:
        if (index := _referred_index(record)) is not None:
            if not (image := self._earlier.get(index) or self._images_by_index.get(index)):
                raise ValueError(f"the image is that of the row with index {index}, which has none")
            record = record | {"image": image}
        else:
            self._earlier[str(record.get("index")).strip()] = record.get("image")
        if images := super().images(record, mapped):
            return images
        return super().images(record, MappedFields({"images": fields_for("image_path", record)}, [], []))

    @cached_property
    def _images_by_index(self) -> dict[str, object]:
        """A second reading of the file, for an image whose row comes later."""
        images: dict[str, object] = {}
        for _, record in open_source(self.source.path, ("index", "question")).records:
            if isinstance(record, dict) and record.get("image") and _referred_index(record) is None:
                with suppress(ValueError):  # That row is reported in its turn.
                    images[str(record.get("index")).strip()] = Embedded().without_base64(record["image"])
        return images

    def standalone(self, record: Fields, sample: Sample, exported: Collection[str]) -> Fields:
        if (index := _referred_index(record)) is None or index in exported:
            return record
        paths = [image.path for image in sample.images]
        return record | {"image": paths[0] if len(paths) == 1 else repr(paths)}


def _referred_index(record: Fields) -> str | None:
    cell = "" if record.get("image") is None else str(record["image"]).strip()
    return cell if 0 < len(cell) <= 64 and not any(mark in cell for mark in "./\\[") else None
