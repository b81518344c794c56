"""The names of a DICOM segmentation's segments, and of an RT structure set's regions."""

from pathlib import Path

import pydicom

from medreview.imaging.dicom_start import is_dicom
from medreview.imaging.readers.dicom_files import free_text
from medreview.imaging.segment import Segment, packed_colour

CLOSED = ("CLOSED_PLANAR", "CLOSEDPLANAR_XOR")  # The other kinds of contour are points and lines.


def dicom_segments(path: Path) -> list[Segment]:
    dataset = _header(path)
    if "StructureSetROISequence" in dataset:
        return [segment for segment, _ in regions_of(dataset)]
    return [
        Segment(int(each.SegmentNumber), free_text(each.get("SegmentLabel"), dataset))
        for each in dataset.get("SegmentSequence", ())
        if each.SegmentNumber
    ]


def read_structure_set(path: Path) -> pydicom.Dataset | None:
    """None for any other file, or a folder."""
    dataset = _header(path)
    return dataset if "StructureSetROISequence" in dataset else None


def regions_of(dataset: pydicom.Dataset) -> list[tuple[Segment, list[pydicom.Dataset]]]:
    """Each with its closed contours. One that is only a point or a line, such as an isocentre, is no mask."""
    drawn = {int(each.ReferencedROINumber): each for each in dataset.ROIContourSequence}
    regions = []
    for region in dataset.StructureSetROISequence:
        number = int(region.ROINumber)
        drawing = drawn.get(number, pydicom.Dataset())
        contours = drawing.get("ContourSequence") or []
        closed = [each for each in contours if each.get("ContourGeometricType") in CLOSED]
        colour = packed_colour(str(drawing.get("ROIDisplayColor")).strip("[]").split(","), full=255)
        if closed or not contours:
            regions.append((Segment(number, free_text(region.get("ROIName"), dataset), colour), closed))
    return regions


def contour_numbers(contour: pydicom.Dataset) -> list[float]:
    """From the bytes: pydicom takes far longer over so many, and leaves those over 64 kB undecoded."""
    value = contour.get_item(0x30060050).value
    if isinstance(value, bytes):
        value = value.strip(b"\0 ").split(b"\\")
    return [float(number) for number in value or ()]


def _header(path: Path) -> pydicom.Dataset:
    if not path.is_file() or not (path.suffix.lower() == ".dcm" or is_dicom(path)):
        return pydicom.Dataset()
    return pydicom.dcmread(path, force=True, stop_before_pixels=True)
