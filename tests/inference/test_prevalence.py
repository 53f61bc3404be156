from itertools import product

import numpy as np
import pytest

from voxdecode.inference.prevalence import fails_order_audit, prevalence
from voxdecode.inference.within.scores import Scores

NO, YES = np.array([False]), np.array([True])


def scores(observed, null):
    """One region and set, from (subject,) and (permutation, subject)."""
    return Scores(np.asarray(observed)[:, None, None], null[..., None, None, None])


def test_the_product_of_tails_equals_counting_all_second_level_permutations():
    values = np.random.default_rng(0).random((40, 3))
    values[0] = 0.95, 0.8, 0.9
    p = np.mean([min(row) >= 0.8 for row in product(*values.T)])
    found = prevalence(scores(values[0], values[1:]), NO, 0.05)
    root = p ** (1 / 3)
    assert found.lower_bound == pytest.approx((0.05 ** (1 / 3) - root) / (1 - root))
    assert found.p_majority == pytest.approx((0.5 * root + 0.5) ** 3)


def test_six_subjects_approach_their_ceiling():
    found = prevalence(scores(np.ones(6), np.zeros((1000, 6))), NO, 0.05)
    assert round(found.ceiling, 2) == 0.61
    assert found.ceiling - 0.001 < found.lower_bound < found.ceiling


def test_subjects_who_move_together_count_as_one():
    shared = np.tile(np.linspace(0, 1, 100)[:, None], 6)
    independent = np.random.default_rng(0).permuted(shared, axis=0)
    alike, apart = (prevalence(scores([0.85] * 6, x), NO, 0.05) for x in (shared, independent))
    assert alike.lower_bound == 0 and alike.p_majority > 0.15
    assert apart.lower_bound > 0.5 and apart.p_majority < 0.05


def test_a_failed_order_audit_withholds_it():
    failed = fails_order_audit(np.array([1, 0, 0, 0], bool), np.array([1, 0.04, 0.5, np.nan]), 0.05)
    assert failed.tolist() == [True, True, False, False]
    found = prevalence(scores(np.ones(6), np.zeros((100, 6))), YES, 0.05)
    assert np.isnan([found.lower_bound, found.p_majority]).all()
