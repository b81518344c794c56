import numpy as np
import pytest
from simulated_reading import WAYS, trial

from medreview.stats.intervals import corrected_wilson
from medreview.stats.unread import Findings, Found, WrongShare


def drawn(count, reads, wrong, each=1):
    findings = Findings.of_unread(count)
    findings.patient[:] = np.arange(count) // each
    findings.found[:reads], findings.is_random[:reads] = Found.RIGHT, True
    findings.found[:wrong] = Found.WRONG
    return findings


@pytest.mark.parametrize(
    ("count", "total", "limits"),
    [
        (81, 263, (0.2535, 0.3682)),
        (15, 148, (0.0598, 0.1644)),
        (0, 20, (0, 0.2005)),
        (1, 29, (0.0018, 0.1963)),
    ],
)
def test_the_interval_is_that_of_newcombes_table(count, total, limits):
    assert corrected_wilson(count / total, total) == pytest.approx(limits, abs=5e-5)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("errors", ["rare", "clustered"])
def test_intervals_hold_the_truth_and_the_estimate_has_no_bias(errors, way):
    came, left, bias, width = trial(errors, way, runs=150)
    assert min(came, left) >= 0.93
    assert abs(bias) < 0.01
    assert width < 0.25


def test_errors_in_one_patient_say_less_than_as_many_in_ten():
    apart, together = (WrongShare(drawn(1000, 100, 10, each)).as_they_came() for each in (1, 10))
    assert apart.value == together.value == pytest.approx(0.1)
    assert together.high - together.low > 2 * (apart.high - apart.low)


def test_open_samples_widen_the_interval_and_leave_the_value():
    findings = drawn(100, 100, 9)
    findings.found[90:] = Found.OPEN
    came = WrongShare(findings).as_they_came()
    assert (came.value, came.low, came.high) == pytest.approx((0.10, 0.09, 0.19))


@pytest.mark.parametrize("reads", [0, 30])
def test_reading_as_many_more_as_advised_is_just_enough(reads):
    more = WrongShare(drawn(2000, reads, 0)).reads_to_decide(0.05)
    highs = [WrongShare(drawn(2000, reads + count, 0)).remaining().high for count in (more - 1, more)]
    assert highs[1] <= 0.05 < highs[0]
