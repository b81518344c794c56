"""A DICOM file or folder. pydicom gives pixels and geometry: SimpleITK misplaces tilted and uneven slices."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pydicom

from medreview.imaging.grid import Array, Grid
from medreview.imaging.image import Image, SeriesChoice, Sources, check_size
from medreview.imaging.readers import dicom_stacks
from medreview.imaging.readers.dicom_files import Frame, numbers, read_datasets
from medreview.imaging.readers.dicom_pet import uptake_of
from medreview.imaging.readers.dicom_pixels import choose_window, padding_of, pixels_of
from medreview.imaging.readers.dicom_volumes import Volume
from medreview.imaging.readers.finishing import finished
from medreview.imaging.windowing import Window

_DIRECTIONS = {
    "L": (1, 0, 0),
    "R": (-1, 0, 0),
    "P": (0, 1, 0),
    "A": (0, -1, 0),
    "H": (0, 0, 1),
    "F": (0, 0, -1),
}
_CENTIMETRES = 3  # Physical Units: PS3.3 C.8.5.5.1.15
_PROJECTIONS = ("CR", "DX", "MG", "XA", "RF", "RG", "IO", "PX")


def read(path: Path, series: str | None = None) -> Image:
    datasets, warnings = read_datasets(path)
    stacks = dicom_stacks.stacks_of(datasets)
    stack = dicom_stacks.choose(stacks, series)
    check_size((*stack.frames[0].size, len(stack.frames)))
    arranged = dicom_stacks.arrange(stack)
    first, split = arranged.slices[0], arranged.split
    depth, times = len(arranged.slices), len(split.volumes)
    stored_size = (
        (*first.size, depth * times) if path.is_file() or times == 1 else (*first.size, depth, times)
    )
    image = Image(
        pixels_of(split.volumes),
        arranged.grid or Grid.unplaced((*first.size, 1)),
        stored_size,
        calibrated=first.spacing is not None,
        oriented=arranged.grid is not None,
        located=arranged.grid is not None and first.spacing is not None,
        modality=str(first.tag("Modality") or "") or None,
        inverted=first.tag("PhotometricInterpretation") == "MONOCHROME1"
        or first.tag("PresentationLUTShape") == "INVERSE",
        uptake=uptake_of(arranged.frames),
        padding=padding_of(arranged.frames),
        frame_names=split.names,
        is_regrouped=split.is_regrouped,
        sources=_sources(split.volumes),
        frame_seconds=_frame_seconds(first),
        slice_thickness=_slice_thickness(first),
        series=stack.key,
        warnings=warnings + arranged.warnings,
    )
    if arranged.grid is None:
        _lay_out_picture(image, first)
    if image.calibrated and not image.is_volume:
        _note_magnification(image, first)
    if image.is_colour:  # A fused picture's colours measure nothing.
        image.uptake = None
    if image.uptake and not image.uptake.suv_factor:
        image.warnings.append("No SUV by body weight is shown, as the header does not plainly give it.")
    choose_window(image, arranged.slices[depth // 2])
    if split.alike and image.voi_pixels is None:
        windows = {time: _own_window(image, time, split.volumes[time]) for time in set(split.alike)}
        image.window, image.frame_windows = windows[0], [windows[time] for time in split.alike]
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


def _own_window(image: Image, time: int, volume: Volume) -> Window:
    """A phase image or an ADC map would be all white in the window of its neighbour."""
    alone = replace(image, pixels=image.pixels[time : time + 1], window=None, warnings=[])
    frames = list(filter(None, volume))
    choose_window(alone, frames[len(frames) // 2])
    if alone.voi_pixels is not None:
        alone.voi_pixels = alone.window = None
    return finished(alone, checks_window=True).window_at(0)


def _sources(volumes: list[Volume]) -> Sources:
    return {
        (str(frame.tag("SOPInstanceUID")), frame.index + 1): (time, k)
        for time, volume in enumerate(volumes)
        for k, frame in enumerate(volume)
        if frame
    }


def _note_magnification(image: Image, frame: Frame) -> None:
    """A PixelSpacing that only repeats the detector's or the film's is not corrected: PS3.3 10.7.1.1."""
    is_projection = image.modality in _PROJECTIONS
    names = ["ImagerPixelSpacing", *(["NominalScannedPixelSpacing"] if is_projection else [])]
    stated = (numbers(frame.tag(name), 2) for name in names)
    uncorrected = [each[::-1] for each in stated if each is not None and (each > 0).all()]
    is_corrected = frame.tag("PixelSpacingCalibrationType") in ("GEOMETRY", "FIDUCIAL")
    if any(np.allclose(each, image.grid.spacing[:2]) for each in uncorrected):
        image.length_caveat = "at detector"
        image.warnings.append("Lengths are at the detector, not corrected for magnification.")
    elif is_projection and not uncorrected and not is_corrected:
        image.length_caveat = "may be magnified"
        image.warnings.append("The header does not say that lengths are corrected for magnification.")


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
    if spacing is None and imager is not None and (imager > 0).all():
        spacing = imager[::-1]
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
