import numpy as np
import pytest
from scipy import stats

from voxdecode.inference.sign_flip import sign_flip_test


def differences(subjects):
    return np.random.default_rng(subjects).normal(0.4, 1, subjects)


@pytest.mark.parametrize(
    "values", [differences(5), differences(11), np.array([0, 1, 1, -1, 2, 0.0])]
)
def test_p_is_that_of_all_sign_flips(values):
    options = {"permutation_type": "samples", "alternative": "greater", "n_resamples": np.inf}
    expected = stats.permutation_test([values], np.mean, **options).pvalue
    assert sign_flip_test(values, 0.05).p == pytest.approx(expected)


@pytest.mark.parametrize("subjects", [5, 6, 12, 25])
def test_the_interval_holds_the_shifts_that_the_test_accepts(subjects):
    values = differences(subjects)
    test = sign_flip_test(values, 0.05)
    for shifted in (values - test.low, test.high - values):
        assert sign_flip_test(shifted + 1e-7, 0.05).p <= 0.05 < sign_flip_test(shifted, 0.05).p


def test_sampled_flips_agree_with_the_t_test():
    values = differences(40) - 0.2
    expected = stats.ttest_1samp(values, 0, alternative="greater").pvalue
    assert sign_flip_test(values, 0.05).p == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("subjects", "alpha"), [(4, 0.05), (4, 0.2), (6, 0.01)])
def test_too_few_subjects_give_only_the_difference(subjects, alpha):
    test = sign_flip_test(np.ones(subjects), alpha)
    assert test.difference == 1 and np.isnan([test.p, test.low, test.high]).all()
