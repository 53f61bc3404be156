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
from voxdecode.solvers.one_vs_all.active_set import ActiveSet, begin, descend
from voxdecode.solvers.one_vs_all.hinge import hinge_gap, solve_hinge
from voxdecode.solvers.one_vs_all.logistic import logistic_gap, solve_logistic
from voxdecode.solvers.one_vs_all.splitting_steps import (
    PROBLEM,
    UNKNOWN,
    judge_signs,
    linear_half,
    loss_half,
)
from voxdecode.solvers.one_vs_all.workspace import Workspace

MAX_GAP = 1e-3  # a safety net, far above what convergence leaves: duality gap over objective
MAX_STEPS = 200  # plus one per feature, since the sure solvers' cost grows with those
# C times a typical eigenvalue. Past this, an SVM whose losses cannot be avoided, as with copies
# of a map that have opposite labels, can creep so slowly that it looks converged.
MAX_PULL = 1e3
FEW_FEATURES = 200  # below this, and below the number of samples, an SVM's pivots are cheap


class Batch:
    """One problem for each C and label; ``grid[c, label]`` is its row in the other arrays.

    ``signs`` is (label, sample), with both classes in each row. ``intercept`` says that the
    features include a constant one, which is then their top direction. ``balanced`` multiplies
    each sample's C so that both classes weigh the same, as scikit-learn's ``class_weight`` does.
    """

    def __init__(
        self,
        space: Workspace,
        signs: Floats,
        costs: Floats,
        hinge: bool,
        intercept: bool,
        balanced: bool = False,
    ):
        self.space, self.hinge, self.intercept = space, hinge, intercept
        self.signs = np.ascontiguousarray(signs, np.float32)
        self.worth = np.ones_like(self.signs)
        if balanced:
            self.worth /= 1 + self.signs * self.signs.mean(axis=1, keepdims=True)
        self.costs = costs.repeat(len(signs))
        count, (n, rank) = len(self.costs), space.features.shape
        self.grid = np.arange(count).reshape(len(costs), len(signs))
        self.problems = np.zeros(count, PROBLEM)
        self.problems["label"][self.grid] = np.arange(len(signs))
        self.problems["cost"], self.problems["damping"] = self.costs, 0.9
        self.targets = np.empty((count, n), np.float32)  # of the next ridge regression
        self.gaps = np.zeros((count, n), np.float32)  # the loss half's scores minus the ridge's
        self.duals = np.zeros((count, n), np.float32)  # the loss half's over `worth`: 0 to C
        self.weights = np.zeros((count, rank), np.float32)
        self.surely: dict[int, Floats] = {}  # the weights that came from the sure solvers
        self.few_features = hinge and rank < min(n, FEW_FEATURES)
        self.active_sets: dict[int, ActiveSet] = {}  # by label
        self.patience = 2 * rank if self.few_features else MAX_STEPS + rank
        pulls = self.costs * space.typical * np.mean(space.lengths**2)
        self.suspect_duals = np.where(hinge & (pulls > MAX_PULL), 0.99 * self.costs, np.inf)
        if rank:  # without features, all weights and errors are 0 already
            self._start()

    def _start(self) -> None:
        """Begin with a ridge regression on the classes, of about the strength that C implies."""
        problems, labels, space = self.problems, self.problems["label"], self.space
        scale, margin = space.lengths.mean(), 1 if self.hinge else 2
        implied = 1 / (self.costs * scale**2)
        problems["ridge"] = np.maximum(margin**2 * implied, space.typical / 2)
        problems["floor"] = np.minimum(implied, space.typical) / 100
        problems["mismatch"] = 1 / scale
        self.targets[self.grid] = margin * self.signs / space.lengths
        projected = space.project.after(self.targets, self.grid[0])[labels]  # the same for all C
        if self.hinge and self.intercept:
            # A weak SVM scores all samples near the larger class, and its duals sum to zero.
            weak, mean = implied > 1, (self.worth * self.signs).mean(axis=1, keepdims=True)
            mean[abs(mean) < 1e-5] = 0
            pull = 2 * space.typical * space.lengths * (self.signs - mean) / (1 + abs(mean))
            pull *= self.worth
            self.targets[weak] = np.sign(mean)[labels[weak]] / space.lengths
            self.targets[weak] += problems["cost"][weak, None] * pull[labels[weak]]
            problems["ridge"][weak] = 2 * space.typical
            problems["mismatch"][weak] = self.costs[weak] * scale
            projected[weak] = space.project.after(self.targets, np.flatnonzero(weak))
        self._linear_half(self.grid.ravel(), projected)

    def solve(self) -> Floats:
        """Converge and check every problem. Return the weights, (C, label, feature)."""
        while len(rows := np.flatnonzero(self.problems["error"])):
            self._step(rows)
        weights = self.weights.astype(float)
        for row in np.flatnonzero(~(self._relative_gaps(weights) <= MAX_GAP)):
            self._solve_surely(int(row))
        for number, sure in self.surely.items():
            weights[number] = sure
        return weights[self.grid]

    def settle(self, rows: Ints, positive: Bools, doubtful: Bools, steps: int) -> None:
        """Step the problems in ``rows`` until no held-out score's sign is in doubt.

        Stops after ``steps`` steps. Updates ``positive`` and ``doubtful``, (problem, sample).
        """
        rows = rows[doubtful[rows].any(axis=1)]
        for _ in range(steps):
            if not len(rows):
                break
            self._step(rows)
            scores = self.space.probe.after(self.weights, rows)
            rows = judge_signs(rows, scores, self.space.blank, self.problems, positive, doubtful)

    def _step(self, rows: Ints) -> None:
        """Advance the problems in ``rows``."""
        fitted = self.space.score.after(self.weights, rows)
        arrays = self.problems, self.targets, self.gaps, self.duals, self.signs, self.worth
        loss_half(self.hinge, rows, fitted, *arrays, self.space.lengths)
        self._linear_half(rows, self.space.project.after(self.targets, rows))
        state = self.problems[rows]
        stuck = (state["steps"] >= self.patience) | ~np.isfinite(state["change"])
        stuck |= (state["largest"] > self.suspect_duals[rows]) & (state["error"] <= state["size"])
        # From the largest C down, so that each sure solution is close to the one before.
        for row in rows[stuck][::-1]:
            self.weights[row] = self._solve_surely(int(row))

    def _linear_half(self, rows: Ints, projected: Floats) -> None:
        spectrum, n = self.space.spectrum, len(self.space.lengths)
        linear_half(self.hinge, rows, projected, self.problems, self.weights, spectrum, n)

    def _relative_gaps(self, weights: Floats) -> Floats:
        signs, worth = self.signs[self.problems["label"]], self.worth[self.problems["label"]]
        costs = worth * self.costs[:, None]
        duals = np.clip(worth * self.duals, 0, costs)
        margins = signs * (weights @ self.space.features.T)
        implied = (signs * duals) @ self.space.features
        penalty = np.vecdot(implied, implied) / 2
        if self.intercept:  # that long feature magnifies the duals' rounding: hold its weight fixed
            penalty -= (implied[:, -1] - weights[:, -1]) ** 2 / 2
        return (hinge_gap if self.hinge else logistic_gap)(weights, margins, duals, penalty, costs)

    def _solve_surely(self, row: int) -> Floats:
        if row not in self.surely:
            self.surely[row] = self._sure_weights(row)
            self.problems["error"][row], self.problems["largest"][row] = 0, self.costs[row]
        return self.surely[row]

    def _sure_weights(self, row: int) -> Floats:
        label, cost = self.problems["label"][row], self.costs[row]
        if self.hinge and (weights := self._pivot(row)) is not None:
            return weights
        signed = self.signs[label, :, None] * self.space.features
        costs = cost * self.worth[label].astype(float)
        if self.hinge:
            return solve_hinge(signed, costs)
        others = [self.surely[other] for other in self.grid[:, label] if other in self.surely]
        return solve_logistic(signed, costs, self.weights[row], *others)

    def _pivot(self, row: int) -> Floats | None:
        """Finish an SVM from its label's last active set, or from the margin that steps found."""
        space, label, cost = self.space, self.problems["label"][row], self.costs[row]
        state, guess = self.active_sets.pop(label, None), self.weights[row]
        inside = np.minimum(self.duals[row], (1 - 1e-5) * cost - self.duals[row])
        margin = np.argsort(-inside)[: min(np.count_nonzero(inside > 0), len(guess))]
        problem = space.features, space.columns, self.signs[label]
        for held in margin, margin[:0]:  # a fresh start where the first ended sheds its rounding
            state = state or begin(*problem, guess, held, self.worth[label])
            if descend(state, cost):
                if self.few_features:  # larger ones would take too much memory
                    self.active_sets[label] = state
                return state.weights.copy()
            guess, state = state.weights, None
        return None

    def largest_duals(self, rows: Ints) -> Floats:
        """Return generous estimates of the largest dual coefficient at each problem's optimum."""
        state = self.problems[rows]
        slack = 1.2 + state["error"].astype(float) / (state["size"] + 1 / UNKNOWN) / 4
        return slack * state["largest"]
