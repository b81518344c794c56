"""Finds the pictures that show the same thing, among many.

Any two chest films correlate well, so a signature holds fine detail alone, with its contrast evened out.
That also makes it all but the same in another window. It is kept as cosine coefficients: the first few
make a short list cheaply, mirroring only changes the sign of every other column, and a negative
the sign of all.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import PIL.Image

from medreview.imaging.grid import Array

SIDE = 128  # Of the grey picture that a signature is made from.
_THUMBNAIL, _RIM = 64, 3  # Frames and collimators' edges lie in the rim, and are alike between patients.
_KEPT, _COARSE = 40, 18  # Coefficients along each side.
WHOLE, TRIMMED = 0, 1  # The views in a signature: the picture, and the box around the body.
SIGNATURE_SHAPE = (2, _KEPT, _KEPT)
_DETAIL_PIXELS = {WHOLE: 1.5, TRIMMED: 2.0}
_FLAT_SHARE = 0.1  # Where detail is weaker than this share of its mean, it is noise, and is not raised.
_SHORTLISTED = 0.58
_MOST_SHORTLISTED = 32  # For one picture.
_SCORES_AT_ONCE = 8_000_000


class Match(NamedTuple):
    first: int
    second: int
    view: int
    likeness: float


def signature(grey: PIL.Image.Image) -> Array:
    views = {WHOLE: None, TRIMMED: _body_box(np.asarray(grey))}
    size, bilinear = (_THUMBNAIL, _THUMBNAIL), PIL.Image.Resampling.BILINEAR
    floats = grey.convert("F")
    return np.stack(
        [
            _coefficients(np.asarray(floats.resize(size, bilinear, box)), _DETAIL_PIXELS[view])
            for view, box in views.items()
        ]
    )


def _body_box(pixels: Array) -> tuple[int, int, int, int] | None:
    background = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]))
    body = np.abs(pixels - np.float32(background)) > 0.08 * np.ptp(pixels)
    columns, rows = (np.flatnonzero(body.sum(axis=axis) > SIDE / 10) for axis in (0, 1))
    if min(len(rows), len(columns)) < SIDE / 8:
        return None
    return columns[0], rows[0], columns[-1] + 1, rows[-1] + 1


def _coefficients(thumbnail: Array, detail_pixels: float) -> Array:
    blur = _blur(detail_pixels)
    detail = thumbnail - blur @ thumbnail @ blur.T
    energy = detail**2
    evened = detail / np.sqrt(blur @ energy @ blur.T + _FLAT_SHARE * energy.mean() + 1e-3)
    coefficients = _cosines() @ evened[_RIM:-_RIM, _RIM:-_RIM] @ _cosines().T
    coefficients[0, 0] = 0  # The mean.
    return np.rint(coefficients * (127 / max(np.abs(coefficients).max(), 1))).astype(np.int8)


@cache
def _blur(pixels: float) -> Array:
    places = np.arange(_THUMBNAIL)
    weights = np.exp(-0.5 * ((places[:, None] - places) / pixels) ** 2)
    weights[weights < 1e-6] = 0  # Tinier numbers would slow every product down.
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@cache
def _cosines() -> Array:
    side = _THUMBNAIL - 2 * _RIM
    waves = np.cos(np.pi * np.arange(_KEPT)[:, None] * (np.arange(side) + 0.5) / side)
    return (waves / np.linalg.norm(waves, axis=1, keepdims=True)).astype(np.float32)


def matches(signatures: Array, these: Array, among: Array, view: int, least: float) -> Iterator[list[Match]]:
    """Of each of `these` rows with the rows `among`. It yields often, so that a caller can stop it."""
    even, odd = _halves(signatures[among, view, :_COARSE, :_COARSE])
    step = max(_SCORES_AT_ONCE // len(among), 1)
    for start in range(0, len(these), step):
        some = these[start : start + step]
        own_even, own_odd = _halves(signatures[some, view, :_COARSE, :_COARSE])
        scores = own_odd @ odd.T
        np.abs(scores, out=scores)
        unmirrored = own_even @ even.T
        scores += np.abs(unmirrored, out=unmirrored)
        found = []
        for row in np.flatnonzero(scores.max(axis=1) >= _SHORTLISTED):
            listed = np.flatnonzero(scores[row] >= _SHORTLISTED)
            best = among[listed[np.argsort(-scores[row, listed])[:_MOST_SHORTLISTED]]]
            found += _close_matches(signatures, int(some[row]), best, view, least)
        yield found


def _close_matches(signatures: Array, one: int, others: Array, view: int, least: float) -> list[Match]:
    even, odd = _halves(signatures[np.append(others, one), view])
    scores = np.abs(even[:-1] @ even[-1]) + np.abs(odd[:-1] @ odd[-1])
    return [
        Match(one, int(other), view, min(float(score), 1))
        for other, score in zip(others, scores, strict=True)
        if score >= least and other != one
    ]


def _halves(coefficients: Array) -> tuple[Array, Array]:
    """Those that a mirror keeps, and those whose sign it changes. Together they have length 1."""
    even, odd = (
        coefficients[..., first::2].reshape(len(coefficients), -1).astype(np.float32) for first in (0, 1)
    )
    lengths = np.sqrt(np.einsum("ij,ij->i", even, even) + np.einsum("ij,ij->i", odd, odd)).clip(min=1)
    return even / lengths[:, None], odd / lengths[:, None]
