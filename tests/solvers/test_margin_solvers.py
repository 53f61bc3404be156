import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from support.problems import SHAPES, make_problem

from voxdecode.solvers.one_vs_all import (
    active_set,
    hinge,
    logistic,
    splitting,
    stiff_logistic,
    sure,
)
from voxdecode.solvers.one_vs_all.basis import factorise, novelty
from voxdecode.solvers.one_vs_all.workspace import Exact, Workspace

COSTS = np.array([1e-3, 0.1, 3.0, 100.0])
NONE_HELD = np.arange(0)
SURE = {True: hinge.solve_hinge, False: logistic.solve_logistic}
both_losses = pytest.mark.parametrize("is_hinge", [True, False], ids=["hinge", "logistic"])


def signed_problem(shape, scale=1.0):
    features, truth, _ = make_problem(shape, n=40)
    gram = scale**2 * features @ features.T
    basis = factorise(gram, novelty(gram, 0.0))
    return Workspace(basis, basis.features[:0]), np.where(truth.T, 1.0, -1.0)


def pivoted(features, signs, costs, held=NONE_HELD, worth=1.0):
    worth, start = worth * np.ones(len(signs)), np.zeros(features.shape[1])
    return active_set.pivot(Exact.of(features), signs, worth, costs, start, np.array(held))[0]


def distance_to_sure_solver(space, signs, is_hinge):
    ours = splitting.Batch(space, signs, COSTS, is_hinge, intercept=False).solve()
    exact = [[SURE[is_hinge](y[:, None] * space.features, c) for y in signs] for c in COSTS]
    return (np.linalg.norm(ours - exact, axis=-1) / np.linalg.norm(exact, axis=-1)).max()


@pytest.mark.parametrize("shape", SHAPES)
def test_basis_keeps_the_gram_matrix_and_new_samples(shape):
    features, _, _ = make_problem(shape)
    gram, cross = features[10:] @ features[10:].T, features[:10] @ features[10:].T
    basis = factorise(gram, novelty(gram, 0.0))
    assert basis.features.shape[1] == np.linalg.matrix_rank(features[10:])
    np.testing.assert_allclose(basis.features @ basis.features.T, gram, atol=1e-8)
    np.testing.assert_allclose(basis.new_features(cross) @ basis.features.T, cross, atol=1e-7)


@both_losses
@pytest.mark.parametrize("shape", ["wide", "few_features", "duplicates"])
def test_sure_solvers_equal_scikit_learn(shape, is_hinge):
    features, truth, _ = make_problem(shape)
    signs = np.where(truth[:, 0], 1.0, -1.0)
    for cost in COSTS[:3]:
        options = {"C": cost, "fit_intercept": False, "tol": 1e-9}
        oracle = (
            LinearSVC(loss="hinge", max_iter=10**6, random_state=0, **options)
            if is_hinge
            else LogisticRegression(solver="newton-cholesky", **options)
        )
        ours = SURE[is_hinge](signs[:, None] * features, cost)
        np.testing.assert_allclose(ours, oracle.fit(features, signs).coef_[0], atol=1e-6)


@both_losses
@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
@pytest.mark.parametrize("shape", SHAPES)
def test_batch_equals_the_sure_solvers(shape, scale, is_hinge):
    assert distance_to_sure_solver(*signed_problem(shape, scale), is_hinge) < 2e-3


@both_losses
@pytest.mark.parametrize("seed", range(3))
def test_many_long_copies_with_opposite_labels(seed, is_hinge):
    """Their unavoidable loss dwarfs the rest of the objective, and so any relative gap."""
    rng = np.random.default_rng(seed)
    features = 10 * rng.standard_normal((100, 1000))[rng.integers(100, size=150)]
    gram, signs = features @ features.T, np.where(rng.random((3, 150)) < 0.3, 1.0, -1.0)
    basis = factorise(gram, novelty(gram, 0.0))
    assert distance_to_sure_solver(Workspace(basis, basis.features[:0]), signs, is_hinge) < 2e-3


@pytest.mark.parametrize("scale", [1, 1e3])
def test_svm_is_optimal_where_liblinear_does_not_converge(scale):
    """A linear programme finds the best dual coefficients for our weights: the gap closes."""
    from scipy.optimize import linprog

    space, signs = signed_problem("few_features", scale)
    signed, cost = signs[0, ::-1, None] * space.features, COSTS[-1]
    weights = splitting.Batch(space, signs[:1, ::-1], COSTS[-1:], True, False).solve()[0, 0]
    shares = linprog(-np.ones(40), A_eq=signed.T, b_eq=weights / cost, bounds=(0, 1)).x
    primal = cost * np.maximum(1 - signed @ weights, 0).sum() + weights @ weights / 2
    dual = cost * shares.sum() - weights @ weights / 2
    assert primal - dual < 1e-6 * primal


@both_losses
def test_well_conditioned_problems_need_no_sure_solver(is_hinge):
    batch = splitting.Batch(*signed_problem("wide"), COSTS, is_hinge, intercept=False)
    batch.solve()
    assert not batch.surely


@both_losses
def test_running_out_of_steps_gives_the_same_answer(is_hinge, monkeypatch):
    monkeypatch.setattr(splitting, "MAX_STEPS", -1000)
    assert distance_to_sure_solver(*signed_problem("wide"), is_hinge) < 1e-7


@pytest.mark.parametrize("scale", [1e-2, 1, 1e3])
@pytest.mark.parametrize("kind", ["plain", "copies", "binary", "rare_label"])
def test_pivoting_along_the_grid_equals_the_interior_point_method(kind, scale):
    features, truth, _ = make_problem("few_features", n=150)
    signs = np.where(truth[:, 0], 1.0, -1.0)
    if kind == "copies":
        features = features[np.arange(150) % 20]
    if kind == "binary":
        features = 1.0 * (features > 0)
    if kind == "rare_label":  # the whole larger class lies on the margin
        features[:, 0], signs = 10, np.where(np.arange(150) < 15, 1.0, -1.0)
    features = scale * features
    costs = COSTS[[3, 2, 0, 1]]
    for cost, weights in zip(costs, pivoted(features, signs, costs), strict=True):
        scores = features @ hinge.solve_hinge(signs[:, None] * features, cost)
        np.testing.assert_allclose(features @ weights, scores, atol=1e-3 * abs(scores).max())


@pytest.mark.parametrize("held", [[3, 9, 20], [3, 9, 0, 1]])
def test_pivoting_starts_from_held_samples_even_if_they_are_copies(held):
    features, truth, _ = make_problem("few_features")
    features[1], signs = features[0], np.where(truth[:, 0], 1.0, -1.0)
    [ours] = pivoted(features, signs, np.array([3.0]), held)
    np.testing.assert_allclose(ours, hinge.solve_hinge(signs[:, None] * features, 3.0), atol=1e-5)


def test_pivoting_reports_a_state_that_rounding_has_spoilt():
    space, signs = signed_problem("few_features")
    features, columns, margins = space.exact
    spoilt = Exact(
        features * (1 + 1e-3 * np.sin(np.arange(features.size))).reshape(features.shape),
        columns,
        margins,
    )
    start = np.ones(len(margins)), COSTS[-1:], np.zeros(len(columns)), NONE_HELD
    assert len(active_set.pivot(space.exact, signs[0], *start)[0]) == 1
    assert len(active_set.pivot(spoilt, signs[0], *start)[0]) == 0


@pytest.mark.parametrize("steps", [stiff_logistic.MAX_STEPS, 1])
@both_losses
def test_barely_separable_classes_at_a_huge_cost(is_hinge, steps, monkeypatch):
    monkeypatch.setattr(stiff_logistic, "MAX_STEPS", steps)
    rng = np.random.default_rng(0)
    features = 1e3 * rng.standard_normal((260, 105)) / np.sqrt(np.arange(1, 106))
    gram, signs = (
        features @ features.T,
        np.where(rng.random((3, 220)).T < [0.5, 0.3, 0.05], 1.0, -1.0).T,
    )
    basis = factorise(gram[:220, :220], novelty(gram[:220, :220], 0.0))
    space = Workspace(basis, held := basis.new_features(gram[220:, :220]))
    exact = np.array(
        [[SURE[is_hinge](y[:, None] * space.features, c) for y in signs] for c in COSTS]
    )

    tuning, final = (splitting.Batch(space, signs, COSTS, is_hinge, False) for _ in range(2))
    assert len(final.stiff) >= 3
    error = np.linalg.norm(final.solve() - exact, axis=-1) / np.linalg.norm(exact, axis=-1)
    assert error.max() < 2e-3
    positive, doubtful = np.ones((2, tuning.grid.size, 40), bool)
    tuning.settle(tuning.grid.ravel(), positive, doubtful, 1000)
    assert not doubtful.any()
    np.testing.assert_array_equal(positive[tuning.grid], exact @ held.T > 0)


def test_failed_pivoting_falls_back_on_the_interior_point_method(monkeypatch):
    failures = []
    monkeypatch.setattr(sure, "pivot", lambda *given: (failures.append(1) or [], given[4]))
    assert distance_to_sure_solver(*signed_problem("few_features"), True) < 2e-3
    assert failures


@both_losses
def test_the_duality_gap_catches_a_false_claim_of_convergence(is_hinge):
    batch = splitting.Batch(*signed_problem("wide"), COSTS, is_hinge, intercept=False)
    converged = batch.solve()
    batch.weights[-1] *= 0.9
    np.testing.assert_allclose(batch.solve(), converged, atol=1e-3)
    assert list(batch.surely) == [len(batch.weights) - 1]


@both_losses
def test_sure_solvers_never_return_unconverged(is_hinge, monkeypatch):
    monkeypatch.setattr(hinge if is_hinge else logistic, "MAX_STEPS", 2)
    space, signs = signed_problem("wide")
    with pytest.raises(ArithmeticError, match="did not converge"):
        SURE[is_hinge](signs[0, :, None] * space.features, 10.0)


@both_losses
@pytest.mark.parametrize("shape", ["wide", "few_features", "duplicates"])
def test_balanced_classes_equal_scikit_learn(shape, is_hinge):
    space, signs = signed_problem(shape)
    ours = splitting.Batch(space, signs, COSTS[:3], is_hinge, False, balanced=True).solve()
    for cost, weights in zip(COSTS[:3], ours, strict=True):
        options = {"C": cost, "fit_intercept": False, "tol": 1e-9, "class_weight": "balanced"}
        oracle = (
            LinearSVC(loss="hinge", max_iter=10**6, random_state=0, **options)
            if is_hinge
            else LogisticRegression(solver="newton-cholesky", **options)
        )
        theirs = oracle.fit(space.features, signs[-1]).coef_[0]
        assert np.linalg.norm(weights[-1] - theirs) < 2e-3 * np.linalg.norm(theirs)
        if is_hinge:
            worth = 1 / (1 + signs[-1] * signs[-1].mean())
            [by_pivots] = pivoted(space.features, signs[-1], np.array([cost]), worth=worth)
            np.testing.assert_allclose(by_pivots, theirs, atol=1e-5)
