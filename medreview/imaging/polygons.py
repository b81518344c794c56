"""Fills closed outlines on a grid of pixels."""

from collections.abc import Sequence

import numpy as np

from medreview.imaging.grid import Array

_ON_A_CENTRE = 0.05  # Pixels. Points are stored with few decimals.


def filled(outlines: Sequence[Array], width: int, height: int) -> Array:
    """[y, x]: the pixels whose centres lie inside an odd number of the outlines.

    So an outline within another is a hole. Points are (x, y), with the first pixel's centre at (0.5, 0.5).
    """
    starts = np.concatenate(outlines) - 0.5
    ends = np.concatenate([np.roll(each, -1, axis=0) for each in outlines]) - 0.5
    # An outline that was traced from a mask runs through the centres of that mask's outermost pixels.
    is_traced = bool((np.abs(starts - np.rint(starts)) < _ON_A_CENTRE).all())
    if is_traced:
        starts, ends = np.rint(starts), np.rint(ends)
    rows, crossings = _crossings(starts, ends, height)
    turns = np.zeros((height, width + 1), np.uint8)
    np.bitwise_xor.at(turns, (rows, np.ceil(crossings).clip(0, width).astype(int)), 1)
    inside = np.bitwise_xor.accumulate(turns, axis=1)[:, :width].astype(bool)
    if is_traced:
        _add_edges(inside, starts, ends, np.c_[crossings, rows])
    return inside


def _add_edges(inside: Array, starts: Array, ends: Array, crossings: Array) -> None:
    height, width = inside.shape
    touched = np.r_[starts, crossings]
    is_centre = (touched == np.rint(touched)) & (touched >= 0) & (touched < (width, height))
    x, y = touched[is_centre.all(axis=1)].astype(int).T
    inside[y, x] = True
    along_a_row = (starts[:, 1] == ends[:, 1]) & np.isin(starts[:, 1], np.arange(height))
    for start, end in zip(starts[along_a_row], ends[along_a_row], strict=True):
        left, right = sorted((start[0], end[0]))
        inside[int(start[1]), max(int(left), 0) : max(int(right) + 1, 0)] = True


def _crossings(starts: Array, ends: Array, height: int) -> tuple[Array, Array]:
    """The row and the x at which each edge crosses a row of centres. An edge holds only its lower end."""
    first, last = np.ceil(np.sort([starts[:, 1], ends[:, 1]], axis=0)).clip(0, height).astype(int)
    counts = last - first
    edge = np.repeat(np.arange(len(starts)), counts)
    rows = first[edge] + np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge]
    (x0, y0), (x1, y1) = starts[edge].T, ends[edge].T
    return rows, x0 + (rows - y0) * (x1 - x0) / (y1 - y0)
