import numpy as np
import pytest

from medreview.stats.intervals import Resampled, samples_needed, wilson
from medreview.stats.mcnemar import mcnemar


def test_intervals_widen_when_a_patients_samples_go_together():
    rows = np.column_stack([np.arange(1000) < 500, np.ones(1000)])
    for per_patient in (1, 10):
        mean = Resampled(rows, np.arange(1000) // per_patient).estimate(lambda s: s[..., 0] / s[..., 1])
        assert mean.high - mean.low == pytest.approx(2 * 1.96 * 0.5 / (1000 / per_patient) ** 0.5, rel=0.12)


@pytest.mark.parametrize(("bound", "expected"), [(0.05, 0.0), (0.01, 0.0), (0.1, 0.05)])
def test_the_samples_needed_are_the_fewest_that_reach_the_bound(bound, expected):
    n = samples_needed(bound, expected)
    assert wilson(expected * n, n).high <= bound < wilson(expected * (n - 1), n - 1).high


@pytest.mark.parametrize(("first", "second", "p"), [(0, 0, 1), (3, 3, 1), (0, 5, 2 / 32), (1, 9, 22 / 1024)])
def test_mcnemars_exact_test_is_the_binomial_tail(first, second, p):
    assert mcnemar(first, second).p_exact == mcnemar(second, first).p_exact == pytest.approx(p)
