"""Many SVMs or logistic regressions on one basis, solved together in float32 matrix products.

Each problem minimises ``C * sum(loss(sign * x @ w)) + |w|^2 / 2``. A step alternates two exact
halves, as in ADMM: a ridge regression, which is diagonal in the basis, and each sample's own loss.
The two halves have separate strengths, set at every step from the spectrum and from the share of
samples near the margin, as in vector approximate message passing. Any fixed point is the optimum
whatever the strengths. Reaching one is not guaranteed, so a problem that takes too many steps goes
on to `interior`, if that suits it. One that stalls for good, or fails the final check of its
duality gap, goes to a slow and sure solver.
"""

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.one_vs_all import interior
from voxdecode.solvers.one_vs_all.hinge import hinge_gap
from voxdecode.solvers.one_vs_all.interior_steps import POINT_ROWS
from voxdecode.solvers.one_vs_all.logistic import logistic_gap
from voxdecode.solvers.one_vs_all.splitting_steps import (
    PROBLEM,
    UNKNOWN,
    advance,
    linear_half,
    unbounded,
    unsettled,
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
WARM_STEPS = 8  # before the interior-point method, one step of which costs about as much
ENDLESS = 10**6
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
        self.precise_worth = np.ones(signs.shape)
        if balanced:
            self.precise_worth /= 1 + signs * signs.mean(axis=1, keepdims=True)
        self.worth = self.precise_worth.astype(np.float32)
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
        own = self.problems, self.targets, self.gaps, self.duals, self.weights
        self.state = (*own, self.signs, self.worth)
        self._plan()
        self.problems["settled"] = not rank  # without features, all weights and errors are 0
        if rank:
            self._start()

    def _plan(self) -> None:
        """Choose the stiff problems, and when each problem gives up splitting."""
        space, hinge, problems = self.space, self.hinge, self.problems
        n, rank = space.features.shape
        few_features = 0 < rank < min(n, FEW_FEATURES)
        pulls = self.costs * space.typical * np.mean(space.lengths**2)
        problems["suspect"] = np.where(hinge & (pulls > MAX_PULL), 0.99 * self.costs, np.inf)
        # The limits are where other methods began to pay, on 10 to 150 features.
        limit = (rank / 30) ** 4.5 if hinge else MAX_PULL if rank >= STIFF_LOGISTIC else np.inf
        stiff = self.grid[few_features & (pulls[self.grid] > limit).any(axis=1)]
        self.interior = (
            hinge and few_features and interior.suits(space, len(self.signs), self.costs)
        )
        if self.interior:
            self.points = np.empty((len(problems), POINT_ROWS, n), np.float32)
            problems["patience"] = WARM_STEPS + 0.7 * rank
            problems["patience"][stiff], stiff = WARM_STEPS, stiff[:0]
        else:
            problems["patience"] = 2 * rank if hinge and few_features else MAX_STEPS + rank
        self.stiff = stiff  # these follow each label from one C to the next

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
        if self.hinge:
            self._solve_weakest()

    def _solve_weakest(self) -> None:
        """Finish the SVMs in which no sample reaches its margin, so that every dual is C.

        With balanced classes, steps would leave the intercept to float32's rounding.
        """
        space, labels, scaled = self.space, self.grid[0], self.signs * self.space.lengths
        sums = space.project.after(self.worth * scaled, labels)[:, : len(space.spectrum)].copy()
        margins = scaled * space.score.after(sums, labels)[:, : len(space.lengths)]
        rows = self.grid[self.costs[self.grid] * margins.max(axis=1) < 0.999]
        if len(rows):
            sums = (self.signs * self.precise_worth) @ space.features
            self.weights[rows] = self.costs[rows, None] * sums[self.problems["label"][rows]]
            self.duals[rows] = self.costs[rows, None]
            self._mark_exact(rows)

    def solve(self) -> Floats:
        """Converge and check every problem. Return the weights, (C, label, feature)."""
        self._follow_stiff(signs_only=False)
        self._finish(self._advance(self.grid.ravel(), ENDLESS))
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
        if len(self.stiff):
            self._judge(self._follow_stiff(signs_only=True), positive, doubtful)
        if len(stuck := self._advance(rows, steps, positive, doubtful)):
            self._finish(stuck)
            self._judge(stuck, positive, doubtful)

    def _judge(self, rows: Ints, positive: Bools, doubtful: Bools) -> None:
        probe, blank = self.space.probe.panels, self.space.blank
        unsettled(rows, self.problems, self.weights, probe, blank, positive, doubtful)

    def _advance(
        self, rows: Ints, steps: int, positive: Bools = NO_SIGNS, doubtful: Bools = NO_SIGNS
    ) -> Ints:
        """Step the problems in ``rows``, and return those that are left for the sure solvers."""
        shared = self.state, self.space.arrays, positive, doubtful
        stuck = advance(self.hinge, rows, steps, *shared)
        if self.interior and len(stuck):
            steps = -(-steps // WARM_STEPS)
            return interior.advance(self.points, self.space.pairs, stuck, steps, *shared)
        return stuck

    def _follow_stiff(self, signs_only: bool) -> Ints:
        """Solve the stiff problems, if that is yet to do, from a rough fit at their smallest C."""
        stiff, self.stiff = self.stiff, self.stiff[:0]
        if stiff.size and self.hinge:
            self._advance(stiff[0], self.weights.shape[1])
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
        self._mark_exact(rows)

    def _mark_exact(self, rows: Ints) -> None:
        self.problems["error"][rows], self.problems["largest"][rows] = 0, self.costs[rows]

    def _solve_surely(self, rows: Ints, label: int) -> None:
        signs, worth = self.signs[label].astype(float), self.precise_worth[label]
        problem = self.space, signs, worth, self.costs[rows]
        if self.hinge:
            found = sure_svms(*problem, self.weights[rows[0]], self.duals[rows[0]])
        else:
            others = [self.surely[row] for row in self.grid[:, label] if row in self.surely]
            found = sure_regressions(*problem, self.weights[rows], others)
        self.weights[rows] = found
        self.surely.update(zip(rows.tolist(), found, strict=True))

    def sources(self) -> Ints:
        """Return the (C, label) row that answers for each problem.

        An SVM's largest C answers for every C that bounds none of its dual coefficients.
        """
        return unbounded(self.problems, self.grid) if self.hinge else self.grid
