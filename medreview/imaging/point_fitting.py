"""Aligns two exams by points that a reader matched: rigid for volumes, and with a zoom for pictures."""

from dataclasses import dataclass

import numpy as np

from medreview.domain.errors import MedReviewError
from medreview.imaging.alignment import transformed, working_frame
from medreview.imaging.grid import Array
from medreview.imaging.image import Image

LEAST_PAIRS = 3
_LEAST_SPREAD = 0.01  # Of the image's size: how far the points must stray from one line.
_MOST_ZOOM = 4
_MOST_TURN_DEGREES = 60  # Volumes are in the patient's directions, so they differ only by posture.


class UnfitPoints(MedReviewError):
    pass


@dataclass(frozen=True, eq=False)
class PointFit:
    later_to_earlier: Array
    errors: Array  # How far apart each pair remains, on the later exam.
    unit: str
    is_poor: bool

    @property
    def remaining(self) -> str:
        return f"{self.errors.mean():.1f} {self.unit}"


def fit_points(earlier: Image, later: Image, on_earlier: Array, on_later: Array) -> PointFit:
    """By least squares (Umeyama, 1991), from points in each image's LPS. It never mirrors."""
    dimensions = 3 if later.is_volume else 2
    frames = working_frame(earlier, later), working_frame(later, later)
    target, source = (
        transformed(np.linalg.inv(frame), points)[:, :dimensions]
        for frame, points in zip(frames, (on_earlier, on_later), strict=True)
    )
    if _lie_on_a_line(on_earlier, earlier) or _lie_on_a_line(on_later, later):
        raise UnfitPoints("These points lie nearly on one line. Add one that is well away from it.")
    fit, mirrored = (_least_squares(source, target, handedness) for handedness in (1, -1))
    turn = np.degrees(np.arccos(np.clip((np.trace(fit[:3, :3]) - 1) / 2, -1, 1)))
    # Three points in space always have a proper fit: to match a mirror image, it turns the patient over.
    is_turned_over = later.is_volume and turn > _MOST_TURN_DEGREES
    fits_mirrored = not later.is_volume and _misfit(mirrored, source, target) < _misfit(fit, source, target)
    if is_turned_over or fits_mirrored:
        raise UnfitPoints("These points would mirror the image. Check their order, and left and right.")
    if not 1 / _MOST_ZOOM < np.linalg.norm(fit[:3, 0]) < _MOST_ZOOM:
        raise UnfitPoints("These points cannot be the same landmarks: they are too unlike in their spread.")
    matrix = frames[0] @ fit @ np.linalg.inv(frames[1])
    landed = transformed(np.linalg.inv(matrix), on_earlier)
    apart = np.linalg.norm(landed - on_later, axis=1)
    is_poor = bool(apart.max() > 0.03 * _size_of(later))
    if later.calibrated:
        return PointFit(matrix, apart, "mm", is_poor)
    in_pixels = np.linalg.norm(later.grid.to_voxel(landed) - later.grid.to_voxel(on_later), axis=1)
    return PointFit(matrix, in_pixels, "px", is_poor)


def _least_squares(source: Array, target: Array, handedness: int) -> Array:
    """4 × 4. Only points on a plane get a zoom."""
    dimensions = source.shape[1]
    offsets = source - source.mean(axis=0)
    left, strengths, right = np.linalg.svd((target - target.mean(axis=0)).T @ offsets)
    signs = np.ones(dimensions)
    signs[-1] = handedness * np.sign(np.linalg.det(left @ right))
    zoom = strengths @ signs / (offsets**2).sum() if dimensions == 2 else 1
    linear, matrix = zoom * (left * signs) @ right, np.eye(4)
    matrix[:dimensions, :dimensions] = linear
    matrix[:dimensions, 3] = target.mean(axis=0) - linear @ source.mean(axis=0)
    return matrix


def _misfit(matrix: Array, source: Array, target: Array) -> float:
    return float(np.linalg.norm(source @ matrix[:2, :2].T + matrix[:2, 3] - target))


def _lie_on_a_line(points: Array, image: Image) -> bool:
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False) / np.sqrt(len(points))
    return bool(spreads[1] < _LEAST_SPREAD * _size_of(image))


def _size_of(image: Image) -> float:
    return float((image.grid.spacing * image.grid.size)[:2].mean())
