import numpy as np
import pytest
from scipy import stats

from voxdecode.inference import zhang


@pytest.mark.parametrize(
    ("trials", "classes", "plain", "corrected"),
    [(672, 8, 14.58, 15.33), (336, 4, 28.87, 30.06), (168, 2, 56.55, 58.33)],
)
def test_significant_means_strictly_above_the_critical_value(trials, classes, plain, corrected):
    for alpha, expected in [(0.05, plain), (0.05 / 3, corrected)]:
        critical = zhang.critical_accuracy(trials, 1 / classes, alpha)
        assert round(100 * critical, 2) == expected
        at, above = zhang.binomial_p(critical + np.array([0, 1e-5]), trials, 1 / classes)
        assert above <= alpha < at


def test_binomial_p_is_scipys():
    expected = stats.binomtest(98, 672, 0.125, "greater").pvalue
    assert zhang.binomial_p(98 / 672, 672, 0.125) == pytest.approx(expected)


def test_unequal_classes_count_for_less():
    assert zhang.binomial_trials(np.repeat([0, 1, 2], 20)) == 60
    assert zhang.binomial_trials(np.repeat([0, 1], [90, 10])) == 36


@pytest.mark.parametrize(("t", "published"), [(3.79, 0.019), (3.22, 0.035), (6.18, 0.0025)])
def test_slope_tests_give_the_papers_p_values(t, published):
    spread = stats.zscore(np.arange(6), ddof=1)
    statistic, p = zhang.slope_test(spread + t / np.sqrt(6))
    assert statistic == pytest.approx(t)
    assert zhang.bonferroni(p, 3) == pytest.approx(published, rel=0.04)


def test_slopes_need_two_sizes_and_some_spread():
    assert zhang.slope(np.array([10, 20, 40]), np.array([0.1, 0.2, 0.4])) == pytest.approx(0.01)
    assert np.isnan(zhang.slope(np.array([10]), np.array([0.5])))
    assert np.isnan(zhang.slope_test(np.zeros(6))).all()
