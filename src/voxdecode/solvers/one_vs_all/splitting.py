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
from voxdecode.solvers.one_vs_all.hinge import hinge_gap
from voxdecode.solvers.one_vs_all.logistic import logistic_gap
from voxdecode.solvers.one_vs_all.splitting_steps import (
    PROBLEM,
    UNKNOWN,
    advance,
    judge_signs,
    linear_half,
)
from voxdecode.solvers.one_vs_all.stiff_logistic import follow
from voxdecode.solvers.one_vs_all.sure import sure_regressions, sure_svms
from voxdecode.solvers.one_vs_all.workspace import Workspace

MAX_GAP = 1e-3  # a safety net, far above what convergence leaves: duality gap over objective
MAX_STEPS = 200  # plus one per feature, since the sure solvers' cost grows with those
# C times a typical eigenvalue. Past this, an SVM whose losses cannot be avoided, as with copies
# of a map that have opposite labels, can creep so slowly that it looks converged.
MAX_PULL = 1e3
FEW_FEATURES = 200  # below this, and below the number of samples, an SVM's pivots are cheap


STIFF_LOGISTIC = 100  # features; with fewer, steps are quick at any C
ROUGH_STEPS = 20
NO_SIGNS = np.zeros((0, 0), bool)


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
        few_features = 0 < rank < min(n, FEW_FEATURES)
        self.patience = 2 * rank if hinge and few_features else MAX_STEPS + rank
        pulls = self.costs * space.typical * np.mean(space.lengths**2)
        self.suspect_duals = np.where(hinge & (pulls > MAX_PULL), 0.99 * self.costs, np.inf)
        # These go straight to a method that follows each label from one C to the next. The limits
        # are where that began to pay, on 10 to 150 features.
        limit = (rank / 30) ** 4.5 if hinge else MAX_PULL if rank >= STIFF_LOGISTIC else np.inf
        self.stiff = self.grid[few_features & (pulls[self.grid] > limit).any(axis=1)]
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
        self._follow_stiff(signs_only=False)
        self._finish(
            self._advance(np.flatnonzero(self.problems["error"]), MAX_STEPS + self.patience)
        )
        weights = self.weights.astype(float)
        unproven = np.flatnonzero(~(self._relative_gaps(weights) <= MAX_GAP))
        self._finish(np.setdiff1d(unproven, list(self.surely)))
        for number, sure in self.surely.items():
            weights[number] = sure
        return weights[self.grid]

    def settle(self, rows: Ints, positive: Bools, doubtful: Bools, steps: int) -> None:
        """Step the problems in ``rows`` until no held-out score's sign is in doubt.

        Stops after ``steps`` steps. Updates ``positive`` and ``doubtful``, (problem, sample).
        """
        finished = self._follow_stiff(signs_only=True)
        self._judge(finished, positive, doubtful)
        stuck = self._advance(rows[doubtful[rows].any(axis=1)], steps, positive, doubtful)
        self._finish(stuck)
        self._judge(stuck, positive, doubtful)

    def _judge(self, rows: Ints, positive: Bools, doubtful: Bools) -> None:
        if len(rows):
            scores = self.space.probe.after(self.weights, rows)
            judge_signs(rows, scores, self.space.blank, self.problems, positive, doubtful)

    def _advance(
        self, rows: Ints, steps: int, positive: Bools = NO_SIGNS, doubtful: Bools = NO_SIGNS
    ) -> Ints:
        """Step the problems in ``rows``, and return those that got stuck."""
        space = self.space
        state = self.problems, self.targets, self.gaps, self.duals, self.weights, self.suspect_duals
        panels = space.score.panels, space.project.panels, space.probe.panels
        arrays = (
            state,
            (self.signs, self.worth),
            (*panels, space.lengths, space.spectrum, space.blank),
        )
        return advance(self.hinge, rows, steps, self.patience, *arrays, positive, doubtful)

    def _follow_stiff(self, signs_only: bool) -> Ints:
        """Solve the stiff problems, if that is yet to do, from a rough fit at their smallest C."""
        stiff, self.stiff = self.stiff, self.stiff[:0]
        if stiff.size and self.hinge:
            self._advance(stiff[0], self.patience // 2)
            self._finish(stiff.ravel())
        elif stiff.size:
            self._advance(stiff[0], ROUGH_STEPS)
            start = self.costs[stiff[:, 0]], self.weights[stiff[0]]
            fits = follow(self.space, self.signs, self.worth, *start, signs_only)
            for rows, fit in zip(stiff, fits, strict=True):
                self.weights[rows], self.duals[rows], self.problems["error"][rows] = fit
            self._finish(stiff[~(self.problems["error"][stiff] < UNKNOWN / 2)])
        return stiff.ravel()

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

    def _finish(self, rows: Ints) -> None:
        rows = np.sort(rows)
        labels = self.problems["label"][rows]
        for label in set(labels.tolist()):
            self._solve_surely(rows[labels == label], label)
        self.problems["error"][rows], self.problems["largest"][rows] = 0, self.costs[rows]

    def _solve_surely(self, rows: Ints, label: int) -> None:
        signs, worth = self.signs[label].astype(float), self.worth[label].astype(float)
        problem = self.space, signs, worth, self.costs[rows]
        if self.hinge:
            found = sure_svms(*problem, self.weights[rows[0]], self.duals[rows[0]])
        else:
            others = [self.surely[row] for row in self.grid[:, label] if row in self.surely]
            found = sure_regressions(*problem, self.weights[rows], others)
        self.weights[rows] = found
        self.surely.update(zip(rows.tolist(), found, strict=True))

    def largest_duals(self, rows: Ints) -> Floats:
        """Return generous estimates of the largest dual coefficient at each problem's optimum."""
        state = self.problems[rows]
        slack = 1.2 + state["error"].astype(float) / (state["size"] + 1 / UNKNOWN) / 4
        return slack * state["largest"]
