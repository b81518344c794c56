"""DeepTumorVQA's masks: one file for each structure, in a folder beside the CT."""

from pathlib import Path

from medreview.formats.conversion.converter import Converter, MappedFields, Part
from medreview.formats.conversion.mapping import NESTED
from medreview.formats.files.source import Fields

_CT = "ct.nii.gz"
_ONE_FILE = ("[!.]*.seg.nrrd", "segmentations/[!.]*.seg.nrrd", "[!.]*.nii*", "R[ST]*.dcm", "r[st]*.dcm")
_LONGEST_ID = 64


class DeepTumorVQA(Converter):
    """Half a million records name their scan by a plain id, so that case takes the shortest way."""

    def parts(self, record: Fields) -> list[Part]:
        if self._plain_id(record) and NESTED not in self.mapping:
            return [("", record)]
        return super().parts(record)

    def _plain_id(self, record: Fields) -> str:
        scan = record.get(self.mapping.get("images", ""))
        return scan if isinstance(scan, str) and len(scan) <= _LONGEST_ID and scan.isidentifier() else ""

    def images(self, record: Fields, mapped: MappedFields) -> list[Fields]:
        scan = self._plain_id(record)
        if scan:
            return [{"path": f"{scan}/{_CT}"}]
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
    if not names:
        return _named_in_one_file(path.removesuffix(_CT), file.parent)
    return {"masks": {name.removesuffix(".nii.gz"): f"{folder}/{name}" for name in names}}


def _named_in_one_file(prefix: str, folder: Path) -> Fields:
    """A Slicer segmentation, TotalSegmentator's label map or an RT structure set, where there is just one."""
    from medreview.imaging.readers.segments import named_segments

    files = (file for pattern in _ONE_FILE for file in folder.glob(pattern) if file.name != _CT)
    found = {file: segments for file in files if (segments := named_segments(file))}
    if len(found) != 1:
        return {}
    file, segments = found.popitem()
    path = prefix + file.relative_to(folder).as_posix()
    masks: Fields = {}
    for each in segments:
        name = f"{each.name} {each.label}" if each.name in masks else each.name
        masks[name] = {"path": path, "label": each.label}
    return {"masks": masks}
