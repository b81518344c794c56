"""A piece of one scan. Each of its measurements is made once, inside its own box."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from medreview.evidence.lesions import pieces_of
from medreview.evidence.measure import StructureMeasures, largest_diameter, measure_structure
from medreview.imaging.grid import Array
from medreview.imaging.image import Image
from medreview.imaging.plane import PlaneName, slice_axes
from medreview.imaging.structure import Structure


class Part:
    def __init__(self, structure: Structure, image: Image) -> None:
        self.structure, self.image = structure, image
        self.low, self.high, self.voxels = structure.low, structure.high, structure.voxels
        self._pieces: dict[bool, list[Part]] = {}
        self._overlaps: WeakKeyDictionary[Part, int] = WeakKeyDictionary()  # Edited parts come and go.

    @cached_property
    def measures(self) -> StructureMeasures:
        return measure_structure(self.structure, self.image)

    @property
    def volume_cm3(self) -> float:
        return self.measures.volume_cm3 or 0.0

    @property
    def is_cut(self) -> bool:
        return bool((self.low == 0).any() or (self.high == self.image.grid.size).any())

    @property
    def box(self) -> tuple[int, ...]:
        return (*self.low.tolist(), *self.high.tolist())

    @cached_property
    def diameter_mm(self) -> float:
        return largest_diameter(self.structure, self.image.grid)

    @cached_property
    def axial_axis(self) -> int:
        return slice_axes(self.image.grid)[PlaneName.AXIAL]

    @cached_property
    def axial_diameter_mm(self) -> float:
        slices = (self.axial_slice(index) for index in self.axial_areas)
        return max(each.diameter_mm for each in slices if each)

    @cached_property
    def axial_areas(self) -> dict[int, int]:
        """Voxels in each axial slice, by the slice's index in the file."""
        planes = np.moveaxis(self.voxels, 2 - self.axial_axis, 0)
        return dict(enumerate(map(int, map(np.count_nonzero, planes)), int(self.low[self.axial_axis])))

    @property
    def fullest_slice(self) -> int:
        most = max(self.axial_areas.values())
        fullest = [index for index, area in self.axial_areas.items() if area == most]
        return fullest[len(fullest) // 2]

    def axial_slice(self, index: int) -> "Part | None":
        low, high = self.low.copy(), self.high.copy()
        low[self.axial_axis], high[self.axial_axis] = index, index + 1
        return self._cropped(self.within(low, high), low)

    def within(self, low: Array, high: Array) -> Array:
        """Its voxels in another box."""
        voxels = np.zeros(tuple((high - low)[::-1]), bool)
        start, end = np.maximum(low, self.low), np.minimum(high, self.high)
        if (start < end).all():
            voxels[_window(start - low, end - low)] = self.voxels[_window(start - self.low, end - self.low)]
        return voxels

    def overlap(self, other: "Part") -> int:
        if other not in self._overlaps:
            self._overlaps[other] = int(np.count_nonzero(self.voxels & other.within(self.low, self.high)))
        return self._overlaps[other]

    def without(self, other: "Part") -> "Part | None":
        return self._cropped(self.voxels & ~other.within(self.low, self.high), self.low)

    def pieces(self, by_corners: bool = True) -> list["Part"]:
        """Its connected components, the largest first."""
        if by_corners not in self._pieces:
            pieces = pieces_of(self.structure, self.image.grid, by_corners)
            is_whole = len(pieces) == 1  # Then what has been measured of it holds.
            self._pieces[by_corners] = [self] if is_whole else [Part(each, self.image) for each in pieces]
        return self._pieces[by_corners]

    def _cropped(self, voxels: Array, low: Array) -> "Part | None":
        structure = Structure.cropped("", 1, voxels, low)
        return Part(structure, self.image) if structure else None


def union(parts: Iterable[Part | None]) -> Part | None:
    present: Sequence[Part] = sorted(filter(None, parts), key=lambda part: -part.voxels.size)
    if not present:
        return None
    first, *others = present
    if all(each.overlap(first) == np.count_nonzero(each.voxels) for each in others):
        return first  # With what has been measured of it.
    low = np.min([each.low for each in present], axis=0)
    voxels = first.within(low, np.max([each.high for each in present], axis=0))
    for each in others:
        voxels[_window(each.low - low, each.high - low)] |= each.voxels
    return Part(Structure("", 1, low, voxels, first.structure.anchor), first.image)


def _window(low: Array, high: Array) -> tuple[slice, ...]:
    return tuple(map(slice, low[::-1].tolist(), high[::-1].tolist()))
