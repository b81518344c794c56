"""The difference between two shares of the same samples, with its 95% interval."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from medreview.stats.intervals import Estimate, wilson

_Z = NormalDist().inv_cdf(0.975)


def paired_difference(
    first: NDArray[np.bool_], second: NDArray[np.bool_], patients: NDArray[np.int64]
) -> Estimate:
    """Newcombe's interval, widened on either side to one that takes patients as clusters."""
    total = len(first)
    if not total:
        return Estimate()
    change, low, high = _newcombe(int(first.sum()), int(second.sum()), int((first & second).sum()), total)
    clusters = np.count_nonzero(np.bincount(patients))
    if 1 < clusters < total:
        residuals = np.bincount(patients, first.astype(float) - second - change)
        error = math.sqrt(clusters / (clusters - 1) * (residuals**2).sum()) / total
        low, high = min(low, change - _Z * error), max(high, change + _Z * error)
    return Estimate(change, max(low, -1.0), min(high, 1.0))


def _newcombe(first: int, second: int, both: int, total: int) -> tuple[float, float, float]:
    """Method 10 of Newcombe, Statistics in Medicine 1998;17:2635. It joins the two Wilson intervals."""
    covariance: float = both * total - first * second
    if covariance > 0:
        covariance = max(covariance - total / 2, 0)
    margins = first * (total - first) * second * (total - second)
    correlation = covariance / math.sqrt(margins) if margins else 0.0

    def joined(one: float, other: float) -> float:
        return math.sqrt(max(one**2 - 2 * correlation * one * other + other**2, 0))

    first_below, first_above = _reach(first, total)
    second_below, second_above = _reach(second, total)
    change = (first - second) / total
    return change, change - joined(first_below, second_above), change + joined(first_above, second_below)


def _reach(count: int, total: int) -> tuple[float, float]:
    """How far Wilson's interval goes below the share, and how far above."""
    share = wilson(count, total)
    assert share.low is not None and share.high is not None
    return count / total - share.low, share.high - count / total
