"""Many SVMs or logistic regressions on one basis, solved together in float32 matrix products.

Each problem minimises ``C * sum(loss(sign * x @ w)) + |w|^2 / 2``. A step alternates two exact
halves, as in ADMM: a ridge regression, which is diagonal in the basis, and each sample's own loss.
The two halves have separate strengths, set at every step from the spectrum and from the share of
samples near the margin, as in vector approximate message passing. Any fixed point is the optimum
whatever the strengths. Reaching one is not guaranteed, so a problem that takes too many steps, or
fails the final check of its duality gap, goes to a slow and sure solver.
"""

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.basis import Basis
from voxdecode.solvers.hinge import hinge_gap, solve_hinge
from voxdecode.solvers.logistic import logistic_gap, solve_logistic
from voxdecode.solvers.splitting_steps import PROBLEM, linear_half, loss_half

TOLERANCE = 3e-5  # on the estimated error of the training scores, relative to their size
ROUNDING = 1e-6  # the relative movement that float32 keeps up at a fixed point
MAX_GAP = 1e-3  # on the duality gap, relative to the objective
SAFETY = 0.5
MAX_STEPS = 200  # plus one per feature, which is what the sure solvers' cost grows with


class Batch:
    """Problem ``c * labels + label`` fits ``signs[label]`` at ``costs[c]``.

    ``signs`` is (label, sample), with both classes in each row. ``intercept`` says that the basis
    holds a constant feature, and only affects the starting point. ``weights`` is (problem,
    feature). ``error`` is a generous estimate of the RMS error of each problem's
    ``basis.whitened @ weights``: infinite before it starts, and 0 once it has converged.
    """

    def __init__(self, basis: Basis, signs: Floats, costs: Floats, hinge: bool, intercept: bool):
        self.basis, self.hinge = basis, hinge
        self.signs = np.ascontiguousarray(signs, np.float32)
        self.costs = costs.repeat(len(signs))
        self.problems = np.zeros(len(self.costs), PROBLEM)
        self.problems["label"] = np.tile(np.arange(len(signs)), len(costs))
        self.problems["cost"], self.problems["damping"] = self.costs, 0.9
        self.lengths = np.sqrt(basis.metric, dtype=np.float32)
        self.spectrum = basis.spectrum.astype(np.float32)
        self.targets = self._start(costs, intercept).reshape(-1, len(self.lengths))
        self.gaps, self.duals = np.zeros_like(self.targets), np.zeros_like(self.targets)
        self.weights = np.zeros((len(self.costs), len(self.spectrum)), np.float32)
        self.error = np.full(len(self.costs), np.inf if len(self.spectrum) else 0.0)

    def _start(self, costs: Floats, intercept: bool) -> Floats:
        """Set the first strengths, and return the first ridge targets, (C, label, sample)."""
        typical, scale = self.spectrum[len(self.spectrum) // 2 :][:1].sum(), self.lengths.mean()
        problems = self.problems.reshape(len(costs), -1)
        problems["ridge"] = np.maximum((1 if self.hinge else 4) / costs / scale**2, typical / 2)[
            :, None
        ]
        problems["mismatch"] = 1 / scale
        targets = np.tile(self.signs * (1 if self.hinge else 2) / self.lengths, (len(costs), 1, 1))
        if self.hinge and intercept:
            # A weak SVM scores everything near the larger class, and its dual sums to zero.
            weak = costs * scale**2 < 1
            mean = self.signs.mean(axis=1, keepdims=True)
            duals = costs[weak, None, None] * (self.signs - mean) / (1 + abs(mean))
            targets[weak] = np.sign(mean) / self.lengths + 2 * typical * self.lengths * duals
            problems["ridge"][weak], problems["mismatch"][weak] = (
                2 * typical,
                costs[weak, None] * scale,
            )
        return targets

    def step(self, rows: Ints) -> Floats:
        """Advance the problems in ``rows``, and return their weights."""
        whitened, n = self.basis.whitened, len(self.lengths)
        if len(fresh := rows[self.problems["steps"][rows] == 0]):
            linear_half(
                fresh, self.targets[fresh] @ whitened, self.problems, self.weights, self.spectrum, n
            )
        fitted = self.weights[rows] @ whitened.T
        loss_half(
            self.hinge,
            rows,
            fitted,
            self.problems,
            self.targets,
            self.gaps,
            self.duals,
            self.signs,
            self.lengths,
        )
        weights = fitted @ whitened
        linear_half(rows, weights, self.problems, self.weights, self.spectrum, n)

        state = self.problems[rows]
        change = np.hypot(state["movement"], state["mismatch"])
        # The more steps a problem has needed, the slower it moves and the further it has to go.
        error = SAFETY * (state["steps"] + 2) * change
        done = (error <= TOLERANCE * state["size"]) | (
            change <= ROUNDING * (state["size"] + state["top"])
        )
        self.error[rows] = np.where(done, 0, error)
        stuck = ~done & (state["steps"] >= MAX_STEPS + len(self.spectrum)) | ~np.isfinite(error)
        if stuck.any():
            weights[stuck] = [self._solve_surely(row) for row in rows[stuck]]
        return weights

    def solve(self) -> Floats:
        """Converge every problem, check its duality gap in float64, and return the weights."""
        while len(rows := np.flatnonzero(self.error)):
            self.step(rows)
        weights = self.weights.astype(float)
        for row in np.flatnonzero(~self._certified(weights)):
            weights[row] = self._solve_surely(row)
        return weights

    def _certified(self, weights: Floats) -> Bools:
        signs, features = self.signs[self.problems["label"]], self.basis.features
        costs = self.costs[:, None]
        duals = np.clip(self.duals, 0, costs)
        gap = hinge_gap if self.hinge else logistic_gap
        margins, implied = signs * (weights @ features.T), (signs * duals) @ features
        return (gap(weights, margins, duals, implied, costs) <= MAX_GAP) | (
            self.problems["steps"] < 0
        )

    def _solve_surely(self, row: int) -> Floats:
        signed = self.signs[self.problems["label"][row], :, None] * self.basis.features
        weights = (solve_hinge if self.hinge else solve_logistic)(signed, self.costs[row])
        self.weights[row], self.error[row], self.problems["steps"][row] = weights, 0, -1
        self.duals[row] = self.costs[row]
        return weights
