"""The float32 interior-point method, against pivots in float64."""

import numpy as np
import pytest

from voxdecode.across.kernels import PAPER_GRID, RowFold
from voxdecode.solvers.compiled import algebra
from voxdecode.solvers.compiled.packed import WIDTH
from voxdecode.solvers.compiled.simd import LANES
from voxdecode.solvers.one_vs_all import interior
from voxdecode.solvers.one_vs_all.hessians import Pairs, factorise_lanes, weigh
from voxdecode.solvers.one_vs_all.splitting import Batch
from voxdecode.solvers.one_vs_all.sure import sure_svms


def svms(width, intercept, balanced=False, n=220):
    """Return a way to make a batch of random labels, its view, and its exact weights."""
    rng = np.random.default_rng(width)
    rows = rng.standard_normal((n + 60, width)) / np.sqrt(np.arange(1, width + 1))
    fold = RowFold(np.arange(n), np.arange(n, n + 60), intercept, rows)
    signs = np.where(rng.random((n, 7)) < np.geomspace(0.5, 0.05, 7), 1.0, -1.0).T
    worth = 1 / (1 + balanced * signs * signs.mean(axis=1, keepdims=True))
    view, costs = fold.margin, PAPER_GRID / fold.spread
    start = np.zeros(view.held.shape[1]), np.zeros(n)
    pairs = zip(signs, worth, strict=True)
    exact = np.array([sure_svms(view.workspace, *pair, costs, *start) for pair in pairs])

    def batch():
        return Batch(view.workspace, signs, costs, True, intercept, balanced)

    return batch, view, exact.swapaxes(0, 1)


@pytest.mark.parametrize("rank", [1, 2, 3, 15, 16, 31, 32, 33, 64])
def test_hessians_solve_as_numpy_does_whatever_the_last_lanes_held(rank):
    rng = np.random.default_rng(rank)
    features, weights = rng.standard_normal((90, rank)), rng.random((2 * LANES, 90), np.float32)
    pairs, ridges = Pairs.of(features), rng.random(LANES, np.float32) + 1
    pairs.system[:] = np.nan
    products = np.zeros((len(pairs.cells) // WIDTH, len(weights), WIDTH), np.float32)
    weigh(pairs, weights, np.arange(len(weights)), products)
    factorise_lanes(pairs, products, LANES, ridges)
    sides = np.zeros((algebra.ROWS * (rank + 2), LANES), np.float32)
    sides[:rank] = wanted = rng.standard_normal((rank, LANES))
    algebra.solve(pairs.system, rank + rank % 2, sides)
    for lane in range(LANES):
        hessian = features.T * weights[LANES + lane] @ features + ridges[lane] * np.eye(rank)
        np.testing.assert_allclose(hessian @ sides[:rank, lane], wanted[:, lane], atol=1e-4)


@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("width", [9, 30])
def test_signs_and_final_fits_equal_the_pivots(width, intercept, balanced):
    batch, view, exact = svms(width, intercept, balanced)
    scores, tuning, final = exact @ view.held.T, batch(), batch()
    positive, doubtful = np.ones((2, tuning.grid.size, 60), bool)
    tuning.settle(tuning.grid.ravel(), positive, doubtful, 1000)
    assert not doubtful.any()
    np.testing.assert_array_equal(positive[tuning.grid], scores > 0)
    assert len(tuning.surely) < np.count_nonzero(tuning.problems["newtons"]) / 10
    errors = abs(final.solve() @ view.held.T - scores).max(axis=-1)
    assert (errors < 2e-3 * abs(scores).max(axis=-1)).all()


def test_a_problem_that_runs_out_of_steps_is_pivoted():
    batch, _, exact = svms(30, intercept=True)
    final = batch()
    row = final.grid[-1, 0]
    final.problems["newtons"][row], final.points[row] = interior.MAX_STEPS, np.nan
    weights = final.solve()
    assert list(final.surely) == [row]
    np.testing.assert_allclose(weights[-1, 0], exact[-1, 0], atol=1e-6)


def test_a_weak_svm_of_balanced_classes_has_the_right_intercept():
    """Its scores are tiny, and the intercept's long feature magnifies any rounding."""
    batch, view, exact = svms(40, intercept=True, balanced=True, n=600)
    scores = exact[:2] @ view.held.T
    assert abs(batch().solve()[:2] @ view.held.T - scores).max() < 1e-4 * scores.std(axis=-1).min()
