"""DeepTumorVQA's masks: one file for each structure, in a folder beside the CT."""

from pathlib import Path

from medreview.formats.conversion.converter import Converter, MappedFields
from medreview.formats.files.source import Fields

_CT = "ct.nii.gz"


class DeepTumorVQA(Converter):
    def images(self, record: Fields, mapped: MappedFields) -> list[Fields]:
        if not (images := super().images(record, mapped)):
            raise ValueError("image_id is missing")
        return images

    def beside(self, path: str, file: Path) -> Fields:
        return masks_beside_ct(path, file)


def masks_beside_ct(path: str, file: Path) -> Fields:
    if not path.endswith(_CT):
        return {}
    folder = f"{path.removesuffix(_CT)}segmentations"
    names = sorted(mask.name for mask in file.with_name("segmentations").glob("[!.]*.nii.gz"))
    return {"masks": {name.removesuffix(".nii.gz"): f"{folder}/{name}" for name in names}}
