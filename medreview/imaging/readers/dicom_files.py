"""Finds DICOM images and reads their headers and frames. Pixels stay on disk until a series is chosen."""

import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom.datadict import dictionary_VR
from pydicom.dataelem import RawDataElement, convert_raw_data_element
from pydicom.errors import BytesLengthException
from pydicom.tag import BaseTag, Tag
from pydicom.uid import UID, ExplicitVRBigEndian, ExplicitVRLittleEndian, ImplicitVRLittleEndian

from medreview.imaging.dicom_start import is_dicom
from medreview.imaging.grid import Array
from medreview.imaging.image import ImageError, check_size
from medreview.imaging.series_folder import may_be_a_slice

MAX_FILES = 20_000
_CONTEXT_FREE = ("CS", "DS", "IS", "UI", "US")  # Read alike in every character set.
PIXEL_TAGS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
MAX_FRAMES = 100_000
_ENDINGS = (".dcm", ".dicom", ".ima")
# By whether a file with no meta information was found to be implicit, and little-endian.
_EXPLICIT_SYNTAXES: dict[Any, UID] = {
    (False, True): ExplicitVRLittleEndian,
    (False, False): ExplicitVRBigEndian,
}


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
    if path.suffix.lower() not in _ENDINGS and not is_dicom(path):
        return None
    dataset = pydicom.dcmread(path, force=True, defer_size=4096)
    pixels = next((raw for name in PIXEL_TAGS if (raw := raw_element(dataset, name)) is not None), None)
    if pixels is None:
        kind = dataset.file_meta.get("MediaStorageSOPClassUID") or dataset.get("SOPClassUID")
        if kind and "Image Storage" not in UID(kind).name:  # A report, a directory, contours.
            return None
        raise ImageError("it is damaged or cut short")
    if "TransferSyntaxUID" not in dataset.file_meta:
        found = _EXPLICIT_SYNTAXES.get(dataset.original_encoding)
        dataset.file_meta.TransferSyntaxUID = found or ImplicitVRLittleEndian  # The default: PS3.5 10.1.
    syntax = tag_value(dataset.file_meta, "TransferSyntaxUID")
    in_place = isinstance(pixels, RawDataElement) and pixels.length != 0xFFFFFFFF and not syntax.is_deflated
    if in_place and pixels.value_tell + pixels.length > path.stat().st_size:
        raise ImageError("the file is cut short")
    return dataset


def is_marked(dataset: pydicom.Dataset) -> bool:
    """As DICOM, by its preamble or its name."""
    return dataset.preamble is not None or Path(str(dataset.filename)).suffix.lower() in _ENDINGS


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
        if may_be_a_slice(file):
            files.append(file)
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


@dataclass(eq=False)
class Frame:
    """Alike whether it is a file of its own or part of a multi-frame file."""

    dataset: pydicom.Dataset
    index: int

    def tag(self, name: str) -> Any:
        return tag_value(self.dataset, name)

    def get(self, group: str, name: str) -> Any:
        """From this frame's functional groups, else the shared ones, else the file (PS3.3 C.7.6.16)."""
        for groups in self._functional_groups:
            if (items := tag_value(groups, group)) and (value := tag_value(items[0], name)) is not None:
                return value
        return self.tag(name)

    def items(self, name: str) -> Any:
        """Of a sequence that is itself a functional group, or lies in the file."""
        found = (tag_value(groups, name) for groups in (*self._functional_groups, self.dataset))
        return next(filter(None, found), ())

    def private(self, group: int, creator: str, element: int, kind: str) -> list[float]:
        """A maker's own numbers. Where the file gives no VR, they are read as `kind`: text, or a dtype."""
        try:
            value = self.dataset.private_block(group, creator)[element].value
            if isinstance(value, bytes):
                value = value.strip(b"\0 ").split(b"\\") if kind == "text" else np.frombuffer(value, kind)
            found = np.array(value, float, ndmin=1)
        except (KeyError, TypeError, ValueError, BytesLengthException):
            return []
        return list(found.tolist()) if np.isfinite(found).all() else []

    @cached_property
    def position(self) -> Array | None:
        return numbers(self.get("PlanePositionSequence", "ImagePositionPatient"), 3)

    @cached_property
    def orientation(self) -> Array | None:
        """Its two rows are the directions of increasing i and j."""
        cosines = numbers(self.get("PlaneOrientationSequence", "ImageOrientationPatient"), 6)
        if cosines is None or abs(cosines @ cosines - 2) > 0.1 or abs(cosines[:3] @ cosines[3:]) > 0.1:
            return None
        return cosines.reshape(2, 3)

    @cached_property
    def spacing(self) -> Array | None:
        """Along i, then j. DICOM gives the distance between rows first."""
        spacing = numbers(self.get("PixelMeasuresSequence", "PixelSpacing"), 2)
        return spacing[::-1] if spacing is not None and (spacing > 0).all() else None

    @cached_property
    def size(self) -> tuple[int, int]:
        return int(self.tag("Columns")), int(self.tag("Rows"))

    @cached_property
    def _functional_groups(self) -> list[pydicom.Dataset]:
        own = self.tag("PerFrameFunctionalGroupsSequence")
        return [*([own[self.index]] if own else []), *(self.tag("SharedFunctionalGroupsSequence") or [])]


def numbers(value: Any, count: int) -> Array | None:
    if value is None or value == "":
        return None
    try:
        array = np.array(list(value) if hasattr(value, "__len__") else [value], float)
    except ValueError:  # Such as an empty part, or a decimal comma.
        return None
    return array if array.shape == (count,) and np.isfinite(array).all() else None


def number(value: Any) -> float | None:
    found = None if isinstance(value, str | bytes) else numbers(value, 1)
    return None if found is None else float(found[0])


def frames_of(dataset: pydicom.Dataset) -> list[Frame]:
    count = int(tag_value(dataset, "NumberOfFrames") or 1)
    check_size((*Frame(dataset, 0).size, count))
    if count > MAX_FRAMES:
        raise ImageError(f"its header claims {count:,} frames, over the limit of {MAX_FRAMES:,}")
    return [Frame(dataset, index) for index in range(count)]
