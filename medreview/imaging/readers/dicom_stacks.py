"""Sorts DICOM frames into stacks, and finds each stack's geometry from the frames' own positions."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pydicom

from medreview.imaging.grid import Array, Grid
from medreview.imaging.image import ImageError
from medreview.imaging.readers.dicom_files import Frame, frames_of, free_text, is_marked
from medreview.imaging.readers.dicom_volumes import Split, split_volumes

_SAME_MM = 0.01
# What tells apart images that have no position, such as a frontal and a lateral radiograph.
_VIEW_TAGS = (
    "PatientOrientation",
    "ViewPosition",
    "ImageLaterality",
    "ImagerPixelSpacing",
    "SequenceOfUltrasoundRegions",
)


@dataclass
class Stack:
    """The frames of one series that share a size and an orientation."""

    key: str
    frames: list[Frame]
    view: str = ""  # Which of its series' stacks it is, if there are several.

    @property
    def label(self) -> str:
        first, count = self.frames[0], len(self.frames)
        number, description = first.tag("SeriesNumber"), first.tag("SeriesDescription")
        words = ("Series", "" if number is None else str(number), free_text(description, first.dataset))
        return f"{' '.join(filter(None, words))}{self.view} ({count} {'images' if count > 1 else 'image'})"

    @property
    def is_localizer(self) -> bool:
        return "LOCALIZER" in (self.frames[0].tag("ImageType") or ())

    def answers_to(self, name: str) -> bool:
        tags = ("SeriesInstanceUID", "SeriesNumber", "SeriesDescription")
        return name == self.key or any(str(self.frames[0].dataset.get(tag)) == name for tag in tags)


@dataclass
class SortedFrames:
    split: Split
    grid: Grid | None  # None where the frames have no place in the patient.
    warnings: list[str]
    slices: list[Frame]  # One at each position: the first volume's, where it has one.

    @property
    def frames(self) -> list[Frame]:
        return [frame for volume in self.split.volumes for frame in volume if frame]


def stacks_of(datasets: list[pydicom.Dataset]) -> list[Stack]:
    by_series: dict[str, list[Stack]] = {}
    for frame in chain.from_iterable(map(frames_of, datasets)):
        series = str(frame.tag("SeriesInstanceUID") or "")
        stacks = by_series.setdefault(series, [])
        stack = next((stack for stack in stacks if _alike(stack.frames[0], frame)), None)
        if stack is None:
            stacks.append(Stack(series, [frame]))
        else:
            stack.frames.append(frame)
    for stacks in by_series.values():
        for number, stack in enumerate(stacks if len(stacks) > 1 else [], start=1):
            stack.key += f"#{number}"  # The bare UID goes on meaning the whole series.
            stack.view = f", view {number} of {len(stacks)}"
    return [stack for stacks in by_series.values() for stack in stacks]


def arrange(stack: Stack) -> SortedFrames:
    frames, warnings = _without_copies(stack.frames)
    frames.sort(key=lambda frame: (int(frame.tag("InstanceNumber") or 0), frame.index))
    first = frames[0]
    if first.orientation is None or any(frame.position is None for frame in frames):
        return SortedFrames(Split([[frame] for frame in frames]), None, warnings, [first])
    normal = np.cross(*first.orientation)
    normal /= np.linalg.norm(normal)
    places = _by_position(frames, normal)
    split = split_volumes(places)
    warnings += split.warnings
    slices = [next(filter(None, place)) for place in zip(*split.volumes, strict=True)]
    positions = np.array([frame.position for frame in slices])
    in_plane = first.orientation.T * (first.spacing if first.spacing is not None else 1)
    step, stops = _steps(positions, normal, warnings)
    grid = Grid.from_first_centre((*first.size, len(places)), positions[0], np.c_[in_plane, step], stops)
    centres = np.c_[np.full((len(places), 2), 0.5), np.arange(len(places)) + 0.5]
    astray = np.linalg.norm(grid.to_lps(centres) - positions, axis=1).max()
    if astray > grid.spacing[:2].min() / 2:
        warnings.append(f"The slices do not lie in a straight row. Some are shown up to {astray:.1f} mm off.")
    return SortedFrames(split, grid, warnings, slices)


def choose(stacks: list[Stack], name: str | None) -> Stack:
    """The one that the sample names, else the largest that is not a localizer."""
    fitting = [stack for stack in stacks if name is None or stack.answers_to(name)]
    if not fitting:
        raise ImageError(f"it has no series {name!r}")
    # Bare files come last: a stored sample that names no series may date from when they were not read.
    marked = [stack for stack in fitting if is_marked(stack.frames[0].dataset) and not stack.is_localizer]
    return max(marked or fitting, key=lambda stack: (not stack.is_localizer, len(stack.frames)))


def _alike(first: Frame, second: Frame) -> bool:
    if first.size != second.size or (first.position is None) != (second.position is None):
        return False
    if first.dataset is not second.dataset:
        tags = ("PhotometricInterpretation", *(_VIEW_TAGS if first.position is None else ()))
        if any(first.tag(name) != second.tag(name) for name in tags):
            return False
        if first.position is None and int(first.tag("NumberOfFrames") or 1) > 1:  # A cine of its own.
            return bool(first.tag("SOPInstanceUID") == second.tag("SOPInstanceUID"))
    pairs = ((first.orientation, second.orientation), (first.spacing, second.spacing))
    return all(a is b if a is None or b is None else np.abs(a - b).max() < 1e-3 for a, b in pairs)


def _without_copies(frames: list[Frame]) -> tuple[list[Frame], list[str]]:
    def identity(frame: Frame) -> object:
        place = None if frame.position is None else tuple(frame.position)
        return frame.tag("SOPInstanceUID") or id(frame.dataset), frame.index, place

    unique = list({identity(frame): frame for frame in frames}.values())
    copies = len(frames) - len(unique)
    return unique, [f"Duplicate files were left out: {copies}."] if copies else []


def _by_position(frames: list[Frame], normal: Array) -> list[list[Frame]]:
    depths = np.array([frame.position for frame in frames]) @ normal
    order = np.argsort(depths)
    runs = np.split(order, np.flatnonzero(np.diff(depths[order]) > _SAME_MM) + 1)
    return [[frames[index] for index in sorted(run)] for run in runs]


def _steps(positions: Array, normal: Array, warnings: list[str]) -> tuple[Array, Array | None]:
    if len(positions) == 1:
        return normal, None
    step = (positions[-1] - positions[0]) / (len(positions) - 1)
    depths = (positions - positions[0]) @ normal
    stops = depths / (step @ normal) + 0.5
    if np.abs(stops - 0.5 - np.arange(len(stops))).max() < 0.02:
        return step, None
    gaps = np.diff(depths)
    usual = Counter(np.round(gaps, 2)).most_common(1)[0][0]
    odd = int(np.abs(gaps - usual).round(2).argmax())
    warnings.append(
        f"Uneven slice spacing, {gaps.min():.2f} to {gaps.max():.2f} mm: "
        f"a gap of {gaps[odd]:.2f} mm follows slice {odd + 1}. Each is shown at its own position."
    )
    return step, stops
