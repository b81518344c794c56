"""A DICOM file or folder. pydicom gives pixels and geometry: SimpleITK misplaces tilted and uneven slices."""

from pathlib import Path

import numpy as np
import pydicom

from medreview.imaging.grid import Array, Grid
from medreview.imaging.image import Image, SeriesChoice, check_size
from medreview.imaging.readers import dicom_stacks
from medreview.imaging.readers.dicom_files import Frame, numbers, read_datasets
from medreview.imaging.readers.dicom_pixels import choose_window, pixels_of

_DIRECTIONS = {
    "L": (1, 0, 0),
    "R": (-1, 0, 0),
    "P": (0, 1, 0),
    "A": (0, -1, 0),
    "H": (0, 0, 1),
    "F": (0, 0, -1),
}
_CENTIMETRES = 3  # Physical Units: PS3.3 C.8.5.5.1.15


def read(path: Path, series: str | None = None) -> Image:
    datasets, warnings = read_datasets(path)
    stacks = dicom_stacks.stacks_of(datasets)
    stack = dicom_stacks.choose(stacks, series)
    check_size((*stack.frames[0].size, len(stack.frames)))
    arranged = dicom_stacks.arrange(stack)
    first = arranged.volumes[0][0]
    depth, times = len(arranged.volumes[0]), len(arranged.volumes)
    stored_size = (
        (*first.size, depth * times) if path.is_file() or times == 1 else (*first.size, depth, times)
    )
    image = Image(
        pixels_of(arranged.volumes),
        arranged.grid or Grid.unplaced((*first.size, 1)),
        stored_size,
        calibrated=first.spacing is not None,
        oriented=arranged.grid is not None,
        located=arranged.grid is not None and first.spacing is not None,
        modality=str(first.tag("Modality") or "") or None,
        inverted=first.tag("PhotometricInterpretation") == "MONOCHROME1"
        or first.tag("PresentationLUTShape") == "INVERSE",
        frame_seconds=_frame_seconds(first),
        slice_thickness=_slice_thickness(first),
        series=stack.key,
        warnings=warnings + arranged.warnings,
    )
    if arranged.grid is None:
        _lay_out_picture(image, first)
    choose_window(image, arranged.volumes[0][depth // 2])
    if len(stacks) > 1:
        image.series_choices = [SeriesChoice(each.key, each.label) for each in stacks]
        if series is None or sum(each.answers_to(series) for each in stacks) > 1:
            image.warnings.append(f"There are {len(stacks)} series or views here. Shown: {stack.label}.")
    if "MOSAIC" in (first.dataset.get("ImageType") or ()):
        image.located = False
        image.warnings.append("A mosaic of slices, shown as it is stored.")
    if first.dataset.get("BurnedInAnnotation") == "YES":
        image.warnings.append("The header says that identifying text is burnt into the pixels.")
    return image


def _slice_thickness(frame: Frame) -> float | None:
    try:
        thickness = float(frame.get("PixelMeasuresSequence", "SliceThickness"))
    except (TypeError, ValueError):  # It is absent, or no number. The image is no worse for that.
        return None
    return thickness if 0 < thickness < np.inf else None


def _frame_seconds(frame: Frame) -> float | None:
    """A cine states its pace in any of these: PS3.3 C.7.6.5."""
    if milliseconds := frame.tag("FrameTime"):
        return float(milliseconds) / 1000
    if (steps := frame.tag("FrameTimeVector")) and np.size(steps) > 1:
        return float(np.mean(steps[1:])) / 1000 or None
    rate = frame.tag("RecommendedDisplayFrameRate") or frame.tag("CineRate")
    return 1 / float(rate) if rate else None


def _lay_out_picture(image: Image, frame: Frame) -> None:
    """Radiographs and ultrasound have no position, but may give a scale and the directions of their edges."""
    dataset = frame.dataset
    spacing = frame.spacing
    imager = numbers(dataset.get("ImagerPixelSpacing"), 2)
    # A PixelSpacing that only repeats the detector's has not been corrected either: PS3.3 10.7.1.1.
    if imager is not None and (imager > 0).all() and (spacing is None or np.allclose(spacing, imager[::-1])):
        spacing = imager[::-1]
        image.warnings.append("Lengths are at the detector, not corrected for magnification.")
    if spacing is None:
        spacing = _ultrasound_spacing(image, dataset)
    image.calibrated = spacing is not None
    if spacing is None:
        aspect = numbers(dataset.get("PixelAspectRatio"), 2)
        spacing = np.array([1, aspect[0] / aspect[1] if aspect is not None and (aspect > 0).all() else 1])
    letters = [str(direction)[:1] for direction in dataset.get("PatientOrientation") or ()]
    directions = np.array([_DIRECTIONS[letter] for letter in letters if letter in _DIRECTIONS])
    image.oriented = len(directions) == 2 and not directions[0] @ directions[1]
    right, down = directions if image.oriented else np.eye(3)[:2]
    axes = np.c_[right * spacing[0], down * spacing[1], np.cross(right, down)]
    image.grid = Grid.from_first_centre(image.grid.size, (0, 0, 0), axes)


def _ultrasound_spacing(image: Image, dataset: pydicom.Dataset) -> Array | None:
    regions = [
        region
        for region in dataset.get("SequenceOfUltrasoundRegions") or ()
        if region.get("PhysicalUnitsXDirection") == region.get("PhysicalUnitsYDirection") == _CENTIMETRES
    ]
    if not regions:
        return None
    scales = 10 * np.abs([(region.PhysicalDeltaX, region.PhysicalDeltaY) for region in regions])
    edges = ("RegionLocationMinX0", "RegionLocationMinY0", "RegionLocationMaxX1", "RegionLocationMaxY1")
    boxes = np.array([[region.get(edge) for edge in edges] for region in regions])
    if not scales.all() or not np.allclose(scales, scales[0]) or (boxes[:, 2:] > image.grid.size[:2]).any():
        image.warnings.append("Its calibration does not fit the picture, so lengths are in pixels.")
        return None
    left, top = boxes[:, :2].min(axis=0)
    right, bottom = np.minimum(boxes[:, 2:].max(axis=0) + 1, image.grid.size[:2])
    image.calibrated_box = (int(left), int(top), int(right), int(bottom))
    return scales[0]
