"""Finds and judges the transform between two small copies of exams, with SimpleITK."""

import math
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from itertools import product

import numpy as np
import SimpleITK as sitk

from medreview.imaging.alignment import PICTURE_SIDE
from medreview.imaging.grid import Array

_MOST_STRETCH = 1.25  # One direction against the other.
_MOST_ZOOM = 1.7
_SAMPLES = 12_000
_SEED = 1


class _Metric(Enum):
    INFORMATION = auto()  # Mutual information: contrast phase, sequence and exposure may differ.
    DETAIL = auto()  # Correlation of detail: on a radiograph it follows the ribs, not the broad shading.


@dataclass(frozen=True)
class Copy:
    values: sitk.Image
    known: sitk.Image  # 0 where the exam has no voxels.


def fit_rigid(fixed: Copy, moving: Copy) -> sitk.Transform:
    transform = sitk.Euler3DTransform()
    transform.SetCenter(_centre(fixed.values).tolist())
    transform.SetTranslation(_best_shift(fixed, moving).tolist())
    return _refined(fixed, moving, transform, (4, 2, 1), _Metric.INFORMATION)


def fit_affine(fixed: Copy, moving: Copy) -> sitk.Transform:
    """Shift, turn and scale come first: with all six freedoms from the start, the fit wanders."""

    def merit(fit: sitk.Transform, coarseness: float) -> float:
        most, least = np.linalg.svd(matrix_of(fit)[:2, :2], compute_uv=False)
        if most > least * _MOST_STRETCH or most > _MOST_ZOOM or least < 1 / _MOST_ZOOM:
            return -1
        similarity, overlap = agreement(fixed, moving, fit, coarseness)
        return similarity * math.sqrt(overlap)  # A sliver of one picture fits the other too easily.

    starts = [_best_pose(fixed, moving, sigma) for sigma in (2, 6)]
    fits = [_refined(fixed, moving, start, (6, 3), metric) for start in starts for metric in _Metric]
    rough = max(starts + fits, key=lambda fit: merit(fit, coarseness=4))
    affine = sitk.AffineTransform(rough.GetMatrix(), rough.GetTranslation())
    fits = [_refined(fixed, moving, affine, (4, 2, 1), metric) for metric in _Metric]
    return max([affine, *fits], key=lambda fit: merit(fit, coarseness=1))


def _best_pose(fixed: Copy, moving: Copy, sigma: float) -> sitk.Transform:
    """Tries every shift at several zooms and turns: a bedside film is often too far off for an optimiser."""
    cells, step = 128, PICTURE_SIDE / 64
    field = sitk.Image(cells, cells, sitk.sitkFloat32)  # Twice the picture, so that shifts do not wrap.
    field.SetSpacing([step] * 2)
    field.SetOrigin([-step * (cells - 1) / 2] * 2)
    target = np.fft.rfft2(sitk.GetArrayFromImage(sitk.Resample(_detail(fixed.values, sigma), field))).conj()
    detail = _detail(moving.values, sigma)
    best, best_score = sitk.Similarity2DTransform(), 0.0
    for zoom, degrees in product((0.7, 0.8, 0.9, 1, 1.11, 1.25, 1.43), (-10, 0, 10)):
        pose = sitk.Similarity2DTransform(zoom, math.radians(degrees))
        posed = sitk.GetArrayFromImage(sitk.Resample(detail, field, pose))
        # Scaled by the whole picture, not the overlap, or a left lung alone would fit a right one.
        scores = np.fft.fftshift(np.fft.irfft2(np.fft.rfft2(posed) * target)).T / (np.linalg.norm(posed) or 1)
        if scores.max() > best_score:
            shift = (np.array(np.unravel_index(scores.argmax(), scores.shape)) - cells / 2) * step
            pose.SetTranslation(pose.TransformPoint(shift.tolist()))
            best, best_score = pose, scores.max()
    return best


def _best_shift(fixed: Copy, moving: Copy) -> Array:
    """Tries every shift at once, so it does not matter where the origins are or how much each exam covers."""
    factors = np.clip(np.minimum(fixed.values.GetSize(), moving.values.GetSize()) // 4, 1, 4).tolist()
    parts = fixed.values, moving.values, fixed.known, moving.known
    small = [sitk.BinShrink(sitk.Cast(part, sitk.sitkFloat32), factors) for part in parts]
    apart = np.subtract(small[1].GetOrigin(), small[0].GetOrigin())
    for part in small:
        part.SetOrigin([0] * len(factors))
    masks = [sitk.Cast(part > 0.9, sitk.sitkFloat32) for part in small[2:]]
    least = int(min(sitk.GetArrayViewFromImage(mask).sum() for mask in masks) * 0.4)
    scores = sitk.GetArrayFromImage(sitk.MaskedFFTNormalizedCorrelation(*small[:2], *masks, least)).T
    if not scores.max() > 0:
        return _centre(moving.values) - _centre(fixed.values)
    peak = np.array(np.unravel_index(scores.argmax(), scores.shape))
    return apart + (np.array(small[1].GetSize()) - 1 - peak) * small[0].GetSpacing()


def _refined(
    fixed: Copy, moving: Copy, start: sitk.Transform, shrinks: tuple[int, ...], metric: _Metric
) -> sitk.Transform:
    step, pixels = max(fixed.values.GetSpacing()), fixed.values.GetNumberOfPixels()
    best = start
    for shrink in shrinks:
        method, size = sitk.ImageRegistrationMethod(), step * shrink
        method.SetNumberOfThreads(1)  # Sums in another order would give another result.
        method.SetNumberOfWorkUnits(1)
        if metric is _Metric.INFORMATION:
            method.SetMetricAsMattesMutualInformation(32)
            images = [_blurred(copy.values, size / 2) for copy in (fixed, moving)]
        else:
            method.SetMetricAsCorrelation()
            images = [_detail(copy.values, size * 0.7) for copy in (fixed, moving)]
        method.SetMetricFixedMask(fixed.known)
        method.SetMetricMovingMask(moving.known)
        method.SetMetricSamplingStrategy(method.RANDOM)
        method.SetMetricSamplingPercentage(min(_SAMPLES / shrink / pixels, 1), _SEED)
        method.SetMetricUseFixedImageGradientFilter(False)
        method.SetMetricUseMovingImageGradientFilter(False)
        method.SetInterpolator(sitk.sitkLinear)
        method.SetOptimizerAsRegularStepGradientDescent(size / 2, size / 100, 60, 0.6, 1e-12)
        method.SetOptimizerScalesFromPhysicalShift()
        transform = type(best)(best)
        method.SetInitialTransform(transform, inPlace=True)
        with suppress(RuntimeError):  # Blank, or slid apart. The last fit stands, and is judged as it is.
            method.Execute(*images)
            best = transform
    return best


def agreement(
    fixed: Copy, moving: Copy, transform: sitk.Transform, coarseness: float = 1
) -> tuple[float, float]:
    """The correlation of their fine detail, and the share of the smaller exam that the other covers."""
    moved = sitk.Resample(moving.values, fixed.values, transform, useNearestNeighborExtrapolator=True)
    known = sitk.Resample(moving.known, fixed.known, transform, sitk.sitkNearestNeighbor) & fixed.known
    shared = sitk.GetArrayFromImage(known).astype(bool)
    smaller = min(sitk.GetArrayViewFromImage(copy.known).sum() for copy in (fixed, moving))
    sigma = max(fixed.values.GetSpacing()) * coarseness
    first, second = (sitk.GetArrayFromImage(_detail(each, sigma))[shared] for each in (fixed.values, moved))
    spread = math.sqrt(float(first @ first) * float(second @ second))
    return abs(float(first @ second)) / spread if spread else 0.0, float(shared.sum() / max(smaller, 1))


def _detail(values: sitk.Image, sigma: float) -> sitk.Image:
    """A band of sizes, levelled so that ribs and vessels count nearly as much as the body's outline."""
    band = _blurred(values, sigma) - _blurred(values, sigma * 4)
    strength = _blurred(sitk.Abs(band), sigma * 8)
    floor = float(sitk.GetArrayViewFromImage(strength).mean()) / 2 + 1e-6
    return sitk.Divide(band, strength + floor)


def _blurred(values: sitk.Image, sigma: float) -> sitk.Image:
    return sitk.SmoothingRecursiveGaussian(values, sigma)


def _centre(image: sitk.Image) -> Array:
    return np.array(image.TransformContinuousIndexToPhysicalPoint([(n - 1) / 2 for n in image.GetSize()]))


def matrix_of(transform: sitk.Transform) -> Array:
    matrix, n = np.eye(4), transform.GetDimension()
    matrix[:n, :n] = np.reshape(transform.GetMatrix(), (n, n))
    matrix[:n, 3] = transform.TransformPoint([0] * n)
    return matrix
