import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from support.problems import SHAPES, make_problem

from voxdecode.solvers.one_vs_all import active_set, hinge, logistic, splitting
from voxdecode.solvers.one_vs_all.basis import factorise, novelty
from voxdecode.solvers.one_vs_all.workspace import Workspace

COSTS = np.array([1e-3, 0.1, 3.0, 100.0])
NONE_HELD = np.arange(0)
SURE = {True: hinge.solve_hinge, False: logistic.solve_logistic}
both_losses = pytest.mark.parametrize("is_hinge", [True, False], ids=["hinge", "logistic"])


def signed_problem(shape, scale=1.0):
    features, truth, _ = make_problem(shape, n=40)
    gram = scale**2 * features @ features.T
    basis = factorise(gram, novelty(gram, 0.0))
    return Workspace(basis, basis.features[:0]), np.where(truth.T, 1.0, -1.0)


def distance_to_sure_solver(space, signs, is_hinge):
    ours = splitting.Batch(space, signs, COSTS, is_hinge, intercept=False).solve()
    sure = [[SURE[is_hinge](y[:, None] * space.features, c) for y in signs] for c in COSTS]
    return (np.linalg.norm(ours - sure, axis=-1) / np.linalg.norm(sure, axis=-1)).max()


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
    state = active_set.begin(features, features.T.copy(), signs, np.zeros(8), NONE_HELD)
    for cost in COSTS[[3, 2, 0, 1]]:
        assert active_set.descend(state, cost)
        sure = features @ hinge.solve_hinge(signs[:, None] * features, cost)
        np.testing.assert_allclose(features @ state.weights, sure, atol=1e-3 * abs(sure).max())


@pytest.mark.parametrize(("held", "kept"), [([3, 9, 20], 3), ([3, 9, 0, 1], 0)])
def test_pivoting_starts_from_held_samples_unless_they_are_copies(held, kept):
    features, truth, _ = make_problem("few_features")
    features[1], signs = features[0], np.where(truth[:, 0], 1.0, -1.0)
    state = active_set.begin(features, features.T.copy(), signs, np.zeros(8), np.array(held))
    assert (state.held >= 0).sum() == kept
    assert active_set.descend(state, 3.0)
    sure = hinge.solve_hinge(signs[:, None] * features, 3.0)
    np.testing.assert_allclose(state.weights, sure, atol=1e-5)


def test_pivoting_reports_a_state_that_rounding_has_spoilt():
    space, signs = signed_problem("few_features")
    state = active_set.begin(space.features, space.columns, signs[0], np.zeros(8), NONE_HELD)
    assert active_set.descend(state, 100.0)
    state.weights[:] *= 1.001
    assert not active_set.descend(state, 100.0)


def test_failed_pivoting_falls_back_on_the_interior_point_method(monkeypatch):
    failures = []
    monkeypatch.setattr(splitting, "descend", lambda _, cost: failures.append(cost))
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
        state = active_set.begin(
            space.features,
            space.columns,
            signs[-1],
            0 * theirs,
            NONE_HELD,
            1 / (1 + signs[-1] * signs[-1].mean()),
        )
        if is_hinge:
            assert active_set.descend(state, cost)
            np.testing.assert_allclose(state.weights, theirs, atol=1e-5)
