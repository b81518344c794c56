"""DICOM Segmentation (PS3.3 A.51). Each frame is placed by its own position; segments may overlap."""

from pathlib import Path

import numpy as np

from medreview.imaging.grid import Grid
from medreview.imaging.image import ImageError
from medreview.imaging.readers.dicom_files import Frame, frames_of, free_text, read_dataset
from medreview.imaging.structure import Structure, joined, placed


def read_segments(path: Path, target: Grid) -> tuple[list[Structure], list[str]] | None:
    """With warnings. None for any other kind of DICOM."""
    dataset = read_dataset(path) if path.is_file() else None
    if dataset is None or "SegmentSequence" not in dataset:
        return None
    frames = frames_of(dataset)
    planes = dataset.pixel_array.reshape(len(frames), 1, dataset.Rows, dataset.Columns)
    grids = _frame_grids(frames, target)
    owners = [frame.get("SegmentIdentificationSequence", "ReferencedSegmentNumber") for frame in frames]
    is_label_map = dataset.get("SegmentationType") == "LABELMAP"
    threshold = int(dataset.get("MaximumFractionalValue") or 1) / 2
    structures, warnings = [], []
    for segment in dataset.SegmentSequence:
        number, name = int(segment.SegmentNumber), free_text(segment.get("SegmentLabel"), dataset)
        if number == 0:  # A label map's background.
            continue
        parts = []
        for owner, plane, grid in zip(owners, planes, grids, strict=True):
            if is_label_map or owner == number:
                inside = plane == number if is_label_map else plane > threshold
                if part := Structure.cropped(name, number, inside, np.zeros(3, int)):
                    parts.append(placed(part, grid, target))
        if None in parts:
            warnings.append(f"Mask {path.name}: {parts.count(None)} slices of {name} lie outside the image.")
        if whole := joined(parts):
            structures.append(whole)
    return structures, warnings


def _frame_grids(frames: list[Frame], target: Grid) -> list[Grid]:
    first = frames[0]
    if first.position is None and target.size == (*first.size, 1):  # Drawn on a radiograph.
        return [target] * len(frames)
    if first.orientation is None or first.spacing is None or any(frame.position is None for frame in frames):
        raise ImageError("its frames have no position in the patient")
    normal = np.cross(*first.orientation)
    depths = np.unique(np.round(np.array([frame.position for frame in frames]) @ normal, 2))
    stated = (first.get("PixelMeasuresSequence", name) for name in ("SpacingBetweenSlices", "SliceThickness"))
    # Empty frames may be left out, so the smallest gap only bounds the thickness from above.
    thickness = min([*np.diff(depths), *(abs(float(value)) for value in stated if value)], default=1.0)
    axes = np.c_[first.orientation.T * first.spacing, normal * thickness]
    return [Grid.from_first_centre((*first.size, 1), np.asarray(frame.position), axes) for frame in frames]
