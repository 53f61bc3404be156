import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import SVC

from benchmarks.baselines import regions as baseline
from voxdecode.errors import InputError
from voxdecode.solvers.multiclass.balance import NEARLY_EQUAL
from voxdecode.solvers.multiclass.linear import SHRINKAGE
from voxdecode.within.decode import (
    CLASSIFIERS,
    LINEAR,
    Folds,
    Method,
    balanced_accuracy,
    leave_one_run_out,
    predict,
)
from voxdecode.within.features import best_voxels


def blocks(seed=0, voxels=30, classes=4, runs=5, length=5, signal=0.3):
    """Patterns with a class signal, block effects and correlated voxels; labels; runs."""
    rng = np.random.default_rng(seed)
    order = np.concatenate([rng.permutation(classes) for _ in range(runs)])
    effects = signal * rng.normal(size=(classes, voxels))[order]
    effects += 0.5 * rng.normal(size=effects.shape)
    values = np.repeat(effects, length, axis=0)
    values += rng.normal(size=values.shape) + rng.normal(size=(len(values), 1)) / 2
    return values, np.repeat(order, length), np.repeat(np.arange(runs), classes * length)


def shuffled_blocks(labels, length, per_run, rng):
    return np.repeat(rng.permuted(labels[::length].reshape(-1, per_run), axis=1), length)


def oracle_fold(classifier, train, labels, test):
    classes, cost = np.unique(labels), 1 / np.linalg.norm(train, axis=1).mean() ** 2
    if classifier == "correlation":
        means = [train[labels == c].mean(axis=0) for c in classes]
        return classes[np.corrcoef(test, means)[: len(test), len(test) :].argmax(axis=1)]
    if classifier == "lda":
        model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=SHRINKAGE).fit(train, labels)
        prior = np.log(model.priors_)
        model.intercept_ -= prior if len(classes) > 2 else prior[1] - prior[0]
        return model.predict(test)
    if classifier == "ridge":
        members = (labels[:, None] == classes) / np.bincount(labels)[classes]
        model, counts = Ridge(alpha=0.5 / cost).fit(train, members), (members > 0).sum(axis=0)
        is_unequal = counts.max() > NEARLY_EQUAL * counts.min()
        centre = (members.T @ train if is_unequal else train).mean(axis=0)
        return classes[((test - centre) @ np.atleast_2d(model.coef_).T).argmax(axis=1)]
    # "balanced", in weights that add up exactly: rounding would move libsvm's intercept.
    counts = np.unique(labels, return_counts=True)[1]
    weights = np.lcm.reduce(counts) / counts
    weights /= 2 ** np.floor(np.log2(weights.max()))
    cost *= counts.mean() / (counts * weights)[0] if classifier == "svm" else 1
    model = {
        "svm": SVC(kernel="linear", class_weight=dict(zip(classes, weights, strict=True))),
        # Two softmax weight vectors carry half the penalty of their difference.
        "logistic": LogisticRegression(
            C=1 + (len(classes) == 2), class_weight="balanced", tol=1e-9, max_iter=2000
        ),
    }[classifier]
    mean = train.mean(axis=0)  # changes no fit, but libsvm's float32 kernel would lose precision
    return model.fit((train - mean) * np.sqrt(cost), labels).predict((test - mean) * np.sqrt(cost))


def test_ridge_on_equal_classes_is_scikit_learns_classifier():
    values, labels, runs = blocks()
    train, alpha = runs > 0, np.linalg.norm(values[runs > 0], axis=1).mean() ** 2 / 2
    theirs = RidgeClassifier(alpha).fit(values[train], labels[train]).predict(values[~train])
    [ours] = predict(values, labels[None], leave_one_run_out(runs), Method("ridge"))
    assert np.array_equal(ours[~train], theirs)


def oracle(values, labels, folds, method, confounds=None):
    predicted = np.full(len(labels), -1)
    for train, test in zip(folds.train & (labels >= 0), folds.test & (labels >= 0), strict=True):
        x = values
        if method.regress_confounds:
            fit = LinearRegression().fit(confounds[train], x[train])
            x = x - fit.predict(confounds) + x[train].mean(axis=0)
        if method.select < 1:
            kept = round(method.select * x.shape[1])
            x = SelectKBest(k=kept).fit(x[train], labels[train]).transform(x)
        predicted[test] = oracle_fold(method.classifier, x[train], labels[train], x[test])
    return predicted


def case(name):
    shapes = {
        "wide": {"voxels": 400, "signal": 0.1},
        "narrow": {"voxels": 3, "signal": 1},
        "two classes": {"classes": 2, "length": 9},
        "two runs": {"runs": 2},
        "many runs": {"runs": 12, "length": 2},
        "many runs, wide": {"runs": 12, "length": 2, "voxels": 150, "signal": 0.1},
        "many runs, spike": {"runs": 12, "length": 2, "voxels": 150, "signal": 0.1},
        "events": {"length": 1, "classes": 7, "runs": 17},
    }
    values, labels, runs = blocks(**shapes.get(name, {}))
    rng = np.random.default_rng(1)
    if name == "unequal":
        labels[rng.random(len(labels)) < 0.15 * labels] = -1
    elif name == "class in one run":
        labels[(labels == 1) & (runs != 2)] = -1
    elif name == "interleaved runs":
        runs = rng.permutation(runs)
    elif name == "copied voxels":
        values = np.tile(values[:, :4], 6)
    elif name == "rare classes":
        labels[(labels > 0) & (rng.random(len(labels)) < 0.8)] = -1
    elif name in ("outlier", "many runs, spike"):
        values[7] *= 300
    values = {"tiny": values * 1e-20, "huge": values * 1e20, "offset": values + 3}.get(name, values)
    return values, labels, leave_one_run_out(runs)


CASES = ["plain", "wide", "narrow", "two classes", "two runs", "events", "unequal", "tiny", "huge"]
CASES += ["offset", "class in one run", "interleaved runs", "copied voxels", "outlier"]
CASES += ["rare classes", "many runs", "many runs, wide", "many runs, spike"]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("name", CASES)
def test_predictions_match_scikit_learn(name, classifier):
    values, labels, folds = case(name)
    ours = predict(values, labels[None], folds, Method(classifier))[0]
    differ = np.sum(ours != oracle(values, labels, folds, Method(classifier)))
    assert differ <= (classifier == "svm")  # libsvm stops at a tolerance too


@pytest.mark.parametrize(
    "shape",
    [
        {"classes": 2, "runs": 4, "length": 70},  # too long for the unrolled loops
        {"classes": 3, "runs": 37, "length": 2},  # more folds than lanes
        {"classes": 20, "runs": 3, "length": 3},
        {"voxels": 1},
    ],
    ids=str,
)
@pytest.mark.parametrize("baseline", [0, 30, 1000])
def test_svm_matches_libsvm_on_noise_of_any_shape_and_baseline(shape, baseline):
    values, labels, runs = blocks(signal=0, **shape)
    values, folds = values + baseline, leave_one_run_out(runs)
    ours = predict(values, labels[None], folds)[0]
    assert np.sum(ours != oracle(values, labels, folds, Method())) <= 1


@pytest.mark.parametrize("classifier", ["svm", "logistic"])
@pytest.mark.parametrize("voxels", [3, 216])
@pytest.mark.parametrize(("rare", "common"), [(4, 20), (3, 101)])
def test_a_rare_class_is_predicted_too(classifier, voxels, rare, common):
    """With few voxels every weight ends on its bound, where rounding could tip the intercept."""
    rng, labels = np.random.default_rng(0), np.tile(np.repeat([0, 1], [rare, common]), 6)
    values = rng.normal(size=(len(labels), voxels))
    values += 4 * np.outer(labels == 0, np.ones(voxels)) / voxels**0.5 * (0.3 if voxels < 9 else 1)
    folds, method = leave_one_run_out(np.arange(6).repeat(rare + common)), Method(classifier)
    ours = predict(values, labels[None], folds, method)[0]
    assert np.sum(ours != oracle(values, labels, folds, method)) <= 1
    assert min((ours[labels == code] == code).mean() for code in (0, 1)) > 0.25


def test_svm_predicts_as_if_every_fit_were_finished():
    """Only the close calls are. Eight classes of noise have many."""
    for seed in range(3):
        values, labels, runs = blocks(seed, voxels=10, classes=8, runs=12, length=7, signal=0)
        folds = leave_one_run_out(runs)
        ours = predict(values, labels[None], folds)[0]
        assert np.sum(ours != oracle(values, labels, folds, Method())) <= 1


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize(("select", "regress"), [(0.3, False), (1, True), (0.5, True)])
def test_selection_and_confounds_match_scikit_learn(classifier, select, regress):
    values, labels, folds = case("unequal")
    rng = np.random.default_rng(2)
    confounds = rng.normal(size=(len(values), 2)) + labels[:, None]
    values = values + confounds @ rng.normal(size=(2, values.shape[1]))
    confounds = np.column_stack([confounds, confounds[:, 0], np.ones(len(values))])
    method = Method(classifier, select, regress)
    ours = predict(values, labels[None], folds, method, confounds)[0]
    assert np.array_equal(ours, oracle(values, labels, folds, method, confounds))


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("variant", [(1, False), (0.2, True)])
def test_a_runs_own_labels_never_reach_its_predictions(classifier, variant):
    values, labels, runs = blocks(signal=0)
    confounds, held_out = values[:, :2] ** 2, runs == 3
    changed = np.where(held_out, (labels + 1) % 4, labels)
    method = Method(classifier, *variant)
    both = predict(values, np.array([labels, changed]), leave_one_run_out(runs), method, confounds)
    assert np.array_equal(*both[:, held_out])
    assert not np.array_equal(*both[:, ~held_out])


@pytest.mark.parametrize("classifier", LINEAR)
@pytest.mark.parametrize("name", ["plain", "many runs", "many runs, wide"])
@pytest.mark.parametrize("scale", [3, 1e4])
def test_a_test_samples_values_never_reach_its_neighbours_predictions(classifier, name, scale):
    values, labels, folds = case(name)
    rng, method, per_run = np.random.default_rng(0), Method(classifier), folds.test[0].sum()
    rows = np.array([shuffled_blocks(labels, 1, per_run, rng) for _ in range(30)])
    changed = values.copy()
    changed[:3] = scale * (1 + rng.normal(size=changed[:3].shape))
    before, after = (predict(x, rows, folds, method) for x in (values, changed))
    assert np.array_equal(before[:, 3:per_run], after[:, 3:per_run])
    assert not np.array_equal(before[:, per_run:], after[:, per_run:])


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_huge_test_sample_leaves_its_neighbours_predictions_alone(classifier):
    values, labels, folds = case("wide")
    spiked, neighbours = values.copy(), np.flatnonzero(folds.test[0])[1:]
    spiked[0] *= 1e5
    before, after = (predict(x, labels[None], folds, Method(classifier)) for x in (values, spiked))
    assert np.array_equal(before[:, neighbours], after[:, neighbours])


@pytest.mark.parametrize("classifier", ["ridge", "correlation"])
def test_a_large_baseline_makes_no_false_ties(classifier):
    values, labels, folds = case("plain")
    values += 1e4 * np.random.default_rng(0).uniform(1, 2, values.shape[1])
    ours = predict(values, labels[None], folds, Method(classifier))[0]
    assert np.array_equal(ours, oracle(values, labels, folds, Method(classifier)))


@pytest.mark.parametrize("classifier", LINEAR)
def test_permuted_labels_match_scikit_learn_in_any_batch(classifier, monkeypatch):
    values, labels, folds = case("many runs, wide")
    rng, method = np.random.default_rng(0), Method(classifier)
    rows = np.array([shuffled_blocks(labels, 2, 4, rng) for _ in range(5)])
    expected = [oracle(values, row, folds, method) for row in rows]
    assert np.array_equal(predict(values, rows, folds, method), expected)
    monkeypatch.setattr("voxdecode.solvers.multiclass.training_sets.BATCH_VALUES", 1000)
    assert np.array_equal(predict(values, rows, folds, method), expected)


def test_logistic_regression_resolves_a_boundary_finer_than_float32():
    values, labels, _ = blocks(classes=2)
    scale = np.linalg.norm(values, axis=1).mean()
    model = LogisticRegression(C=2, tol=1e-13, solver="newton-cholesky").fit(values / scale, labels)
    [normal], sides = model.coef_, np.arange(20) % 2
    test = np.random.default_rng(0).normal(size=(20, values.shape[1])) / scale
    test += np.outer(
        (sides - 0.5) * 1e-7 - model.decision_function(test), normal / (normal @ normal)
    )
    held_out = np.arange(len(values) + 20)[None] >= len(values)
    values, rows = np.vstack([values, test * scale]), np.append(labels, sides)[None]
    predicted = predict(values, rows, Folds(~held_out, held_out), Method("logistic"))
    assert np.array_equal(predicted[held_out], sides)


def test_selection_breaks_ties_by_order_and_ranks_constant_voxels_last():
    values, labels, _ = blocks(voxels=1, signal=2)
    values = np.column_stack([np.full(len(labels), 0.1), np.tile(values, 9)])
    [kept] = best_voxels(values, labels[None], 0.3)
    assert np.flatnonzero(kept).tolist() == [1, 2, 3]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_rows_do_not_affect_each_other(classifier):
    values, labels, runs = blocks(signal=0)
    rng, folds, method = np.random.default_rng(0), leave_one_run_out(runs), Method(classifier)
    rows = [labels, np.where(labels % 2, labels, -1), np.full_like(labels, -1)]
    rows = np.array(rows + [shuffled_blocks(labels, 5, 4, rng) for _ in range(4)])
    together = predict(values, rows, folds, method)
    assert np.array_equal(together, [predict(values, row[None], folds, method)[0] for row in rows])
    assert np.array_equal(together < 0, rows < 0)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("level", [0.0, 0.1])
@pytest.mark.parametrize("voxels", [1, 200])
def test_constant_patterns_score_chance(classifier, level, voxels):
    _, labels, runs = blocks()
    values = np.full((len(labels), voxels), level)
    predicted = predict(values, labels[None], leave_one_run_out(runs), Method(classifier))
    assert balanced_accuracy(labels[None], predicted) == [0.25]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_folds_with_one_class_or_none(classifier):
    values, labels = np.random.default_rng(0).normal(size=(6, 4)), np.array([[2, 2, 0, 1, 0, 1]])
    train = np.array([[1, 1, 0, 0, 0, 0], [0] * 6], bool)
    test = np.array([[0, 0, 1, 1, 0, 0], [0, 0, 0, 0, 1, 0]], bool)
    predicted = predict(values, labels, Folds(train, test), Method(classifier))
    assert predicted.tolist() == [[-1, -1, 2, 2, -1, -1]]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_cross_decoding_matches_scikit_learn(classifier):
    values, labels, runs = blocks(classes=6)
    folds = leave_one_run_out(runs, train=labels < 3, test=labels >= 3)
    ours = predict(values, labels[None] % 3, folds, Method(classifier))[0]
    assert np.array_equal(ours, oracle(values, labels % 3, folds, Method(classifier)))
    assert np.array_equal(ours < 0, labels < 3)


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans(), st.booleans()), min_size=1))
def test_no_run_is_on_both_sides_of_a_fold(samples):
    runs, train, test = map(np.array, zip(*samples, strict=True))
    folds = leave_one_run_out(runs, train, test)
    assert np.array_equal(folds.test.sum(axis=0), test)
    for fitted, tested in zip(folds.train, folds.test, strict=True):
        assert np.array_equal(fitted, train & ~np.isin(runs, runs[tested]))


def test_balanced_accuracy():
    rng = np.random.default_rng(0)
    truth, predicted = rng.choice(3, (2, 3, 50), p=[0.6, 0.3, 0.1])
    predicted[:, :10] = predicted[2] = -1
    expected = [balanced_accuracy_score(truth[k, 10:], predicted[k, 10:]) for k in range(2)]
    np.testing.assert_allclose(balanced_accuracy(truth, predicted), [*expected, np.nan])


def test_bad_input_is_named():
    values, labels, runs = blocks()
    folds = leave_one_run_out(runs)
    with pytest.raises(InputError, match="Unknown classifier 'forest'"):
        Method("forest")
    with pytest.raises(InputError, match="select is 20"):
        Method(select=20)
    with pytest.raises(InputError, match="Confound regression needs"):
        predict(values, labels[None], folds, Method(regress_confounds=True))
    with pytest.raises(InputError, match="NaN"):
        predict(values * np.nan, labels[None], folds)
    with pytest.raises(InputError, match="one entry per sample"):
        predict(values[1:], labels[None], folds)


def test_accuracies_match_the_baseline_on_real_and_permuted_labels(haxby_slice):
    mask, rng = haxby_slice / "derivatives/masks/left.nii.gz", np.random.default_rng(0)
    values, conditions, runs = baseline.read_patterns(haxby_slice, mask)
    names, labels = np.unique(conditions, return_inverse=True)
    for voxels in (26, 104, 260):
        x = values[:, rng.choice(260, voxels, replace=False)]
        for row in [labels, *(shuffled_blocks(labels, 7, 8, rng) for _ in range(3))]:
            sets = baseline.CATEGORY_SETS.values()
            rows = np.array([np.where(np.isin(names[row], chosen), row, -1) for chosen in sets])
            ours = balanced_accuracy(rows, predict(x, rows, leave_one_run_out(runs)))
            theirs = [baseline.accuracy(x, names[row], runs, chosen) for chosen in sets]
            np.testing.assert_allclose(ours, theirs, atol=0.007)
