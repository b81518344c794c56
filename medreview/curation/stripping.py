"""Copies an image without the header fields that could name a patient. Pixels and geometry stay."""

import gzip
import re
import shutil
from pathlib import Path
from typing import Any

from medreview.imaging.image import ImageError
from medreview.imaging.readers import reader_name
from medreview.imaging.series_folder import may_be_a_slice

_ENDINGS = {"nifti": ".nii.gz", "itk": ".nrrd", "picture": ".png", "dicom": ".dcm"}
_DATA_ELSEWHERE = re.compile(rb"(?im)^[ \t]*(?:element)?data ?file[ \t]*[=:][ \t]*(?:LIST|[^\n]*[/\\])")
_UID = re.compile(r"\d+(\.\d+){3,}")
# Names, dates, free text and opaque bytes go, whatever their tag, unless the viewer needs them.
_TELLING_VRS = {"PN", "DA", "DT", "AS", "AE", "LO", "SH", "LT", "ST", "UT", "UC", "UR", "UN", "OB"}
_NEEDED = {"PixelData", "RescaleType", "SeriesDescription", "SegmentLabel", "StackID"}
_PATIENT_GROUP, _OVERLAY_GROUPS = 0x0010, range(0x6000, 0x6100)


def ending_of_copy(source: Path) -> str:
    if source.suffix.lower() in (".tif", ".tiff"):  # PNG cannot hold every depth that they can.
        return ".tif"
    return "" if source.is_dir() else _ENDINGS[reader_name(source)]


def strip(source: Path, target: Path, salt: str) -> None:
    if (kind := reader_name(source)) == "dicom":
        _dicom(source, target, salt)
    else:
        {"nifti": _nifti, "itk": _itk, "picture": _picture}[kind](source, target)


def stripped_uid(text: str, salt: str) -> str:
    """The same UID always gives the same new one, so that series and segmentations still hold together."""
    from pydicom.uid import generate_uid

    is_private = _UID.fullmatch(text) and not text.startswith("1.2.840.10008.")
    return str(generate_uid(entropy_srcs=[salt, text])) if is_private else text


def _dicom(source: Path, target: Path, salt: str) -> None:
    import pydicom
    from pydicom.dataset import FileMetaDataset

    def clean(dataset: Any, element: Any) -> None:
        is_telling = element.VR in _TELLING_VRS and element.keyword not in _NEEDED
        if is_telling or element.tag.group == _PATIENT_GROUP or element.tag.group in _OVERLAY_GROUPS:
            del dataset[element.tag]
        elif element.VR == "UI" and element.VM:
            uids = element.value if element.VM > 1 else [element.value]
            element.value = [stripped_uid(uid, salt) for uid in uids]

    files = sorted(filter(may_be_a_slice, source.rglob("*"))) if source.is_dir() else [source]
    for number, file in enumerate(files):
        dataset = pydicom.dcmread(file, force=True)
        if "Rows" not in dataset:  # A report or an index, which is all text.
            continue
        dataset.remove_private_tags()
        dataset.walk(clean)
        syntax = dataset.file_meta.get("TransferSyntaxUID", pydicom.uid.ImplicitVRLittleEndian)
        dataset.preamble, dataset.file_meta = bytes(128), FileMetaDataset()
        dataset.file_meta.TransferSyntaxUID = syntax
        copy = target / f"{number:05}.dcm" if source.is_dir() else target
        copy.parent.mkdir(exist_ok=True)
        dataset.save_as(copy)
    if not target.exists():
        raise ImageError("it holds no image")


def _nifti(source: Path, target: Path) -> None:
    import nibabel

    header = nibabel.load(source).header
    with source.open("rb") as file:
        is_packed = file.read(2) == b"\x1f\x8b"
    with gzip.open(source) if is_packed else source.open("rb") as old, gzip.open(target, "wb", 1) as new:
        # Read again, since loading resets the scaling and the offset.
        header = type(header)(old.read(header.sizeof_hdr), check=False)
        for name in {"descrip", "aux_file", "db_name", "intent_name", "data_type"}.intersection(
            header.keys()
        ):
            header[name] = b""
        old.seek(max(int(header["vox_offset"]), header.single_vox_offset))
        header["vox_offset"] = header.single_vox_offset  # With no extensions.
        new.write(header.binaryblock.ljust(header.single_vox_offset, b"\0"))
        shutil.copyfileobj(old, new)


def _itk(source: Path, target: Path) -> None:
    import SimpleITK

    with source.open("rb") as file:  # A stranger's header may name any file of this machine as its pixels.
        if _DATA_ELSEWHERE.search(file.read(1024**2)):
            raise ImageError("its header takes its pixels from a file outside its folder, or from a list")
    image = SimpleITK.ReadImage(str(source))
    for key in image.GetMetaDataKeys():
        if not re.fullmatch(r"Segment\d+_(Name|LabelValue|Layer)", key):
            image.EraseMetaData(key)
    SimpleITK.WriteImage(image, str(target), useCompression=True)


def _picture(source: Path, target: Path) -> None:
    import PIL.Image
    import PIL.ImageOps

    with source.open("rb") as file, PIL.Image.open(file) as opened:
        upright = PIL.ImageOps.exif_transpose(opened)
        upright = upright.convert("RGB") if upright.mode in ("CMYK", "YCbCr") else upright.copy()
    upright.info = {key: value for key, value in upright.info.items() if key == "transparency"}
    upright.save(target)
