import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC
from support.problems import SHAPES, make_problem

from benchmarks.baselines.multilabel import gram_of, nested_fit, read_study
from voxdecode.across.kernels import INTERCEPT_SCALING, PAPER_GRID, Rows, nested_fold
from voxdecode.across.multilabel.linear import LinearModel
from voxdecode.across.multilabel.metrics import METRICS
from voxdecode.across.multilabel.models import TRAINERS
from voxdecode.across.multilabel.nested import Training, fit_all, fit_outer_fold
from voxdecode.solvers.one_vs_all.splitting import Batch

PAPER, UNIT = Training("none"), Training("unit")
linear_models = pytest.mark.parametrize("model", ["svm", "logistic", "ridge"])
margin_models = pytest.mark.parametrize("model", ["svm", "logistic"])
scalings = pytest.mark.parametrize("training", [PAPER, UNIT], ids=["none", "unit"])
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:voxdecode")


def fit(model, features, truth, inner, training):
    truths = truth.reshape(-1, *truth.shape[-2:])
    rngs = [np.random.default_rng(0) for _ in truths]
    return fit_outer_fold(model, features @ features.T, truths, inner, training, rngs)


def assert_equals_baseline(model, gram, truth, inner):
    cost, scores = nested_fit(model, gram, truth, inner)
    ours = fit_outer_fold(model, gram, truth[None], inner, PAPER, [])
    assert (cost == ours.C).all()
    assert ((ours.scores[0] > 0) == (scores > 0)).all()
    np.testing.assert_allclose(ours.scores[0], scores, atol=1e-3 * abs(scores).max())


@linear_models
@pytest.mark.parametrize("permuted", [False, True], ids=["real", "permuted"])
@pytest.mark.parametrize(
    ("shape", "scale"),
    [("wide", 1e-3), ("wide", 1), ("wide", 1e3), ("few_features", 0.1), ("duplicates", 0.3)],
)
def test_preset_equals_the_baseline(model, shape, scale, permuted):
    features, truth, inner = make_problem(shape)
    truth = np.random.default_rng(1).permutation(truth) if permuted else truth
    truth = np.column_stack([truth, inner == 0])  # absent from one inner training set
    gram = scale**2 * features @ features.T
    assert_equals_baseline(model, gram, truth, inner)


@linear_models
@pytest.mark.parametrize("permuted", [False, True], ids=["real", "permuted"])
@pytest.mark.parametrize("stride", [3, pytest.param(1, marks=pytest.mark.slow)])
def test_preset_equals_the_baseline_on_openfmri(shared, model, permuted, stride):
    features, labels, _ = read_study(shared / "data" / "openfmri")
    gram, truth = gram_of(features[::stride]), labels.to_numpy()[::stride, ::stride]
    rng = np.random.default_rng(0)
    inner = rng.permutation(len(gram)) % 6 - 1
    assert_equals_baseline(model, gram, rng.permutation(truth) if permuted else truth, inner)


@margin_models
@scalings
@pytest.mark.parametrize("shape", SHAPES)
def test_pruned_search_chooses_as_converging_everything_does(model, training, shape):
    for seed, metric in enumerate(METRICS):
        features, truth, inner = make_problem(shape, seed)
        truth = truth[::-1] if seed % 2 else truth
        nested = nested_fold(features @ features.T, inner, Training(training.scaling, metric))
        assert TRAINERS[model].tune(nested, truth) == LinearModel.tune(
            TRAINERS[model], nested, truth
        )


@linear_models
def test_unit_scaling_equals_scikit_learn_on_scaled_centred_maps(model):
    features, truth, inner = make_problem("uneven")
    ours, train = fit(model, features, truth, inner, UNIT), inner >= 0
    maps = features / np.linalg.norm(features, axis=1, keepdims=True)
    maps -= maps[train].mean(axis=0)
    spread, cost = (maps[train] ** 2).sum(axis=1).mean(), ours.C[0, 0]
    assert np.isclose(cost * spread, PAPER_GRID).any()
    options = {"C": cost, "fit_intercept": False, "tol": 1e-9}
    oracle = {
        "svm": LinearSVC(loss="hinge", max_iter=10**6, random_state=0, **options),
        "logistic": LogisticRegression(solver="newton-cholesky", **options),
        "ridge": Ridge(alpha=0.5 / cost),
    }[model]
    maps = np.column_stack([maps, np.full(len(maps), INTERCEPT_SCALING * spread**0.5)])
    for label, signs in enumerate(np.where(truth[train].T, 1, -1)):
        oracle.fit(maps[train], signs)
        expected = maps[~train] @ oracle.coef_.ravel() + oracle.intercept_
        np.testing.assert_allclose(ours.scores[0, :, label], expected, atol=1e-3)


@linear_models
@scalings
def test_a_labelling_is_untouched_by_its_batch_and_by_other_test_data(model, training):
    features, truth, inner = make_problem()
    together = fit(model, features, np.stack([truth[::-1], truth]), inner, training)
    test = np.flatnonzero(inner < 0)
    features[test[1:]], truth[test] = 100, ~truth[test]
    alone = fit(model, features, truth, inner, training)
    assert (alone.C[0] == together.C[1]).all()
    assert (alone.scores[0, 0] == together.scores[1, 0]).all()


@pytest.mark.parametrize("model", ["svm", "logistic", "ridge", "popularity"])
@scalings
@pytest.mark.parametrize("others", [0, 3])
def test_a_label_with_one_class_is_predicted_as_that_class(model, training, others):
    features, truth, inner = make_problem()
    truth = np.column_stack([inner >= 0, inner < 0, truth[:, :others]])
    assert ((fit(model, features, truth, inner, training).scores[0, :, :2] > 0) == [1, 0]).all()


@linear_models
@scalings
@pytest.mark.parametrize("value", [0.0, 0.7])
def test_identical_maps_predict_no_rare_label(model, training, value):
    _, truth, inner = make_problem()
    scores = fit(model, np.full((60, 5), value), truth[:, 2:], inner, training).scores
    assert (scores <= 0).all()


@linear_models
def test_one_inner_fold_takes_the_middle_of_the_grid(model):
    features, truth, inner = make_problem()
    assert (PAPER_GRID[5] == fit(model, features, truth, np.minimum(inner, 0), PAPER).C).all()


def test_tuning_follows_the_metric():
    """With no signal, predicting nothing makes the fewest errors, and overfitting recalls more."""
    features, _, inner = make_problem(n=120)
    truth = np.random.default_rng(1).random((120, 8)) < 0.25
    hamming, recall = (
        fit("ridge", features, truth, inner, Training("unit", metric)).C[0, 0]
        for metric in ("one_minus_hamming", "recall")
    )
    assert recall > 10 * hamming


def test_popularity_predicts_labels_as_often_as_training_holds_them():
    inner = np.repeat([0, -1], [10, 2000])
    truth = np.arange(2010)[:, None] < [2, 7]
    ours = fit("popularity", np.zeros((2010, 1)), truth, inner, PAPER)
    assert (ours.scores[0] > 0).mean(axis=0) == pytest.approx([0.2, 0.7], abs=0.03)
    assert np.isnan(ours.C).all()


@linear_models
def test_a_fit_on_all_samples_scores_new_maps_as_an_outer_fold_does(model):
    features, truth, inner = make_problem("offset")
    train, maps = inner >= 0, features / np.linalg.norm(features, axis=1, keepdims=True)
    weights = fit_all(model, features[train] @ features[train].T, truth[train], inner[train], UNIT)
    scores = maps[~train] @ maps[train].T @ weights.coef + weights.intercept
    np.testing.assert_allclose(
        scores, fit(model, features, truth, inner, UNIT).scores[0], atol=1e-3
    )


def test_rounding_in_long_sums_does_not_call_the_slow_solvers(monkeypatch):
    rng = np.random.default_rng(0)
    features = rng.standard_normal((1500, 2000)) * np.arange(1, 2001) ** -0.5
    truth = rng.random((1500, 8)) < np.geomspace(0.4, 0.03, 8)
    nested = nested_fold(features @ features.T, np.repeat([-1, 0], [10, 1490]), UNIT)
    monkeypatch.setattr(Batch, "_solve_surely", lambda *_: pytest.fail("took the slow way"))
    for model in "svm", "logistic":
        assert np.isfinite(TRAINERS[model].path(nested.outer, truth, nested.grid)).all()


def test_importing_the_models_does_not_import_numba():
    code = "import sys, voxdecode.across.multilabel.nested; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("model", ["svm", "logistic", "ridge"])
@scalings
@pytest.mark.parametrize("columns", [6, None])
def test_rows_stand_in_for_their_gram_matrix(model, training, columns):
    features, truth, inner = make_problem()
    features = features[:, :columns]
    by_rows = fit_outer_fold(model, Rows(features), truth[None], inner, training, [])
    by_gram = fit(model, features, truth, inner, training)
    assert pytest.approx(by_gram.C) == by_rows.C
    assert by_rows.scores == pytest.approx(by_gram.scores, abs=2e-3)
