"""The voxels that a brush or a lasso covers: those whose centres lie inside it.

Points are voxel coordinates. Lengths are the grid's, so a brush is round in the patient on any grid.
"""

import numpy as np

from medreview.imaging.grid import Array, Grid
from medreview.imaging.image import Image
from medreview.imaging.mask_editing import Patch


def swept(grid: Grid, start: Array, end: Array, radius: float, axis: int | None = None) -> Patch:
    """A ball moved from one point to another. With `axis`, only in the start's slice across it."""
    ends = grid.to_even([start, end])
    reach = radius * np.linalg.norm(np.linalg.inv(grid.axes), axis=1)
    low, high = _box(grid, grid.from_even(ends.min(axis=0) - reach), grid.from_even(ends.max(axis=0) + reach))
    if axis is not None:
        low[axis] = grid.nearest_index(start)[axis]
        high[axis] = low[axis] + 1
    offsets = [along - first for along, first in zip(_centres(grid, low, high), ends[0], strict=True)]
    metric, path = grid.axes.T @ grid.axes, ends[1] - ends[0]
    heading = metric @ path
    ahead = sum(offset * weight for offset, weight in zip(offsets, heading, strict=True))
    length_squared = max(float(path @ heading), 1e-12)
    share = np.clip(ahead / length_squared, 0, 1)
    from_start = sum(metric[a, b] * offsets[a] * offsets[b] for a in range(3) for b in range(3))
    patch = Patch(low, from_start - share * (2 * ahead - share * length_squared) <= radius**2)
    _add_path(patch, start, end)
    return patch


def lassoed(grid: Grid, points: Array, axis: int) -> Patch:
    """Inside a closed outline, in its first point's slice. Where it overlaps itself, it is still inside."""
    low, high = _box(grid, points.min(axis=0), points.max(axis=0))
    low[axis] = grid.nearest_index(points[0])[axis]
    high[axis] = low[axis] + 1
    in_plane = [each for each in range(3) if each != axis]
    width, height = (high - low)[in_plane]
    even = grid.to_even(points)[:, in_plane]
    columns, rows = (_centres(grid, low, high)[each].ravel() for each in in_plane)
    turns = np.zeros((height, width + 1), np.int16)
    for (x0, y0), (x1, y1) in zip(even, np.roll(even, -1, axis=0), strict=True):
        crossed = np.flatnonzero((y0 <= rows) != (y1 <= rows))
        if crossed.size:
            at = x0 + (rows[crossed] - y0) * (x1 - x0) / (y1 - y0)
            turns[crossed, np.searchsorted(columns, at)] += 1 if y1 > y0 else -1
    return Patch(low, np.expand_dims(turns.cumsum(axis=1)[:, :-1] != 0, 2 - axis))


def through_slices(patch: Patch, axis: int, first: int, last: int) -> Patch:
    """One slice's patch, repeated from the first slice up to but not including the last."""
    low, shape = patch.low.copy(), list(patch.voxels.shape)
    low[axis], shape[2 - axis] = first, last - first
    return Patch(low, np.broadcast_to(patch.voxels, shape))


def within_values(patch: Patch, image: Image, frame: int, least: float, most: float) -> Patch:
    values = values_under(patch, image, frame)
    return Patch(patch.low, patch.voxels & (values >= least) & (values <= most))


def values_under(patch: Patch, image: Image, frame: int) -> Array:
    """Of its whole box. A colour counts by its brightness."""
    values = patch.box_in(image.pixels[frame])
    return values.mean(axis=-1) if image.is_colour else values


def _box(grid: Grid, least: Array, most: Array) -> tuple[Array, Array]:
    """The whole voxels that hold these corners, as far as they lie in the grid."""
    low = np.clip(np.floor(least), 0, grid.size).astype(int)
    return low, np.clip(np.floor(most) + 1, low, grid.size).astype(int)


def _centres(grid: Grid, low: Array, high: Array) -> list[Array]:
    """Along i, j and k in even steps, each shaped to spread over [k, j, i]."""
    i, j, k = (np.arange(first, last) + 0.5 for first, last in zip(low, high, strict=True))
    k = grid.to_even(np.column_stack([k, k, k]))[:, 2]
    return [i[None, None, :], j[None, :, None], k[:, None, None]]


def _add_path(patch: Patch, start: Array, end: Array) -> None:
    """A brush that is finer than the voxels still leaves an unbroken line."""
    count = int(2 * np.abs(end - start).max()) + 2
    indices = np.floor(np.linspace(start, end, count)).astype(int) - patch.low
    i, j, k = indices[((indices >= 0) & (indices < patch.voxels.shape[::-1])).all(axis=1)].T
    patch.voxels[k, j, i] = True
