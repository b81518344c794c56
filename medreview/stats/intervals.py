"""95% intervals: by resampling patients, and Wilson's for a share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from medreview.domain.errors import MedReviewError
from medreview.stats.agreement import Floats

RESAMPLES = 2000
_AT_ONCE = 100
# Resampling is as slow as there are distinct sums, so those of many patients are rounded to a step.
_MANY, _STEP = 200, 0.05
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    value: float | None = None
    low: float | None = None
    high: float | None = None

    def text(self, style: str = ".2f") -> str:
        if self.value is None:
            return "undefined"
        if self.low is None or self.low == self.high:  # Resamples that are all alike show no certainty.
            return f"{self.value:{style}} (interval undefined)"
        return f"{self.value:{style}} ({self.low:{style}} to {self.high:{style}})"


class Resampled:
    """Sums of per-sample terms, over all patients and over patients drawn with replacement."""

    def __init__(self, terms: Floats, patients: NDArray[np.int64]) -> None:
        distinct, patient_of = np.unique(patients, return_inverse=True)
        by_patient = np.zeros((len(distinct), terms.shape[1]))
        np.add.at(by_patient, patient_of, terms)
        self._total = by_patient.sum(axis=0)
        self._draws = _drawn_sums(by_patient) if len(distinct) > 1 else by_patient[:0]

    def estimate(self, statistic: Callable[[Floats], Floats]) -> Estimate:
        with np.errstate(invalid="ignore", divide="ignore"):
            value, drawn = float(statistic(self._total)), statistic(self._draws)
        if not math.isfinite(value):
            return Estimate()
        drawn = drawn[np.isfinite(drawn)]
        if len(drawn) < RESAMPLES / 2:
            return Estimate(value)
        low, high = np.percentile(drawn, (2.5, 97.5)).round(12).tolist()
        return Estimate(value, low, high)


def _drawn_sums(by_patient: Floats) -> Floats:
    # Patients with equal sums are drawn as one kind, which is quicker and does not depend on their order.
    kinds, counts = np.unique(by_patient.round(12), axis=0, return_counts=True)
    chance, shares = np.random.default_rng(0), counts / len(by_patient)
    draws = (chance.multinomial(len(by_patient), shares, _AT_ONCE) for _ in range(RESAMPLES // _AT_ONCE))
    return np.vstack([each.astype(float) @ kinds for each in draws])


def mean_by_patient(scores: Floats, patients: NDArray[np.int64]) -> Estimate:
    """The mean of scores from 0 to 1. It has no interval where the resamples are all alike."""
    mean = float(scores.mean())
    _, patient_of, counts = np.unique(patients, return_inverse=True, return_counts=True)
    sums = np.bincount(patient_of, scores).astype(float)
    if len(counts) > _MANY:
        sums = (sums / _STEP).round() * _STEP
    resampled = Resampled(np.column_stack([sums, counts]), np.arange(len(counts)))
    rough = resampled.estimate(lambda total: total[..., 0] / total[..., 1])
    if rough.value is None or rough.low is None or rough.high is None or rough.low == rough.high:
        return Estimate(mean)
    rounding = mean - rough.value
    return Estimate(mean, max(0.0, rough.low + rounding), min(1.0, rough.high + rounding))


def wilson(count: float, total: int) -> Estimate:
    if not total:
        return Estimate()
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return Estimate(count / total, max(0.0, centre - half), min(1.0, centre + half))


def corrected_wilson(share: float, total: float | Floats) -> tuple[Floats, Floats]:
    """With the continuity correction (Newcombe 1998, method 4), which also holds for rare errors."""

    def limit(sign: int) -> Floats:
        moved = np.clip(share + sign / (2 * total), 0, 1)
        half = _Z * np.sqrt(total * moved * (1 - moved) + _Z**2 / 4)
        return np.asarray(
            np.clip((total * moved + _Z**2 / 2 + sign * half) / (total + _Z**2), 0, 1).round(12)
        )

    return limit(-1), limit(1)


def samples_needed(bound: float, expected: float = 0.0) -> int:
    """How many random samples put Wilson's upper limit at `bound`, if the error rate found is `expected`."""
    if not 0 <= expected < bound < 1:
        raise MedReviewError("The bound must be a share below 1, and above the error rate that you expect.")
    return math.ceil(_Z**2 * bound * (1 - bound) / (bound - expected) ** 2)
