"""DICOM Segmentation (PS3.3 A.51). Segments may overlap.

A frame is placed by its own position, or else on the frame of the image that it names.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from medreview.imaging.grid import Grid
from medreview.imaging.image import ImageError, Sources
from medreview.imaging.readers.dicom_files import Frame, frames_of, free_text, number, read_dataset
from medreview.imaging.structure import Structure, joined, placed

_MOST_FRAMES_NAMED = 8


def read_segments(path: Path, target: Grid, sources: Sources) -> tuple[list[Structure], list[str]] | None:
    """With warnings. None for any other kind of DICOM."""
    dataset = read_dataset(path) if path.is_file() else None
    if dataset is None or "SegmentSequence" not in dataset:
        return None
    frames = frames_of(dataset)
    planes = dataset.pixel_array.reshape(len(frames), 1, dataset.Rows, dataset.Columns)
    warnings: list[str] = []
    named = _named_places(frames, sources, warnings)
    is_positioned = all(frame.position is not None for frame in frames)
    grids = _frame_grids(frames, target, None if is_positioned else named)
    owners = [frame.get("SegmentIdentificationSequence", "ReferencedSegmentNumber") for frame in frames]
    is_label_map = dataset.get("SegmentationType") == "LABELMAP"
    threshold = int(dataset.get("MaximumFractionalValue") or 1) / 2
    structures = []
    for segment in dataset.SegmentSequence:
        label, name = int(segment.SegmentNumber), free_text(segment.get("SegmentLabel"), dataset)
        if label == 0:  # A label map's background.
            continue
        parts: dict[int | None, list[Structure | None]] = defaultdict(list)  # By the image's frame.
        for owner, plane, grid, place in zip(owners, planes, grids, named, strict=True):
            if is_label_map or owner == label:
                inside = plane == label if is_label_map else plane > threshold
                if part := Structure.cropped(name, label, inside, np.zeros(3, int)):
                    parts[place[0] if place else None].append(placed(part, grid, target) if grid else None)
        every = [part for each in parts.values() for part in each]
        if None in every:
            warnings.append(f"{every.count(None)} slices of {name} lie outside the image.")
        whole = joined(every)
        # An outline from one echo or phase of a scan holds for the others, unless they have their own.
        places = {
            place for owner, place in zip(owners, named, strict=True) if place and owner in (label, None)
        }
        is_timed = not is_positioned or len({k for _, k in places}) < len(places)
        if whole and is_timed and any(time for time, _ in sources.values()):
            whole = _timed(whole, parts, warnings)
        if whole:
            structures.append(whole)
    return structures, [f"Mask {path.name}: {warning}" for warning in warnings]


def _timed(
    whole: Structure, parts: dict[int | None, list[Structure | None]], warnings: list[str]
) -> Structure:
    joins = ((time, joined(parts[time])) for time in sorted(time for time in parts if time is not None))
    by_frame = tuple((time, part) for time, part in joins if part)
    if not by_frame or any(parts.get(None, ())):
        warnings.append(f"it does not say which frames {whole.name} is on, so it shows on all.")
        return whole
    counts = [str(time + 1) for time, _ in by_frame]
    if len(counts) == 1:
        warnings.append(f"{whole.name} is on frame {counts[0]} only.")
    else:
        listed = ", ".join(counts) if len(counts) <= _MOST_FRAMES_NAMED else f"{counts[0]} to {counts[-1]}"
        warnings.append(
            f"{whole.name} is on frames {listed}. The panel measures their outlines laid together."
        )
    return replace(whole, by_frame=by_frame)


def _named_places(frames: list[Frame], sources: Sources, warnings: list[str]) -> list[tuple[int, int] | None]:
    """The image's frame and slice that each was drawn on, where it names just one: PS3.3 C.7.6.16.2.6."""
    references: list[tuple[str, int] | None] = []
    for frame in frames:
        items = frame.get("DerivationImageSequence", "SourceImageSequence") or []
        count = number(items[0].get("ReferencedFrameNumber", 1)) if len(items) == 1 else None
        references.append((str(items[0].get("ReferencedSOPInstanceUID")), int(count)) if count else None)
    files, named_files = ({each[0] for each in listed if each} for listed in (sources, references))
    # Anonymising gives a file another UID.
    if (
        frames[0].position is None
        and len(files) == len(named_files) == 1 < len(sources)
        and files != named_files
    ):
        warnings.append("it names another file than this image, and was placed by its frame numbers alone.")
        references = [(min(files), each[1]) if each else None for each in references]
    return [sources.get(each) if each else None for each in references]


def _frame_grids(
    frames: list[Frame], target: Grid, named: list[tuple[int, int] | None] | None
) -> Sequence[Grid | None]:
    first = frames[0]
    if first.position is None and target.size == (*first.size, 1) and not any(named or ()):  # A radiograph.
        return [target] * len(frames)
    if named and any(named) and target.size[:2] == first.size:
        return [_slice_grid(target, place[1]) if place else None for place in named]
    if first.orientation is None or first.spacing is None or any(frame.position is None for frame in frames):
        raise ImageError("its frames have no position in the patient, and name no slices of this image")
    normal = np.cross(*first.orientation)
    depths = np.unique(np.round(np.array([frame.position for frame in frames]) @ normal, 2))
    stated = (first.get("PixelMeasuresSequence", name) for name in ("SpacingBetweenSlices", "SliceThickness"))
    # Empty frames may be left out, so the smallest gap only bounds the thickness from above.
    thickness = min([*np.diff(depths), *(abs(float(value)) for value in stated if value)], default=1.0)
    axes = np.c_[first.orientation.T * first.spacing, normal * thickness]
    return [Grid.from_first_centre((*first.size, 1), np.asarray(frame.position), axes) for frame in frames]


def _slice_grid(target: Grid, k: int) -> Grid:
    """Thin, so that among uneven slices it holds the centre of no other."""
    axes = target.axes * (1, 1, 0.01)
    return Grid.from_first_centre((*target.size[:2], 1), target.to_lps(np.array([0, 0, k]) + 0.5), axes)
