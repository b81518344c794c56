"""Where voxels lie in the patient.

Voxel coordinates are those of boxes: 0 is the outer edge of the first voxel, and 0.5 its centre.
LPS is millimetres towards the patient's left, back and head.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Grid:
    size: tuple[int, int, int]
    corner: Array  # LPS of voxel coordinate (0, 0, 0).
    axes: Array  # Its columns are one step along i, j and k. They may be oblique or sheared.
    # For unevenly spaced slices: where each one's centre lies, counted in mean steps.
    slice_stops: Array | None = None

    @classmethod
    def from_first_centre(
        cls, size: Sequence[int], centre: ArrayLike, axes: ArrayLike, slice_stops: Array | None = None
    ) -> "Grid":
        steps = np.asarray(axes, float)
        corner = np.asarray(centre, float) - steps.sum(axis=1) / 2
        return cls((int(size[0]), int(size[1]), int(size[2])), corner, steps, slice_stops)

    @classmethod
    def unplaced(cls, size: Sequence[int], spacing: Sequence[float] = (1, 1, 1)) -> "Grid":
        return cls.from_first_centre(size, (0, 0, 0), np.diag(spacing))

    @property
    def spacing(self) -> Array:
        return np.linalg.norm(self.axes, axis=0)

    @property
    def centre_lps(self) -> Array:
        return self.to_lps(np.array(self.size) // 2 + 0.5)

    @property
    def is_sheared(self) -> bool:
        directions = self.axes / self.spacing
        return bool(np.abs(directions.T @ directions - np.eye(3)).max() > 1e-4)

    @cached_property
    def _to_steps(self) -> Array:
        return np.linalg.inv(self.axes)

    def normal(self, axis: int) -> Array:
        """The unit normal of the slices across this axis, pointing towards higher slices."""
        row = self._to_steps[axis]
        return row / np.linalg.norm(row)

    def to_even(self, voxel: ArrayLike) -> Array:
        """Voxel coordinates, with k stretched so that `axes` applies to uneven slices too."""
        return self._warp_k(voxel, forward=True)

    def from_even(self, even: ArrayLike) -> Array:
        return self._warp_k(even, forward=False)

    def slice_from_even(self, even_k: Array) -> Array:
        """As `from_even`, for k alone."""
        return self._warp(even_k, forward=False)

    def to_lps(self, voxel: ArrayLike) -> Array:
        return self.to_even(voxel) @ self.axes.T + self.corner

    def to_voxel(self, lps: ArrayLike) -> Array:
        return self.from_even((np.asarray(lps, float) - self.corner) @ self._to_steps.T)

    def contains(self, lps: ArrayLike) -> bool:
        voxel = self.to_voxel(lps)
        return bool(((voxel >= 0) & (voxel <= self.size)).all())

    def nearest_index(self, voxel: ArrayLike) -> Array:
        return np.minimum(np.maximum(voxel, 0), np.subtract(self.size, 1)).astype(int)

    def voxel_volumes(self) -> Array:
        """One voxel's volume in each slice, in mm³."""
        edges = np.zeros((self.size[2] + 1, 3))
        edges[:, 2] = np.arange(self.size[2] + 1)
        return np.diff(self.to_even(edges)[:, 2]) * abs(np.linalg.det(self.axes))

    def same_as(self, other: "Grid") -> bool:
        """Within a twentieth of a voxel everywhere."""
        if self.size != other.size:
            return False
        i, j, slices = self.size
        probes = np.array([(x, y, k + 0.5) for x in (0, i) for y in (0, j) for k in range(slices)])
        return bool(np.abs(other.to_voxel(self.to_lps(probes)) - probes).max() < 0.05)

    def _warp_k(self, points: ArrayLike, forward: bool) -> Array:
        result = np.array(points, float)
        if self.slice_stops is not None:
            result[..., 2] = self._warp(result[..., 2], forward)
        return result

    def _warp(self, k: Array, forward: bool) -> Array:
        if (stops := self.slice_stops) is None:
            return k
        far = 1e6  # Beyond the ends, the first and last gaps go on.
        centres = np.arange(len(stops)) + 0.5
        plain = np.r_[centres[0] - far, centres, centres[-1] + far]
        even = np.r_[stops[0] - far * (stops[1] - stops[0]), stops, stops[-1] + far * (stops[-1] - stops[-2])]
        return np.interp(k, *((plain, even) if forward else (even, plain)))


def box_corners(low: ArrayLike, high: ArrayLike) -> Array:
    """The eight corners, with the first axis changing fastest."""
    return np.where([[corner & 1, corner & 2, corner & 4] for corner in range(8)], high, low)
