"""Measurements of a structure. The viewer, the command line and the checks all use these."""

from dataclasses import dataclass

import numpy as np

from medreview.imaging.grid import Array, Grid
from medreview.imaging.image import Image
from medreview.imaging.structure import Structure


@dataclass(frozen=True)
class StructureMeasures:
    voxels: int
    volume_cm3: float | None
    mean: float | None
    centroid_lps_mm: tuple[float, ...] | None
    cut_by_scan_edge: bool


def measure_structure(structure: Structure, image: Image, frame: int = 0) -> StructureMeasures:
    grid = image.grid
    rows, columns = structure.voxels.sum(axis=2), structure.voxels.sum(axis=1)
    counts = rows.sum(axis=1)
    # Slice by slice, because uneven slices weigh differently.
    filled = np.flatnonzero(counts)
    within = [(sums @ np.arange(sums.shape[1]))[filled] / counts[filled] for sums in (columns, rows)]
    centres = grid.to_lps(np.column_stack([*within, filled]) + structure.low + 0.5)
    volumes = counts[filled] * grid.voxel_volumes()[filled + structure.low[2]]
    values = structure.values_in(image.pixels[frame])
    values = values[np.isfinite(values)]
    axes = slice(3 if image.is_volume else 2)
    centroid = tuple(np.average(centres, axis=0, weights=volumes).tolist()) if image.located else None
    return StructureMeasures(
        voxels=int(counts.sum()),
        volume_cm3=float(volumes.sum() / 1000) if image.is_volume and image.calibrated else None,
        mean=float(values.mean(dtype=np.float64)) if values.size else None,
        centroid_lps_mm=centroid,
        cut_by_scan_edge=bool((structure.low == 0)[axes].any() or (structure.high == grid.size)[axes].any()),
    )


def largest_diameter(structure: Structure, grid: Grid) -> float:
    """The greatest distance between two of its voxels' centres, in any direction."""
    # Both ends are corners of the convex hull, so each is the first or last of its row along every axis.
    candidates = structure.voxels.copy()
    for axis in range(3):
        candidates &= _row_ends(structure.voxels, axis)
    points = grid.to_lps(np.argwhere(candidates)[:, ::-1] + structure.low + 0.5)
    ends = [points[0]]
    for _ in range(3):
        ends.append(points[((points - ends[-1]) ** 2).sum(axis=1).argmax()])
    farthest = ((ends[-1] - ends[-2]) ** 2).sum()
    # A pair that beats this one has an end outside the ball that this one spans.
    points -= (ends[-1] + ends[-2]) / 2
    squares = (points**2).sum(axis=1)
    outside = np.flatnonzero(squares > farthest / 4)
    for start in range(0, len(outside), 512):
        block = outside[start : start + 512]
        farthest = max(farthest, (squares[block, None] + squares - 2 * points[block] @ points.T).max())
    return float(np.sqrt(farthest))


def _row_ends(voxels: Array, axis: int) -> Array:
    ends = np.zeros_like(voxels)
    first = voxels.argmax(axis=axis, keepdims=True)
    last = voxels.shape[axis] - 1 - np.flip(voxels, axis).argmax(axis=axis, keepdims=True)
    for index in (first, last):
        np.put_along_axis(ends, index, True, axis)
    return ends
