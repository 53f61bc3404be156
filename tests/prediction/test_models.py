import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from support.people import cohort_of, planted, validation_of

from voxdecode.across.decoders.saved import load_decoder
from voxdecode.across.folds import TEST, inner_sides, outer_sides
from voxdecode.across.kernels import INTERCEPT_SCALING, PAPER_GRID
from voxdecode.across.prediction import training
from voxdecode.across.prediction.final import final_decoder, patterns, shareable_folds
from voxdecode.across.prediction.metrics import measure
from voxdecode.across.prediction.models import Trainer
from voxdecode.across.prediction.scaling import Matrix
from voxdecode.data.features import Features

RNG = np.random.default_rng(0)
N = 100
NUMBERS, PAIR, THREE = RNG.standard_normal(N), RNG.random(N) < 0.3, np.arange(N) % 3
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:voxdecode")


def one_fold(model, values, width):
    """Return our held-out scores, the features as scikit-learn prepares them, and the folds."""
    cohort, features = cohort_of(values), planted(values, width)
    features[np.random.default_rng(1).random(features.shape) < 0.05] = np.nan
    inner = validation_of(cohort, features).folds[0]
    trainer = Trainer(model, Matrix(features), cohort, np.ones((N, 1)), inner)
    (fit,), _ = trainer.fit(cohort.target.values[None])
    train, test = outer_sides(inner)
    prepared = make_pipeline(SimpleImputer(), StandardScaler()).fit(features[train])
    sides = [[np.searchsorted(train, side) for side in pair] for pair in inner_sides(inner)]
    return fit.held_scores()[0], prepared.transform(features), train, test, sides


@pytest.mark.parametrize("width", [12, 150])
def test_ridge_equals_scikit_learns_grid_search(width):
    ours, X, train, test, sides = one_fold("ridge", NUMBERS, width)
    grid = {"alpha": width / 2 / PAPER_GRID}
    search = GridSearchCV(Ridge(), grid, cv=sides, scoring="neg_mean_squared_error")
    np.testing.assert_allclose(ours[0], search.fit(X[train], NUMBERS[train]).predict(X[test]))


def test_ridge_on_classes_equals_scikit_learns_but_for_the_threshold():
    ours, X, train, test, _ = one_fold("ridge", PAIR, 12)
    fits = [RidgeClassifier(6 / cost).fit(X[train], PAIR[train]) for cost in PAPER_GRID]
    assert min(np.ptp(ours[0] - fit.decision_function(X[test])) for fit in fits) < 1e-8


@pytest.mark.parametrize("model", ["auto", "ridge"])
@pytest.mark.parametrize("width", [12, 150])
def test_sums_over_many_classes_equal_products_with_covariates_taken_out(model, width, monkeypatch):
    rng = np.random.default_rng(0)
    classes = rng.integers(12, size=N)
    age, site = classes + rng.standard_normal(N), np.array(["a", "b", "c"])[THREE]
    cohort = replace(cohort_of(classes), covariates={"age": age, "scanner": site})
    validation = validation_of(cohort, planted(classes, width) + age[:, None], model)
    by_sums = validation.beyond_covariates()[1]
    monkeypatch.setattr(training, "MANY_CLASSES", 100)
    np.testing.assert_allclose(by_sums, validation.beyond_covariates()[1], atol=1e-4)


@pytest.mark.parametrize("model", ["svm", "logistic"])
@pytest.mark.parametrize("width", [12, 150])
def test_margin_models_equal_scikit_learns_at_the_best_cost(model, width):
    ours, X, train, test, sides = one_fold(model, PAIR, width)

    def scores(cost, known, new):
        mean = X[known].mean(axis=0)
        constant = INTERCEPT_SCALING * np.sqrt(X[known].var(axis=0).sum())
        rows = np.column_stack([X - mean, np.full(N, constant)])
        options = {"C": cost / width, "class_weight": "balanced", "fit_intercept": False}
        theirs = LogisticRegression(solver="newton-cholesky", tol=1e-8, **options)
        if model == "svm":
            theirs = LinearSVC(loss="hinge", tol=1e-4, max_iter=10**6, random_state=0, **options)
        return theirs.fit(rows[known], PAIR[known]).decision_function(rows[new])

    def merit(cost):
        held = np.concatenate([train[side] for _, side in sides])
        each = np.concatenate([scores(cost, train[a], train[b]) for a, b in sides])
        return metrics.balanced_accuracy_score(PAIR[held], each > 0)

    cost = min(PAPER_GRID[:8], key=lambda cost: abs(scores(cost, train, test) - ours[0]).max())
    np.testing.assert_allclose(ours[0], scores(cost, train, test), atol=0.01 * abs(ours).max())
    if model == "logistic":  # liblinear takes too long over the whole grid
        assert merit(cost) == pytest.approx(max(map(merit, PAPER_GRID)))


def test_the_default_becomes_lda_with_equal_priors_as_samples_grow():
    classes = np.random.default_rng(0).choice(4, 3000, p=[0.6, 0.2, 0.1, 0.1])
    features = planted(classes, 5, effect=1)
    validation = validation_of(cohort_of(classes), features)
    train, test = outer_sides(validation.folds[0])
    theirs = LinearDiscriminantAnalysis(priors=[0.25] * 4).fit(features[train], classes[train])
    ours = validation.plain()[1].argmax(axis=0)
    assert np.mean(ours[test] == theirs.predict(features[test])) > 0.99


@pytest.mark.parametrize("model", ["auto", "ridge"])
def test_a_rare_class_is_found_as_often_among_many_features(model):
    rare = np.arange(150) < 25
    scores = validation_of(cohort_of(rare), planted(rare, 1000, 0.17), model).plain()[1][0]
    assert min(np.mean(scores[rare] > 0), np.mean(scores[~rare] < 0)) > 0.7


def test_the_default_follows_a_skewed_target_and_ignores_one_wild_value():
    cause = np.random.default_rng(0).standard_normal(300)
    cohort, features = cohort_of(np.exp(0.6 * cause)), planted(cause)
    line, curve = (validation_of(cohort, features, m).plain()[0][1] for m in ("ridge", "auto"))
    assert 1 - curve < 0.9 * (1 - line)
    features[0] *= 1 + 1000 * (np.arange(12) == 3)
    assert validation_of(cohort, features).plain()[0][1] > 0.8 * curve


def test_tuning_is_not_fooled_by_copies_of_a_person():
    features = planted(NUMBERS[:40], 60, effect=0.15)
    once = validation_of(cohort_of(NUMBERS[:40]), features).plain()[0]
    people = np.arange(40).repeat(4)
    copies = cohort_of(NUMBERS[people], subject=people)
    assert validation_of(copies, features[people]).plain()[0][:3] == pytest.approx(
        once[:3], abs=0.02
    )


@pytest.mark.parametrize("model", ["auto", "ridge"])
@pytest.mark.parametrize("values", [NUMBERS, THREE], ids=["numbers", "classes"])
@pytest.mark.parametrize("adjusted", [False, True])
def test_nothing_of_a_test_fold_reaches_training(model, values, adjusted):
    cohort = cohort_of(values, {"age": RNG.standard_normal(N)}, site=np.arange(N) % 2)
    features = planted(values, 120) / np.geomspace(1e-3, 1e4, 120)
    features[:, 0] = np.where(np.arange(N) % 7, features[:, 0], np.nan)
    validation = validation_of(cohort, features)
    inner, basis = validation.folds[0], validation.basis if adjusted else np.ones((N, 1))
    changed, others = cohort.target.values.copy(), np.flatnonzero(inner == TEST)[1:]
    before = Trainer(model, Matrix(features), cohort, basis, inner)(changed[None])
    changed[inner == TEST], features[others] = changed[0], 50 * features[others[::-1]]
    after = Trainer(model, Matrix(features), cohort, basis, inner)(
        np.stack([changed[::-1], changed])
    )
    np.testing.assert_allclose(after[1, :, 0], before[0, :, 0], atol=1e-5)


def test_metrics_equal_scikit_learns_with_people_weighed_equally():
    people = np.minimum(np.arange(N), 60)
    cohort, scores = cohort_of(THREE, subject=people), RNG.integers(4, size=(3, N)).astype(float)
    weights, predicted = {"sample_weight": cohort.weights}, scores.argmax(axis=0)
    theirs = [
        metrics.balanced_accuracy_score(THREE, predicted, **weights),
        metrics.accuracy_score(THREE, predicted, **weights),
        metrics.roc_auc_score(np.eye(3)[THREE], scores.T, **weights),
    ]
    assert measure(cohort, THREE[None], scores[None])[0, :3] == pytest.approx(theirs)
    guess = NUMBERS + scores[0]
    theirs = [
        np.corrcoef(NUMBERS, guess)[0, 1],
        metrics.r2_score(NUMBERS, guess),
        metrics.mean_absolute_error(NUMBERS, guess),
    ]
    ours = measure(cohort_of(NUMBERS), NUMBERS[None], guess[None, None])
    assert ours[0, :3] == pytest.approx(theirs)


@pytest.mark.parametrize("model", ["auto", "ridge", "logistic"])
@pytest.mark.parametrize(("width", "is_table"), [(12, True), (150, True), (150, False)])
def test_a_saved_decoder_scores_as_its_fold_did(model, width, is_table, tmp_path):
    values = PAIR if model == "logistic" else np.exp(NUMBERS) if width == 12 else THREE
    cohort, features = cohort_of(values), planted(values, width)
    if not is_table:  # maps of unequal length, which the default scales
        features = (features / np.geomspace(1e-3, 1e4, width) - 5) * np.exp(NUMBERS)[:, None]
    matrix, inner = Matrix(features, is_table), validation_of(cohort, features).folds[0]
    fits, (chosen,) = Trainer(model, matrix, cohort, np.ones((N, 1)), inner).fit(
        cohort.target.values[None]
    )
    assert chosen == (model == "auto" and not is_table)
    final_decoder(model, matrix, cohort, inner, Features.numbered(width)).save(tmp_path / "d.npz")
    scores = load_decoder(tmp_path / "d.npz").scores(features[inner == TEST])
    held = fits[chosen].held_scores()[0]
    np.testing.assert_allclose(scores.T[-len(held) :], held, atol=1e-6 * abs(held).max())
    with np.load(tmp_path / "d.npz") as arrays:
        assert not any({N, (inner >= 0).sum()} & set(array.shape) for array in arrays.values())


def test_a_constant_column_changes_no_score_of_a_decoder_that_scales_samples():
    table = (planted(NUMBERS) / np.geomspace(1e-3, 1e4, 12)) * np.exp(NUMBERS[::-1])[:, None]
    cohort, scores = cohort_of(NUMBERS), []
    for constant in (0, 100):
        features = np.column_stack([table, np.full(N, constant)])
        folds, space = shareable_folds(cohort, 0), Features.numbered(13)
        decoder = final_decoder("auto", Matrix(features), cohort, folds, space)
        assert decoder.predictor.unit
        features[0, 0] = np.nan
        scores.append([*decoder.scores(features[:1]), *decoder.scores(features[1:])])
    np.testing.assert_allclose(*scores)


def test_a_person_who_would_be_the_weights_is_left_out_of_the_decoder():
    folds = shareable_folds(cohort_of(np.append(NUMBERS, 500.0)), 0)
    assert (folds >= 0).tolist() == [True] * N + [False]


def test_patterns_show_the_signal_and_neither_a_noise_canceller_nor_a_covariate():
    signal, shared, age, noise = np.random.default_rng(0).standard_normal((4, 2000))
    features = np.column_stack([signal + shared, shared, age + 0.1 * noise])
    cohort = cohort_of(signal + age, {"age": age})
    (found,) = patterns("auto", Matrix(features), cohort, shareable_folds(cohort, 0))
    assert found == pytest.approx([0.5**0.5, 0, 0], abs=0.06)


@pytest.mark.parametrize("model", ["auto", "ridge"])
@pytest.mark.parametrize("values", [NUMBERS, PAIR], ids=["numbers", "classes"])
def test_flat_features_and_leaving_one_out_give_chance_or_worse(model, values):
    cohort = cohort_of(values[:12], {"age": NUMBERS[-12:]})
    validation = validation_of(cohort, np.ones((12, 3)), model, folds="leave-one-out")
    assert len(validation.folds) == 12
    assert validation.plain()[0][-1] <= 0
    assert np.isfinite(validation.adjusted(cohort.target.values[None])).all()


@pytest.mark.parametrize("model", ["auto", "ridge"])
def test_many_samples_need_no_square_matrix(model):
    values = np.random.default_rng(0).standard_normal(6000)
    validation = validation_of(cohort_of(values, {"age": values[::-1]}), planted(values), model)
    tracemalloc.start()
    replace(validation, folds=validation.folds[:2]).adjusted(values[None])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000**2  # one byte for each pair
