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
    if structure.by_frame:
        return _over_frames(structure, image)
    grid = image.grid
    rows, columns = structure.voxels.sum(axis=2), structure.voxels.sum(axis=1)
    counts = rows.sum(axis=1)
    # Slice by slice, because uneven slices weigh differently.
    filled = np.flatnonzero(counts)
    within = [(sums @ np.arange(sums.shape[1]))[filled] / counts[filled] for sums in (columns, rows)]
    centres = grid.to_lps(np.column_stack([*within, filled]) + structure.low + 0.5)
    volumes = counts[filled] * grid.voxel_volumes()[filled + structure.low[2]]
    centroid = tuple(np.average(centres, axis=0, weights=volumes).tolist()) if image.located else None
    return StructureMeasures(
        voxels=int(counts.sum()),
        volume_cm3=float(volumes.sum() / 1000) if image.is_volume and image.calibrated else None,
        mean=mean_of(structure.values_in(image.pixels[frame])),
        centroid_lps_mm=centroid,
        cut_by_scan_edge=is_cut(structure, grid),
    )


def _over_frames(structure: Structure, image: Image) -> StructureMeasures:
    """Each outline counts on its own frame. One that changes over time has no one volume."""
    first_frame, first = structure.by_frame[0]
    if len(structure.by_frame) == 1:
        return measure_structure(first, image, first_frame)
    values = np.concatenate([part.values_in(image.pixels[frame]) for frame, part in structure.by_frame])
    return StructureMeasures(len(values), None, mean_of(values), None, is_cut(structure, image.grid))


def mean_of(values: Array) -> float | None:
    finite = values[np.isfinite(values)]
    return float(finite.mean(dtype=np.float64)) if finite.size else None


def is_cut(structure: Structure, grid: Grid) -> bool:
    axes = slice(3 if grid.size[2] > 1 else 2)
    return bool((structure.low == 0)[axes].any() or (structure.high == grid.size)[axes].any())


def axial_axes(structure: Structure, grid: Grid, axis: int) -> tuple[float, float]:
    """The longest line in any slice across that axis, and in its slice the longest at right angles to it.

    Both run between voxels' centres, as `largest_diameter` does.
    """
    in_plane = [each for each in range(3) if each != axis]

    def centres(section: Array) -> Array:
        voxels = np.zeros((np.count_nonzero(section), 3))
        voxels[:, in_plane] = np.argwhere(section)[:, ::-1]
        return grid.to_lps(voxels + structure.low + 0.5)

    sections = [each for each in np.moveaxis(structure.voxels, 2 - axis, 0) if each.any()]
    lines = [_farthest_pair(centres(each & _row_ends(each, 0) & _row_ends(each, 1))) for each in sections]
    lengths = [round(float(np.linalg.norm(line)), 6) for line in lines]
    best = max(range(len(sections)), key=lambda n: (lengths[n], np.count_nonzero(sections[n])))
    if lengths[best] == 0:
        return 0.0, 0.0
    along, points = lines[best] / lengths[best], centres(sections[best])
    # Lines at right angles to the long axis, as strips that are one voxel wide.
    strips = np.rint((points - points[0]) @ along / np.abs(along @ grid.axes[:, in_plane]).max()).astype(int)
    across = points @ np.cross(along, grid.normal(axis))
    return lengths[best], max(float(np.ptp(across[strips == strip])) for strip in np.unique(strips))


def largest_diameter(structure: Structure, grid: Grid) -> float:
    """The greatest distance between two of its voxels' centres, in any direction."""
    # Both ends are corners of the convex hull, so each is the first or last of its row along every axis.
    candidates = structure.voxels.copy()
    for axis in range(3):
        candidates &= _row_ends(structure.voxels, axis)
    points = grid.to_lps(np.argwhere(candidates)[:, ::-1] + structure.low + 0.5)
    return float(np.linalg.norm(_farthest_pair(points)))


def _farthest_pair(points: Array) -> Array:
    """The line from one of the two to the other."""
    ends = [points[0]]
    for _ in range(3):
        ends.append(points[((points - ends[-1]) ** 2).sum(axis=1).argmax()])
    line = ends[-1] - ends[-2]
    # A pair that beats this one has an end outside the ball that this one spans.
    points = points - (ends[-1] + ends[-2]) / 2
    squares = (points**2).sum(axis=1)
    outside = np.flatnonzero(squares > line @ line / 4)
    for start in range(0, len(outside), 512):
        block = outside[start : start + 512]
        gaps = squares[block, None] + squares - 2 * points[block] @ points.T
        first, second = np.unravel_index(gaps.argmax(), gaps.shape)
        if gaps[first, second] > line @ line:
            line = points[second] - points[block[first]]
    return line


def _row_ends(voxels: Array, axis: int) -> Array:
    ends = np.zeros_like(voxels)
    first = voxels.argmax(axis=axis, keepdims=True)
    last = voxels.shape[axis] - 1 - np.flip(voxels, axis).argmax(axis=axis, keepdims=True)
    for index in (first, last):
        np.put_along_axis(ends, index, True, axis)
    return ends
