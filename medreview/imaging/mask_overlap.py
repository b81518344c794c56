"""Compares outlines of one structure on one grid, voxel by voxel. None is an empty mask."""

from collections.abc import Sequence

import numpy as np

from medreview.imaging.structure import Structure


def dice(one: Structure | None, other: Structure | None) -> float:
    """Two empty masks agree fully."""
    total = _voxels(one) + _voxels(other)
    return 2 * _voxels(covered_by([one, other], 2)) / total if total else 1.0


def volume_difference(one: Structure | None, other: Structure | None) -> float:
    """As a share of their mean, so from 0 to 2."""
    first, second = _voxels(one), _voxels(other)
    return 2 * abs(first - second) / (first + second) if first + second else 0.0


def majority(outlines: Sequence[Structure | None]) -> Structure | None:
    """What at least half of them cover, as in LIDC's 50% consensus."""
    return covered_by(outlines, (len(outlines) + 1) // 2)


def disputed(outlines: Sequence[Structure | None]) -> Structure | None:
    """What some of them cover, and not all."""
    some, every = covered_by(outlines, 1), covered_by(outlines, len(outlines))
    if some is None or every is None:
        return some
    voxels = some.voxels.copy()
    (i0, j0, k0), (i1, j1, k1) = every.low - some.low, every.high - some.low
    voxels[k0:k1, j0:j1, i0:i1] &= ~every.voxels
    return Structure.cropped(some.name, some.label, voxels, some.low)


def covered_by(outlines: Sequence[Structure | None], least: int) -> Structure | None:
    drawn = [each for each in outlines if each]
    if len(drawn) < max(least, 1):
        return None
    low = np.min([each.low for each in drawn], axis=0)
    votes = np.zeros((np.max([each.high for each in drawn], axis=0) - low)[::-1], np.uint8)
    for each in drawn:
        (i0, j0, k0), (i1, j1, k1) = each.low - low, each.high - low
        votes[k0:k1, j0:j1, i0:i1] += each.voxels
    return Structure.cropped(drawn[0].name, drawn[0].label, votes >= least, low)


def _voxels(structure: Structure | None) -> int:
    return int(np.count_nonzero(structure.voxels)) if structure else 0
