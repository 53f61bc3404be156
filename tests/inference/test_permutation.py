import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from voxdecode.across.multilabel.baselines import baseline_scores
from voxdecode.across.multilabel.scoring import SCORES
from voxdecode.inference.multilabel.bootstrap import resampled_scores
from voxdecode.inference.permutation import corrected_p_values, p_values, too_few


def test_ties_and_undefined_null_values_count():
    assert p_values(0.5, np.array([0.1, 0.5 - 1e-12, np.nan, 0.7])) == 4 / 5


def test_no_p_without_a_score_or_a_null():
    assert np.isnan(p_values(np.nan, np.ones(3)))
    assert np.isnan(p_values(0.5, np.empty(0)))
    assert np.isnan(corrected_p_values(np.ones(2), np.empty((0, 2)))).all()


def test_nineteen_permutations_can_reach_five_percent():
    assert too_few(18, 0.05)
    assert not too_few(19, 0.05)


def test_correction_costs_nothing_for_a_rescaled_copy_or_a_constant():
    null = np.random.default_rng(0).standard_normal(199)
    family = np.column_stack([null, 100 * null + 5, np.ones(199)])
    alone = p_values(1.5, null).item()
    assert corrected_p_values(np.array([1.5, 155, 1]), family) == pytest.approx([alone, alone, 1])


def test_correction_is_exact_when_any_row_may_be_the_observed_one():
    scores = np.random.default_rng(0).standard_normal((100, 8)) * np.arange(1, 9)
    smallest = [corrected_p_values(scores[i], np.delete(scores, i, 0)).min() for i in range(100)]
    assert (np.array(smallest) <= 0.05).sum() == 5


def test_a_resample_scores_as_its_repeated_samples_do():
    rng = np.random.default_rng(0)
    truth, scores = rng.random((40, 3)) < 0.4, rng.integers(-2, 3, (40, 3)).astype(float)
    weights = rng.integers(0, 4, (1, 40))
    found = dict(
        zip(SCORES, resampled_scores(truth, scores, np.full((1, 40), -1), weights)[0], strict=True)
    )
    truth, scores = truth.repeat(weights[0], axis=0), scores.repeat(weights[0], axis=0)
    assert found["auc"] == pytest.approx(roc_auc_score(truth, scores))
    assert found["f1"] == pytest.approx(
        f1_score(truth, scores > 0, average="samples", zero_division=1)
    )


def test_baselines_learn_from_training_labels_only():
    truth = np.array([[1, 0]] * 3 + [[0, 1]] * 5, bool)
    found = baseline_scores(truth, np.array([[0, 1, 2, 3, -1, -1, -1, -1]]), seed=0)
    hamming = {name: scores[SCORES.index("one_minus_hamming")] for name, scores in found.items()}
    assert hamming == {"most_frequent": 0, "nothing": 0.5, "popularity": pytest.approx(0.25, 0.15)}
