from itertools import product

import numpy as np
import pytest

from voxdecode.inference.null import NullScores
from voxdecode.inference.prevalence import prevalence


def scores(observed, null):
    """One region, from (subject,) and (permutation, subject)."""
    axes = {"subject": range(len(observed)), "roi": ["r"]}
    return NullScores.of(axes, np.asarray(observed)[:, None], null[..., None])


def test_equal_tails_give_what_counting_all_second_level_permutations_gives():
    values = np.random.default_rng(0).permuted(np.tile(np.linspace(0, 0.9, 40), (3, 1)), axis=1).T
    values = np.vstack([[0.95, 0.8, 0.9], values])
    root = np.mean([min(row) >= 0.8 for row in product(*values.T)]) ** (1 / 3)
    found = prevalence(scores(values[0], values[1:]), 0.05)
    assert found.lower_bound == pytest.approx((0.05 ** (1 / 3) - root) / (1 - root))
    assert found.p_majority == pytest.approx((0.5 * root + 0.5) ** 3)


def test_one_precise_subject_does_not_speak_for_the_vague_ones():
    null = np.random.default_rng(0).uniform(0, [0.1, *[1.5] * 5], (999, 6))
    exact = np.prod((1 + (1 + (null >= 1).sum(axis=0)) / 1000) / 2)
    assert exact <= prevalence(scores(np.ones(6), null), 0.05).p_majority < 1.1 * exact


def test_six_subjects_approach_their_ceiling():
    found = prevalence(scores(np.ones(6), np.zeros((1000, 6))), 0.05)
    assert found.ceiling.round(2) == 0.61
    assert found.ceiling - 0.001 < found.lower_bound < found.ceiling


def test_subjects_who_move_together_count_as_one():
    shared = np.tile(np.linspace(0, 1, 100)[:, None], 6)
    independent = np.random.default_rng(0).permuted(shared, axis=0)
    alike, apart = (prevalence(scores([0.85] * 6, x), 0.05) for x in (shared, independent))
    assert alike.lower_bound == 0 and alike.p_majority > 0.15
    assert apart.lower_bound > 0.5 and apart.p_majority < 0.05


@pytest.mark.parametrize("score", [0.0, np.nan], ids=["never moved", "absent"])
def test_a_subject_who_cannot_be_tested_does_not_count_as_failing(score):
    null = np.random.default_rng(0).random((99, 6))
    others = prevalence(scores(np.ones(6), null), 0.05)
    everyone = prevalence(scores([*[1] * 6, score], np.c_[null, np.full(99, score)]), 0.05)
    assert everyone == others and others.p_majority < 0.05
