import numpy as np
import pytest

from medreview.stats.paired import paired_difference


def pairs(both, first_only, second_only, neither):
    counts = both, first_only, second_only, neither
    return np.repeat([True, True, False, False], counts), np.repeat([True, False, True, False], counts)


@pytest.mark.parametrize(
    ("table", "low", "high"),
    [((36, 12, 2, 0), 0.0569, 0.3404), ((20, 12, 2, 16), 0.0562, 0.3292)],  # Newcombe 1998, method 10.
)
def test_the_interval_is_newcombes(table, low, high):
    found = paired_difference(*pairs(*table), np.arange(50))
    assert (found.value, found.low, found.high) == pytest.approx((0.2, low, high), abs=1e-4)


def test_two_runs_that_always_agree_may_still_differ():
    found = paired_difference(*pairs(10, 0, 0, 0), np.arange(10))
    assert found.high == -found.low == pytest.approx(3.8415 / 13.8415, abs=1e-4)  # Wilson's, for 0 of 10.


def test_asking_each_patient_ten_times_does_not_narrow_it():
    first, second = pairs(20, 12, 2, 16)
    found = paired_difference(first.repeat(10), second.repeat(10), np.arange(50).repeat(10))
    reach = 1.959964 * np.std(first.astype(int) - second, ddof=1) / np.sqrt(50)
    assert (found.low, found.high) == pytest.approx((0.2 - reach, 0.2 + reach))
