"""MedPix 2.0's cases, with the captions from `Descriptions.json` beside them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from medreview.domain.sample import Sample
from medreview.formats.conversion.converter import Converter, MappedFields, Part
from medreview.formats.files import open_source
from medreview.formats.files.source import Fields
from medreview.formats.layouts.medthinkvqa import caption_of

_FILE = "Descriptions.json"
_KEPT = "medreview_descriptions"


class MedPix(Converter):
    is_case = True

    def reads(self, name: str) -> bool:
        return name == _KEPT

    def parts(self, record: Fields) -> list[Part]:
        """A case is stored with its images' descriptions, so that an export does not need their file."""
        flat = self.flat(record)
        names = [Path(image["path"]).stem for image in super().images(flat, self.mapped(flat))]
        return [("", record | {_KEPT: [self._descriptions[n] for n in names if n in self._descriptions]})]

    def convert(self, part: Fields) -> Fields:
        sample = super().convert(part)
        kinds = [kind for kind, name in (("CT", "TAC"), ("MRI", "MRI")) if part.get(name)]
        about = [_description(part, image["path"]) for image in sample["images"]]
        places = sorted({str(each["Location Category"]) for each in about if each.get("Location Category")})
        found = {"modality": ", ".join(kinds), "anatomy": ", ".join(places)}
        return {key: value for key, value in found.items() if value} | sample

    def images(self, record: Fields, mapped: MappedFields) -> list[Fields]:
        images = super().images(record, mapped)
        for image in images:
            about = _description(record, image["path"]).get("Description")
            for key, name in (("caption", "Caption"), ("view", "Plane")):
                text = str(about.get(name) or "").strip() if isinstance(about, dict) else ""
                if text not in ("", "N/A"):
                    image[key] = text
        return images

    @cached_property
    def _descriptions(self) -> dict[str, Fields]:
        path = self.source.path.with_name(_FILE)
        records = open_source(path).valid_records() if path.is_file() else ()
        return {str(record.get("image")): record for _, record in records}

    def joined(self, parts: Sequence[Fields]) -> Fields:
        return {name: value for name, value in parts[0].items() if name != _KEPT}

    def corrected(self, part: Fields, old: Sample, new: Sample) -> Fields:
        part = super().corrected(part, old, new)
        for index, image in enumerate(old.images):
            about = _description(part, image.path).get("Description")
            if isinstance(about, dict) and (caption := caption_of(new, index)) != caption_of(old, index):
                about["Caption"] = caption
        return part

    def files_beside(self, part: Fields) -> dict[str, list[Fields]]:
        return {_FILE: part[_KEPT]} if part.get(_KEPT) else {}


def _description(part: Fields, path: str) -> Fields:
    return next((each for each in part.get(_KEPT, ()) if str(each.get("image")) == Path(path).stem), {})
