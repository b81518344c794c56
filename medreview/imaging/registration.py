"""Aligns an earlier exam to a later one: affine for pictures, rigid for volumes.

The fit runs on small copies in a working space that both share: LPS for volumes, and for pictures their
own plane, centred and brought to one size, since their pixels seldom have a known scale.
"""

import numpy as np
import SimpleITK as sitk

from medreview.domain.errors import MedReviewError
from medreview.imaging.alignment import Alignment, transformed, working_frame
from medreview.imaging.coarse_fitting import fit_coarsely
from medreview.imaging.fitting import Copy, agreement, fit_affine, fit_rigid, matrix_of
from medreview.imaging.grid import Array, Grid, box_corners
from medreview.imaging.image import Image
from medreview.imaging.point_fitting import PointFit
from medreview.imaging.regridding import planes_on, shrunk
from medreview.imaging.subtraction import AIR_HU, brightness, difference, laid_on

# Set on real pairs; docs/measurements.md has the figures.
POOR_PICTURE_SIMILARITY = 0.32
POOR_VOLUME_SIMILARITY = 0.5
LEAST_OVERLAP = 0.3  # Of the smaller exam.

_VOLUME_VOXELS = 600_000
_BONE_HU = 1000
_WORTH_A_MOVE = 0.02  # In similarity. Resampling blurs one sequence, which shows at every edge.


def align(earlier: Image, later: Image, same_visit: bool = False) -> Alignment:
    """Sequences of one visit stay where their headers put them, unless the patient has moved."""
    if earlier.is_volume != later.is_volume:
        raise MedReviewError("A single picture cannot be aligned with a volume.")
    later_frame, earlier_frame = working_frame(later, later), working_frame(earlier, later)
    bounds = _bounds(later, later_frame), _bounds(earlier, earlier_frame)
    steps = _steps(*bounds) if later.is_volume else np.ones(3)
    fixed, moving = _copy(later, later_frame, steps), _copy(earlier, earlier_frame, steps)
    transform = fit_rigid(fixed, moving) if later.is_volume else _fit_picture(fixed, moving)
    similarity, overlap = agreement(fixed, moving, transform)
    if same_visit:
        unmoved = sitk.AffineTransform(transform.GetDimension())
        as_scanned = agreement(fixed, moving, unmoved)
        if as_scanned[0] > similarity - _WORTH_A_MOVE:
            transform, (similarity, overlap) = unmoved, as_scanned
    least = POOR_VOLUME_SIMILARITY if later.is_volume else POOR_PICTURE_SIMILARITY
    poor = bool(similarity < least or overlap < LEAST_OVERLAP)
    matrix = earlier_frame @ matrix_of(transform) @ np.linalg.inv(later_frame)
    return Alignment(matrix, similarity, poor, *_compared(earlier, later, matrix))


def align_by_points(earlier: Image, later: Image, fit: PointFit) -> Alignment:
    matrix = fit.later_to_earlier
    by_hand = f"{len(fit.errors)} pairs of points, {fit.remaining} apart on average"
    return Alignment(matrix, None, fit.is_poor, *_compared(earlier, later, matrix), by_hand)


def _compared(earlier: Image, later: Image, later_to_earlier: Array) -> tuple[Image, Image]:
    aligned, covered = laid_on(later, earlier, later_to_earlier)
    both_ct = earlier.in_hounsfield_units and later.in_hounsfield_units
    return aligned, difference(later, aligned, covered, both_ct)


def _fit_picture(fixed: Copy, moving: Copy) -> sitk.Transform:
    """Where ribs and vessels do not match, as on a bedside film, their best fit may be mere chance."""
    fit = fit_affine(fixed, moving)
    similarity, _ = agreement(fixed, moving, fit)
    return fit_coarsely(fixed, moving, fit) if similarity < POOR_PICTURE_SIMILARITY else fit


def _bounds(image: Image, frame: Array) -> Array:
    corners = transformed(np.linalg.inv(frame), image.grid.to_lps(box_corners((0, 0, 0), image.grid.size)))
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _steps(*bounds: Array) -> Array:
    """Cubes, except across a thin slab, which needs a few slices all the same."""
    extents = np.ptp(bounds, axis=1)
    cube = (extents.prod(axis=1).max() / _VOLUME_VOXELS) ** (1 / 3)
    return np.clip(extents.min(axis=0) / 16, cube / 2, cube)


def _copy(image: Image, frame: Array, steps: Array) -> Copy:
    values, dimensions = brightness(image), 3 if image.is_volume else 2
    if image.in_hounsfield_units:
        values = np.clip(values, AIR_HU, _BONE_HU)  # Padding and metal must not steer the fit.
    values, grid = shrunk(values, image.grid, float(np.linalg.norm(frame[:3, 0]) * steps.min()))
    low, high = _bounds(image, frame)
    size = np.maximum(np.rint((high - low) / steps), 8).astype(int)
    size[dimensions:] = 1
    working = Grid(tuple(size.tolist()), (low + high - size * steps) / 2, np.diag(steps))
    values = np.array(list(planes_on(working, values, grid, frame))).reshape(size[:dimensions][::-1])
    known = np.isfinite(values)
    darkest, brightest = np.percentile(values[known], (0.1, 99.9)) if known.any() else (0, 0)
    values = np.nan_to_num(np.clip((values - darkest) / (brightest - darkest or 1), 0, 1))
    parts = [sitk.GetImageFromArray(each) for each in (values.astype(np.float32), known.astype(np.uint8))]
    for part in parts:
        part.SetSpacing(steps[:dimensions].tolist())
        part.SetOrigin(working.to_lps((0.5, 0.5, 0.5))[:dimensions].tolist())
    return Copy(*parts)
