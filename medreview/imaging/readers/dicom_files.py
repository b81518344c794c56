"""Finds DICOM images and reads their headers. Pixels stay on disk until a series is chosen."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import pydicom
from pydicom.datadict import dictionary_VR
from pydicom.dataelem import RawDataElement, convert_raw_data_element
from pydicom.misc import is_dicom
from pydicom.tag import BaseTag, Tag
from pydicom.uid import UID, ImplicitVRLittleEndian

from medreview.imaging.image import ImageError
from medreview.imaging.series_folder import may_be_a_slice

MAX_FILES = 20_000
_CONTEXT_FREE = ("CS", "DS", "IS", "UI", "US")  # Read alike in every character set.
_PIXEL_TAGS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")


def read_datasets(path: Path) -> tuple[list[pydicom.Dataset], list[str]]:
    """A file, or the images anywhere under a folder; and warnings."""
    if path.is_file():
        if (dataset := read_dataset(path)) is None:
            raise ImageError("it is damaged, or is not a DICOM, NIfTI, NRRD, MHA, PNG or JPEG image")
        return [dataset], []
    datasets, damaged = [], 0
    for file in _files(path):
        try:
            dataset = read_dataset(file)
        except Exception:  # One bad file must not hide the other series, or pass unnoticed.
            damaged += 1
            continue
        if dataset is not None and tag_value(dataset, "Modality") != "SEG":
            datasets.append(dataset)
    if not datasets:
        raise ImageError("its DICOM files are damaged" if damaged else "the folder holds no DICOM images")
    return datasets, [f"Damaged files were left out: {damaged}. Slices may be missing."] if damaged else []


def read_dataset(path: Path) -> pydicom.Dataset | None:
    """None for a file that is not meant to be a DICOM image."""
    named_so = path.suffix.lower() in (".dcm", ".dicom", ".ima")
    if not named_so and not is_dicom(path):
        return None
    dataset = pydicom.dcmread(path, force=True, defer_size=4096)
    pixels = next((raw for name in _PIXEL_TAGS if (raw := raw_element(dataset, name)) is not None), None)
    if pixels is None:
        kind = dataset.file_meta.get("MediaStorageSOPClassUID") or dataset.get("SOPClassUID")
        if kind and "Image Storage" not in UID(kind).name:  # A report, a directory, contours.
            return None
        raise ImageError("it is damaged or cut short")
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian  # The default: PS3.5 10.1.
    syntax = tag_value(dataset.file_meta, "TransferSyntaxUID")
    in_place = isinstance(pixels, RawDataElement) and pixels.length != 0xFFFFFFFF and not syntax.is_deflated
    if in_place and pixels.value_tell + pixels.length > path.stat().st_size:
        raise ImageError("the file is cut short")
    return dataset


def raw_element(dataset: pydicom.Dataset, name: str) -> Any:
    return dataset.get_item(_tag(name)[0], keep_deferred=True)


def tag_value(dataset: pydicom.Dataset, name: str) -> Any:
    """As `dataset.get`, but a value that every file of a series repeats is parsed once."""
    tag, context_free = _tag(name)
    element: Any = dataset.get_item(tag, keep_deferred=True)
    if element is None:
        return None
    if context_free and isinstance(element, RawDataElement) and element.value is not None:
        return _parsed(int(tag), element.VR, element.value, element.is_little_endian)
    return dataset[tag].value


def free_text(value: Any, dataset: pydicom.Dataset) -> str:
    """Text that an operator typed, less the patient's name and id, which some put there."""
    text = str(value or "")
    known = [*re.split(r"[\^=,\s]+", str(dataset.get("PatientName", ""))), str(dataset.get("PatientID", ""))]
    for word in sorted((word for word in known if len(word) > 1), key=len, reverse=True):
        # A short one is part of too many innocent words to be removed from inside them.
        pattern = re.escape(word) if len(word) > 4 else rf"(?<![^\W_]){re.escape(word)}(?![^\W_])"
        text = re.sub(pattern, "…", text, flags=re.IGNORECASE)
    return " ".join(text.split())


def _files(folder: Path) -> list[Path]:
    files = []
    for file in folder.rglob("[!.]*"):
        files += [file] if may_be_a_slice(file) else []
        if len(files) > MAX_FILES:
            raise ImageError(f"it holds more than {MAX_FILES:,} files. Name the folder of one series")
    return sorted(files)


@cache
def _tag(name: str) -> tuple[BaseTag, bool]:
    return Tag(name), dictionary_VR(name) in _CONTEXT_FREE


@lru_cache(maxsize=256)
def _parsed(tag: int, vr: str | None, encoded: bytes, little_endian: bool) -> Any:
    raw = RawDataElement(Tag(tag), vr, len(encoded), encoded, 0, vr is None, little_endian)
    return convert_raw_data_element(raw).value
