"""The DICOM files of the one series that a sample shows, each built anew from the listed attributes."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom import uid
from pydicom.datadict import dictionary_VR
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.encaps import encapsulate, generate_frames
from pydicom.pixels.utils import get_expected_length
from pydicom.valuerep import format_number_as_ds

from medreview.domain.pictures import Area
from medreview.imaging.image import ImageError
from medreview.imaging.outgoing import jpeg, jpeg_2000
from medreview.imaging.outgoing.dicom_attributes import EMPTIED, KEPT, NEW_UIDS, STANDARD_UIDS, TERMS
from medreview.imaging.outgoing.dicom_blackout import black_out_pixels
from medreview.imaging.outgoing.dicom_restating import Restating
from medreview.imaging.outgoing.segment_names import kept_name
from medreview.imaging.readers.dicom_files import PIXEL_TAGS, free_text, read_datasets
from medreview.imaging.readers.dicom_segments import contour_numbers, read_structure_set
from medreview.imaging.readers.dicom_stacks import choose, stacks_of

_NUMBER_VRS = {"US", "SS", "UL", "SL", "FL", "FD", "DS", "IS"}
_NUMBER = re.compile(r"[-+.\deE ]*")


def write(
    source: Path, stem: Path, salt: str, series: str | None, black: Sequence[Area]
) -> tuple[Path, str | None, int]:
    """Returns the copy, the series' name in it, if it needs one, and how many others were left behind."""
    target = stem if source.is_dir() else stem.with_suffix(".dcm")
    if structure_set := read_structure_set(source):
        # With explicit VRs, a contour could not be over 64 kB.
        header_copy(structure_set, uid.ImplicitVRLittleEndian, salt).save_as(target)
        return target, None, 0
    datasets, _ = read_datasets(source)
    stacks = stacks_of(datasets)
    stack = choose(stacks, series)
    shown, restating = stack.frames, Restating(stack)
    in_stack = {id(frame.dataset) for frame in shown}
    datasets = [each for each in datasets if id(each) in in_stack]
    for number, dataset in enumerate(datasets):
        file = target / f"{number:05}.dcm" if source.is_dir() else target
        file.parent.mkdir(exist_ok=True)
        # Read again, so that the pixels of one file at a time are in memory.
        whole = pydicom.dcmread(str(dataset.filename), force=True)
        copy = _copy_of(whole, dataset.file_meta.TransferSyntaxUID, salt, black)
        restating.add_to(copy, dataset)
        copy.save_as(file)
    copied = stacks_of(datasets)
    if len(copied) == 1:
        return target, None, len(stacks) - 1
    # One file holds several views, and they cannot be parted.
    first = (id(shown[0].dataset), shown[0].index)
    key = next(each.key for each in copied if (id(each.frames[0].dataset), each.frames[0].index) == first)
    series_uid, _, view = key.rpartition("#")
    return target, f"{_new_uid(series_uid, salt)}#{view}", len(stacks) - len(copied)


def _copy_of(source: Dataset, syntax: uid.UID, salt: str, black: Sequence[Area]) -> Dataset:
    copy = header_copy(source, syntax, salt)
    _add_pixels(copy, source, syntax)
    if black:
        black_out_pixels(copy, black)
    return copy


def header_copy(source: Dataset, syntax: uid.UID, salt: str) -> Dataset:
    copy = _listed(source, source, salt)
    copy.SpecificCharacterSet = "ISO_IR 192"
    for keyword in EMPTIED:
        setattr(copy, keyword, "")
    copy.preamble, copy.file_meta = bytes(128), FileMetaDataset()
    copy.file_meta.FileMetaInformationGroupLength = 0  # Counted as it is written.
    copy.file_meta.FileMetaInformationVersion = b"\0\1"
    copy.file_meta.MediaStorageSOPClassUID = copy.get("SOPClassUID", "")
    copy.file_meta.MediaStorageSOPInstanceUID = copy.get("SOPInstanceUID", "")
    copy.file_meta.TransferSyntaxUID = syntax
    copy.file_meta.ImplementationClassUID = uid.PYDICOM_IMPLEMENTATION_UID
    return copy


def _listed(item: Dataset, file: Dataset, salt: str) -> Dataset:
    copy = Dataset()
    for keyword in item.dir():
        if keyword in KEPT and item[keyword].VR == "SQ":
            setattr(copy, keyword, [_listed(each, file, salt) for each in item[keyword].value])
        elif keyword in KEPT and _holds_numbers(item[keyword]):
            copy.add(item[keyword])
        elif keyword in TERMS:
            terms = [term if term in TERMS[keyword] else "" for term in _texts(item[keyword])]
            setattr(copy, keyword, terms)
        elif keyword in NEW_UIDS:
            setattr(copy, keyword, _new_uid(str(item[keyword].value or ""), salt))
        elif keyword in STANDARD_UIDS and uid.UID(str(item[keyword].value)).keyword:
            setattr(copy, keyword, str(item[keyword].value))
        elif keyword == "PatientOrientation":  # The main direction of each edge, which is what is shown.
            copy.PatientOrientation = [text[:1] for text in _texts(item[keyword])]
        elif keyword == "SegmentLabel":  # As the lead sees it. The copy has no name by which to hide one.
            copy.SegmentLabel = free_text(item.SegmentLabel, file)
        elif keyword == "ROIName":
            copy.ROIName = kept_name(free_text(item.ROIName, file))
        elif keyword == "ContourData":
            copy.ContourData = [format_number_as_ds(number) for number in contour_numbers(item)]
    return copy


def _texts(element: Any) -> list[str]:
    if element.is_empty:
        return []
    values = element.value if element.VM > 1 else [element.value]
    return ["" if value is None else str(value) for value in values]


def _holds_numbers(element: Any) -> bool:
    """A file may put text under any tag."""
    if element.VR in _NUMBER_VRS and "SQ" not in dictionary_VR(element.tag):
        return all(map(_NUMBER.fullmatch, _texts(element)))
    return element.VR in dictionary_VR(element.tag)


def _new_uid(old: str, salt: str) -> str:
    return str(uid.generate_uid(entropy_srcs=[salt, old])) if old else ""


def _add_pixels(copy: Dataset, source: Dataset, syntax: uid.UID) -> None:
    if syntax.is_encapsulated:
        count = int(source.get("NumberOfFrames") or 1)
        frames = islice(generate_frames(source.PixelData, number_of_frames=count), count)
        copy.add_new("PixelData", "OB", encapsulate([_bare_frame(frame, syntax) for frame in frames]))
        copy["PixelData"].is_undefined_length = True
        return
    name = next(name for name in PIXEL_TAGS if name in source)
    length = get_expected_length(source)
    data = source[name].value[: length + length % 2]  # An even number of bytes. What follows is no pixel.
    if source.BitsAllocated == 16 and source.BitsStored < 16:  # Old files keep overlays in the spare bits.
        order, kind = "<" if syntax.is_little_endian else ">", "i" if source.PixelRepresentation else "u"
        values, spare = np.frombuffer(data, f"{order}{kind}2"), 16 - source.BitsStored
        data = ((values << spare) >> spare).astype(values.dtype).tobytes()
    copy.add_new(name, source[name].VR, data)


def _bare_frame(frame: bytes, syntax: uid.UID) -> bytes:
    if syntax in (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes):
        return jpeg.listed_segments(frame)
    if syntax in uid.JPEG2000TransferSyntaxes:
        return jpeg_2000.listed_segments(frame)
    if syntax == uid.RLELossless:  # It has no place for anything but pixels.
        return frame
    raise ImageError("its pixels are encoded in a way that is not supported")
