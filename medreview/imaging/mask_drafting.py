"""Drafts for a reader to correct: a lesion's outline from a box, and the slices between drawn ones.

They use SimpleITK, so the window runs them in a worker process.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from medreview.imaging.grid import Array, Grid
from medreview.imaging.mask_editing import Patch, box_of

# In radii of the ellipsoid that fits the box. The edge is sought between the two.
_SURELY_INSIDE, _SURELY_OUTSIDE = 0.55, 1.2
_SMOOTHING = 1.5  # Pixels.
_LESION, _AROUND = 1, 2


class Drawn(NamedTuple):
    """What a stroke covered in one slice."""

    axis: int
    patch: Patch
    adds: bool

    @property
    def slice_index(self) -> int:
        return int(self.patch.low[self.axis])


def box_to_search(grid: Grid, first: Array, last: Array, axis: int) -> tuple[Array, Array, Array, Array]:
    """For a box drawn on one slice: its centre, its radii, and the corners of the voxels to look at.

    In a volume it is taken to be as deep as it is narrow.
    """
    centre, radii = (first + last) / 2, np.maximum(np.abs(last - first) / 2, 1)
    radii[axis] = max(np.delete(radii * grid.spacing, axis).min() / grid.spacing[axis], 0.5)
    reach = radii * _SURELY_OUTSIDE + 2
    low, high = (np.clip(corner, 0, grid.size).astype(int) for corner in (centre - reach, centre + reach + 1))
    return centre, radii, low, high


def outline_from_box(values: Array, low: Array, centre: Array, radii: Array, spacing: Array) -> Patch:
    """A watershed from two markers: the box's middle, and what lies round it. `values` start at `low`."""
    import SimpleITK as sitk

    k, j, i = np.ogrid[tuple(map(slice, values.shape))]
    scaled = [(along + low[axis] + 0.5 - centre[axis]) / radii[axis] for axis, along in enumerate((i, j, k))]
    distance = np.sqrt(sum(each**2 for each in scaled))
    markers = np.zeros(values.shape, np.uint8)
    markers[distance > _SURELY_OUTSIDE] = _AROUND
    markers[distance <= max(_SURELY_INSIDE, distance.min())] = _LESION
    image, seeds = (
        sitk.GetImageFromArray(np.nan_to_num(values.astype(np.float32))),
        sitk.GetImageFromArray(markers),
    )
    for each in (image, seeds):
        each.SetSpacing(spacing.tolist())
    smooth = sitk.DiscreteGaussian(image, float(_SMOOTHING * spacing.min()) ** 2)
    basins = sitk.MorphologicalWatershedFromMarkers(sitk.GradientMagnitude(smooth), seeds, False)
    return Patch(low, sitk.GetArrayFromImage(basins) == _LESION)


def between_slices(strokes: Sequence[Drawn], grid: Grid) -> list[Drawn]:
    """Carries what was painted, and what was erased, from each drawn slice to the next.

    The strokes are in the order drawn. Those in another plane than the last one's are left out.
    """
    axis = strokes[-1].axis
    by_slice: dict[int, list[Drawn]] = {}
    for stroke in strokes:
        if stroke.axis == axis:
            by_slice.setdefault(stroke.slice_index, []).append(stroke)
    filled = []
    for first, last in pairwise(sorted(by_slice)):
        if last - first > 1:
            filled += _between(by_slice[first], by_slice[last], grid)
    return filled


def _between(first: list[Drawn], last: list[Drawn], grid: Grid) -> list[Drawn]:
    axis, patches = first[0].axis, [stroke.patch for stroke in (*first, *last)]
    low, high = np.min([each.low for each in patches], 0), np.max([each.high for each in patches], 0)
    centres = np.zeros((high[axis] - low[axis], 3))
    centres[:, axis] = np.arange(low[axis], high[axis]) + 0.5
    depths = grid.to_even(centres)[:, axis]
    shares = (depths[1:-1] - depths[0]) / (depths[-1] - depths[0])
    spacing, start = np.delete(grid.spacing, axis), low + np.eye(3, dtype=int)[axis]
    filled = []
    for adds in (False, True):
        ends = [_left_by(strokes, adds, low, high) for strokes in (first, last)]
        if all(end.any() for end in ends):
            near, far = (_signed_distance(end, spacing) for end in ends)
            sections = [(1 - share) * near + share * far < 0 for share in shares]
            filled.append(Drawn(axis, Patch(start, np.stack(sections, 2 - axis)), adds))
    return filled


def _left_by(strokes: list[Drawn], adds: bool, low: Array, high: Array) -> Array:
    """Where in their slice the last stroke to pass was one that adds, or one that does not."""
    axis = strokes[0].axis
    low, high = low.copy(), high.copy()
    low[axis], high[axis] = strokes[0].slice_index, strokes[0].slice_index + 1
    section = np.zeros((high - low)[::-1], bool)
    for stroke in strokes:
        box = section[box_of(stroke.patch.low - low, stroke.patch.high - low)]
        box[stroke.patch.voxels] = stroke.adds == adds
    return section.squeeze(2 - axis)


def _signed_distance(section: Array, spacing: Array) -> Array:
    """Below 0 inside. Measured from both sides, so that 0 lies between the voxels at the edge."""
    import SimpleITK as sitk

    def distance_to(voxels: Array) -> Array:
        image = sitk.GetImageFromArray(voxels.view(np.uint8))
        image.SetSpacing(spacing.tolist())
        signed = sitk.SignedMaurerDistanceMap(image, squaredDistance=False, useImageSpacing=True)
        return np.maximum(sitk.GetArrayFromImage(signed), 0)

    padded = np.pad(section, 1)
    return (distance_to(padded) - distance_to(~padded))[1:-1, 1:-1]
