"""Fits two pictures by their large shapes, such as lungs and mediastinum, when fine detail does not match."""

import math
from itertools import product

import numpy as np
import SimpleITK as sitk

from medreview.imaging.alignment import PICTURE_SIDE
from medreview.imaging.fitting import Copy
from medreview.imaging.grid import Array

_STEP = 4  # Pixels of a copy in one cell.
_CELLS = PICTURE_SIDE * 3 // 2 // _STEP  # Room for the shifts that leave half of a picture covered.
_LEAST_OVERLAP = 0.5
_NEARLY = 0.8  # A fit of detail is the more exact, if it is in the right place at all.
_ZOOMS = np.linspace(-0.35, 0.35, 11)  # Logarithms: 0.7 to 1.42 times.
_STRETCHES = (-0.06, 0, 0.06)
_TURNS = np.radians((-8, -4, 0, 4, 8))
_GRID_STEPS = np.array([0.07, 0.06, math.radians(4)])


def fit_coarsely(fixed: Copy, moving: Copy, rival: sitk.Transform) -> sitk.Transform:
    """The pose that lays the large shapes over each other best, or `rival` if that does nearly as well."""
    if min(*fixed.values.GetSize(), *moving.values.GetSize()) < 4 * _STEP:  # Too narrow to blur.
        return rival
    target, shapes = _spectra(_shapes(fixed), sitk.AffineTransform(2)).conj(), _shapes(moving)

    def best_shift(pose: Array) -> tuple[float, sitk.Transform, Array]:
        fit = _transform(*pose)
        scores = _scores(target, _spectra(shapes, fit))
        fit.SetTranslation(fit.TransformPoint(_peak(scores).tolist()))
        return float(scores.max()) * _plausibility(fit), fit, pose

    tried = [best_shift(np.array(pose)) for pose in product(_ZOOMS, _STRETCHES, _TURNS)]
    score, fit, pose = max(tried, key=lambda each: each[0])
    for steps in (_GRID_STEPS / 2, _GRID_STEPS / 4):
        tried = [best_shift(pose + steps * move) for move in product((-1, 0, 1), repeat=3)]
        score, fit, pose = max(tried, key=lambda each: each[0])
    # Absolute, as the rival may have matched a negative.
    rival_score = abs(_scores(target, _spectra(shapes, rival))[0, 0]) * _plausibility(rival)
    return fit if score * _NEARLY > rival_score else rival


def _shapes(copy: Copy) -> tuple[sitk.Image, sitk.Image]:
    """The large shapes, and where they are known."""
    # The opening takes out what is thin and bright: leads, tubes and letters.
    opened = sitk.GrayscaleMorphologicalOpening(sitk.BinShrink(copy.values, [2, 2]), [2, 2])
    smooth = sitk.SmoothingRecursiveGaussian(sitk.BinShrink(opened, [_STEP // 2] * 2), 4)
    # Each row against itself: from neck to belly, the shading changes with posture, exposure and fluid.
    band = smooth - sitk.RecursiveGaussian(smooth, 24, direction=0)
    # Levelled, so that an opaque lung counts nearly as much as a black border.
    strength = sitk.SmoothingRecursiveGaussian(sitk.Abs(band), 40)
    floor = float(sitk.GetArrayViewFromImage(strength).mean()) / 2 + 1e-6
    known = sitk.BinShrink(sitk.Cast(copy.known, sitk.sitkFloat32), [_STEP] * 2)
    return sitk.Divide(band, strength + floor), known


def _transform(zoom: float, stretch: float, turn: float) -> sitk.Transform:
    cosine, sine = math.cos(turn), math.sin(turn)
    matrix = np.array([[cosine, -sine], [sine, cosine]]) * np.exp([zoom + stretch, zoom - stretch])
    return sitk.AffineTransform(matrix.ravel().tolist(), (0, 0))


def _plausibility(fit: sitk.Transform) -> float:
    """Shapes say little about size, so a zoom or a stretch has to earn its place."""
    most, least = np.log(np.linalg.svd(np.reshape(fit.GetMatrix(), (2, 2)), compute_uv=False))
    return math.exp(-(((most + least) / 2) ** 2) - (most - least) ** 2)


def _spectra(shapes: tuple[sitk.Image, sitk.Image], fit: sitk.Transform) -> Array:
    """Of the moved shapes to the powers 0, 1 and 2: all that a correlation over their overlap needs."""
    field = [_CELLS] * 2, fit, sitk.sitkLinear, [-_STEP * (_CELLS - 1) / 2] * 2, [_STEP] * 2
    values, known = (sitk.GetArrayFromImage(sitk.Resample(each, *field)).astype(float) for each in shapes)
    return np.fft.rfft2([known, known * values, known * values**2])


def _scores(first: Array, second: Array) -> Array:
    """For every shift, the correlation within the overlap: what one film cuts off must not pull the other."""
    sums = np.fft.irfft2(first[[0, 1, 0, 2, 0, 1]] * second[[0, 0, 1, 0, 2, 1]])
    count, a, b, aa, bb, ab = np.maximum(sums[0], 1), *sums[1:]
    spread = np.sqrt(np.maximum((aa - a * a / count) * (bb - b * b / count), 1))
    overlap = count / max(min(first[0, 0, 0].real, second[0, 0, 0].real), 1)
    return np.where(overlap > _LEAST_OVERLAP, (ab - a * b / count) / spread * np.sqrt(overlap), 0)


def _peak(scores: Array) -> Array:
    """The best shift, between cells by a parabola through its neighbours."""
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    shift = []
    for line, at in ((scores[row], column), (scores[:, column], row)):
        before, top, after = line.take([at - 1, at, at + 1], mode="wrap")
        between = (after - before) / (2 * (2 * top - before - after) or 1)
        shift.append((at + _CELLS // 2) % _CELLS - _CELLS // 2 + between)
    return np.array(shift) * _STEP
