"""Worked examples from the literature. Each figure must match to the last digit that its source prints."""

from decimal import Decimal

import numpy as np
import pytest

from medreview.stats.agreement import Sums, cohen_kappa, terms
from medreview.stats.intervals import wilson
from medreview.stats.mcnemar import mcnemar


def printed(figure):
    return pytest.approx(float(figure), abs=0.5 * 10.0 ** Decimal(figure).as_tuple().exponent)


def rated(subjects):
    """Each word is one subject, and each of its digits the category that one rater chose."""
    categories = sorted(set(subjects) - {" "})
    counts = [[subject.count(category) for category in categories] for subject in subjects.split()]
    return Sums(terms(np.array(counts, float)).sum(axis=0))


def crossed(table):
    """Two raters, from the table of one's categories against the other's."""
    return rated("".join(f"{first}{second} " * count for (first, second), count in np.ndenumerate(table)))


# Krippendorff 2011, "Computing Krippendorff's Alpha-Reliability": 12 units, 4 observers, 7 ratings missing.
WITH_GAPS = "111 2232 3333 3333 2222 1234 4444 1121 2222 555 11 3"


def test_fleiss_kappa_of_his_psychiatric_diagnoses():
    # Fleiss 1971, doi:10.1037/h0031619: 30 patients, 6 raters. The digits are those of R's irr package.
    patients = (
        "444444 222555 233335 555555 222444 113333 333355 113334 114444 555555 "
        "144444 124444 222333 144444 224445 333335 111455 111112 224444 133555 "
        "555555 244444 224555 114444 144445 222224 111155 224444 133333 555555"
    )
    assert rated(patients).fleiss_kappa() == printed("0.4302445")


def test_fleiss_kappa_of_fourteen_raters():
    # The worked example in Wikipedia's "Fleiss' kappa". A column here is a subject, and a row a category.
    counts = [
        [0, 0, 0, 0, 2, 7, 3, 2, 6, 0],
        [0, 2, 0, 3, 2, 7, 2, 5, 5, 2],
        [0, 6, 3, 9, 8, 0, 6, 3, 2, 2],
        [0, 4, 5, 2, 1, 0, 3, 2, 1, 3],
        [14, 2, 6, 0, 1, 0, 0, 2, 0, 7],
    ]
    assert Sums(terms(np.array(counts, float).T).sum(axis=0)).fleiss_kappa() == printed("0.210")


def test_krippendorffs_alpha_ignores_a_unit_with_one_rating():
    assert rated(WITH_GAPS).krippendorff_alpha() == printed("0.743")


def test_gwets_coefficients_with_missing_ratings():
    # Gwet 2014, Handbook of Inter-Rater Reliability, as printed in the documentation of irrCAC.
    assert rated(WITH_GAPS).gwet_ac1() == printed("0.77544")
    assert rated(WITH_GAPS).fleiss_kappa() == printed("0.76117")
    assert crossed([[13, 0, 0], [0, 20, 7], [0, 4, 56]]).gwet_ac1() == printed("0.84933")


def test_the_kappa_paradox():
    # Gwet 2008, doi:10.1348/000711006X126600: high agreement on a rare finding, and a kappa below 0.
    table = np.array([[118, 5], [2, 0]])
    assert crossed(table).observed() == printed("0.944")
    assert cohen_kappa(table) == printed("-0.0234")
    assert crossed(table).gwet_ac1() == printed("0.9408")


@pytest.mark.parametrize(
    ("table", "kappa"), [([[20, 5], [10, 15]], "0.400"), ([[45, 15], [25, 15]], "0.1304")]
)
def test_cohens_kappa(table, kappa):
    # The examples in Wikipedia's "Cohen's kappa".
    assert cohen_kappa(np.array(table)) == printed(kappa)


@pytest.mark.parametrize(
    ("count", "total", "low", "high"),
    [
        (81, 263, "0.2553", "0.3662"),
        (15, 148, "0.0624", "0.1605"),
        (0, 20, "0.0000", "0.1611"),
        (1, 29, "0.0061", "0.1718"),
    ],
)
def test_wilsons_interval(count, total, low, high):
    # Newcombe 1998, Statistics in Medicine 17:857, method 3.
    share = wilson(count, total)
    assert (share.low, share.high) == (printed(low), printed(high))


def test_mcnemars_test():
    # Armitage and Berry 1994, Statistical Methods in Medical Research, p. 127, as worked by StatsDirect.
    small = mcnemar(12, 2)
    assert small.chi2_corrected == printed("5.785714")
    assert (small.p_corrected, small.p_exact) == (printed("0.0162"), printed("0.0129"))
    # The reference values in statsmodels' test_mcnemar_chisquare.
    large = mcnemar(121, 59)
    assert (large.chi2_corrected, large.p_corrected) == (printed("20.67222"), printed("5.450095e-06"))
