"""MedThinkVQA's cases, whose images are in numbered slots."""

import re
from typing import ClassVar

from medreview.domain.sample import Sample
from medreview.formats.conversion.converter import Converter, MappedFields
from medreview.formats.files.source import Fields

_SLOT_FIELD = re.compile(r"image_\d+_(id|path|caption|modality|sub_modality)")


class MedThinkVQA(Converter):
    is_case = True
    own_sources: ClassVar = {"images": "the numbered image fields"}

    def reads(self, name: str) -> bool:
        return _SLOT_FIELD.fullmatch(name) is not None

    def convert(self, part: Fields) -> Fields:
        sample = super().convert(part)
        if modalities := {str(image["modality"]) for image in sample["images"] if "modality" in image}:
            sample.setdefault("modality", ", ".join(sorted(modalities)))
        return sample

    def images(self, record: Fields, mapped: MappedFields) -> list[Fields]:
        names = {"path": "path", "caption": "caption", "modality": "modality", "view": "sub_modality"}
        return [
            {key: value for key, name in names.items() if (value := record.get(f"{slot}_{name}"))}
            for slot in _slots(record)
        ]

    def changes(self, record: Fields, mapped: MappedFields, old: Sample, new: Sample) -> Fields:
        changes = super().changes(record, mapped, old, new)
        for index, slot in enumerate(_slots(record)):
            before, after = (caption_of(sample, index) for sample in (old, new))
            if before != after:
                changes[f"{slot}_caption"] = after
        return changes


def _slots(record: Fields) -> list[str]:
    paths = (name for name in record if name.endswith("_path") and _SLOT_FIELD.fullmatch(name))
    return sorted(name.removesuffix("_path") for name in paths if record[name])


def caption_of(sample: Sample, index: int) -> str:
    return "\n".join(step.text for step in sample.trace if (step.stage, step.image) == ("Image", index))
