"""Evenly spaced slices through a mask or a lesion, and the crop that holds it in all of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medreview.imaging.grid import Array, box_corners
from medreview.imaging.image import Image
from medreview.imaging.plane import Plane, PlaneName, ScreenMap, Viewport
from medreview.imaging.structure import Structure
from medreview.viewing import sight

_ROOM_AROUND = 1.25
_NARROWEST_MM = 40
# The end that `Plane.upwards` leads to comes first.
_DIRECTIONS = {
    PlaneName.AXIAL: "head to foot",
    PlaneName.CORONAL: "back to front",
    PlaneName.SAGITTAL: "left to right",
}


@dataclass(frozen=True)
class Subject:
    name: str  # As in "Slices through the liver".
    low: tuple[int, ...]
    high: tuple[int, ...]

    @classmethod
    def around(cls, name: str, structures: Sequence[Structure]) -> "Subject":
        low = np.min([each.low for each in structures], axis=0)
        return cls(
            name, tuple(low.tolist()), tuple(np.max([each.high for each in structures], axis=0).tolist())
        )


@dataclass(frozen=True)
class SliceRun:
    image: Image
    plane: Plane
    subject: Subject
    slices: tuple[int, ...]

    @property
    def order(self) -> str:
        count = self.subject.high[self.plane.axis] - self.subject.low[self.plane.axis]
        words = "Every slice" if count == len(self.slices) else f"{len(self.slices)} of {count}"
        if self.plane.name and self.image.oriented:
            words += f", {_DIRECTIONS[self.plane.name]}"
        return words

    def nearest(self, index: int) -> int | None:
        """None for a slice that misses the subject."""
        if not self.subject.low[self.plane.axis] <= index < self.subject.high[self.plane.axis]:
            return None
        return min(self.slices, key=lambda each: abs(each - index))

    def point_on(self, index: int) -> Array:
        """In LPS, in the middle of its tile."""
        voxel = np.add(self.subject.low, self.subject.high) / 2
        voxel[self.plane.axis] = index + 0.5
        return self.image.grid.to_lps(voxel)

    def screen(self, side: int) -> ScreenMap:
        offsets = sight.offset_of(self.plane, box_corners(self.subject.low, self.subject.high))
        field = max(np.ptp(offsets, axis=0).max() * _ROOM_AROUND, _NARROWEST_MM)
        x, y = (offsets.min(axis=0) + offsets.max(axis=0)) / 2
        zoom = max(float(self.plane.extent.max() / field), 1)
        return ScreenMap(self.plane, side, side, Viewport(zoom, (float(x), float(y))))


def slice_run(image: Image, plane: Plane, subject: Subject, most: int) -> SliceRun:
    first, end = subject.low[plane.axis], subject.high[plane.axis]
    slices = np.linspace(first, end - 1, min(end - first, most)).round().astype(int).tolist()
    return SliceRun(image, plane, subject, tuple(slices[:: -plane.upwards]))
