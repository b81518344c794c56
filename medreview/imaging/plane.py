"""How one image's slices lie on the screen.

A pane shows the scan's own slices, as a PACS does, turned to the radiological convention. So a box on
the voxel axes is exact in all three planes, and a tilted scan keeps its true shape.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from medreview.imaging.grid import Array, Grid, box_corners
from medreview.imaging.image import Image


class PlaneName(StrEnum):
    SAGITTAL = "sagittal"
    CORONAL = "coronal"
    AXIAL = "axial"


# The LPS directions of screen right and screen down.
_CONVENTION = {
    PlaneName.AXIAL: ((1, 0, 0), (0, 1, 0)),
    PlaneName.CORONAL: ((1, 0, 0), (0, 0, -1)),
    PlaneName.SAGITTAL: ((0, 1, 0), (0, 0, -1)),
}
_LETTERS = ("RL", "AP", "IS")


class Plane:
    def __init__(self, image: Image, name: PlaneName = PlaneName.AXIAL) -> None:
        self.grid = grid = image.grid
        self.name = name if image.is_volume else None
        self.axis = slice_axes(grid)[name] if image.is_volume else 2
        self.in_plane = [axis for axis in range(3) if axis != self.axis]
        steps = grid.axes[:, self.in_plane]
        wanted = np.array(_CONVENTION[name], float) if image.is_volume else (steps / grid.spacing[:2]).T
        self.right, self.down = _screen_directions(steps, wanted)
        self.matrix = np.array([self.right, self.down]) @ steps  # Even voxel steps to millimetres.
        outline = grid.to_even(box_corners((0, 0, 0), grid.size))[:, self.in_plane] @ self.matrix.T
        self.centre = (outline.max(axis=0) + outline.min(axis=0)) / 2
        self.extent = np.ptp(outline, axis=0)
        self.normal = grid.normal(self.axis)
        self.slices = grid.size[self.axis]

    def __eq__(self, other: object) -> bool:
        """All else follows from these two."""
        return isinstance(other, Plane) and self.grid is other.grid and self.name == other.name

    def __hash__(self) -> int:
        return hash((id(self.grid), self.name))

    def slice_at(self, lps: ArrayLike) -> int:
        return self.slice_through(self.grid.to_voxel(lps).tolist())

    def slice_through(self, voxel: Sequence[float]) -> int:
        return int(min(max(voxel[self.axis], 0), self.slices - 1))

    @cached_property
    def upwards(self) -> int:
        """The slice step that goes towards the head, the back or the left."""
        return 1 if self.normal[np.abs(self.normal).argmax()] > 0 else -1

    @cached_property
    def edge_letters(self) -> tuple[str, str, str, str]:
        """Left, top, right, bottom."""
        left, top, right, bottom = map(letters_towards, (-self.right, -self.down, self.right, self.down))
        return left, top, right, bottom


@dataclass(frozen=True)
class Viewport:
    zoom: float = 1.0  # 1 fits the image to its pane.
    pan: tuple[float, float] = (0.0, 0.0)  # Millimetres from the image's centre to the pane's.


class ScreenMap:
    """Between voxel coordinates and the pixels of one pane."""

    def __init__(self, plane: Plane, width: float, height: float, viewport: Viewport) -> None:
        self.plane, self.viewport = plane, viewport
        self.size = np.array([width, height], float)
        self.scale = float((self.size / plane.extent).min() * viewport.zoom)  # Pixels per millimetre.
        self.matrix = plane.matrix * self.scale
        self.offset = self.size / 2 - (plane.centre + viewport.pan) * self.scale

    def to_screen(self, voxel: ArrayLike) -> Array:
        return self.plane.grid.to_even(voxel)[..., self.plane.in_plane] @ self.matrix.T + self.offset

    def to_voxel(self, point: ArrayLike, slice_index: int) -> Array:
        even = np.zeros(3)
        even[self.plane.in_plane] = np.linalg.solve(self.matrix, np.asarray(point) - self.offset)
        voxel = self.plane.grid.from_even(even)
        voxel[self.plane.axis] = slice_index + 0.5
        return voxel

    def panned(self, shift: ArrayLike) -> Viewport:
        x, y = self.viewport.pan - np.asarray(shift) / self.scale
        return Viewport(self.viewport.zoom, (float(x), float(y)))

    def zoomed(self, factor: float, about: ArrayLike) -> Viewport:
        zoom = min(max(self.viewport.zoom * factor, 0.2), 200.0)
        x, y = self.viewport.pan + (about - self.size / 2) / self.scale * (1 - self.viewport.zoom / zoom)
        return Viewport(zoom, (float(x), float(y)))


@lru_cache(maxsize=32)
def screen_map(plane: Plane, width: float, height: float, viewport: Viewport) -> ScreenMap:
    """For a pane, which asks for the same one at every paint."""
    return ScreenMap(plane, width, height, viewport)


def slice_axes(grid: Grid) -> dict[PlaneName, int]:
    """The voxel axis across which each anatomical plane's slices are stacked."""
    normals = np.abs([grid.normal(axis) for axis in range(3)])
    best = max(
        permutations(range(3)), key=lambda axes: sum(normals[axis, lps] for lps, axis in enumerate(axes))
    )
    return dict(zip(PlaneName, best, strict=True))


def _screen_directions(steps: Array, wanted: Array) -> Array:
    """The voxel axis that best follows a screen direction is laid exactly along it."""
    units = (steps / np.linalg.norm(steps, axis=0)).T
    agreement = wanted @ units.T
    exact, axis = np.unravel_index(np.abs(agreement).round(9).argmax(), (2, 2))
    directions = np.empty((2, 3))
    directions[exact] = units[axis] * np.sign(agreement[exact, axis])
    across = units[1 - axis] - units[axis] * (units[0] @ units[1])
    directions[1 - exact] = across / np.linalg.norm(across) * (1 if across @ wanted[1 - exact] >= 0 else -1)
    return directions


def letters_towards(direction: Array) -> str:
    strongest = np.argsort(-np.abs(direction), kind="stable")
    return "".join(
        _LETTERS[axis][int(direction[axis] > 0)] for axis in strongest if abs(direction[axis]) > 0.35
    )
