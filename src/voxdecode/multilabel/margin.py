"""The SVM and logistic regression, tuned without converging fits that cannot change the choice."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.multilabel.design import Design, Fold
from voxdecode.multilabel.linear import (
    TIE,
    LinearModel,
    Weights,
    inner_truth,
    merit,
    training_signs,
)

if TYPE_CHECKING:
    from voxdecode.solvers.splitting import Batch


@dataclass(frozen=True)
class Margin(LinearModel):
    """A label with one class in the training set scores -1 or 1, as that class."""

    loss: Literal["hinge", "logistic"]

    def fit(self, fold: Fold, truth: Bools, cost: float) -> Weights:
        weights, fixed = self._solve(fold, truth, np.array([cost]))
        coef, intercept = fold.dual_form(fold.margin, weights[0])
        return Weights(coef, intercept + fixed, np.full(len(fixed), cost))

    def path(self, fold: Fold, truth: Bools, grid: Floats) -> Floats:
        weights, fixed = self._solve(fold, truth, grid)
        return fold.margin.held @ weights.mT + fixed

    def tune(self, design: Design, truth: Bools) -> int:
        """Refine doubtful predictions, and drop each C that loses even if all of its come right."""
        searches = [Search(fold, *self._batch(fold, truth, design.grid)) for fold in design.inner]
        right = inner_truth(design, truth)
        alive, steps = np.arange(len(design.grid)), 0
        while len(alive) > 1:
            more = 3 if steps == 0 else max(2, steps // 3)
            steps += more
            for search in searches:
                search.refine(alive, more)
            sources = np.hstack([search.sources[alive] for search in searches])
            alive = alive[np.append(True, (sources[1:] != sources[:-1]).any(axis=1))]
            predicted, doubtful = np.concatenate([search.verdicts(alive) for search in searches], 2)
            best = merit(design, truth, predicted & ~doubtful | right & doubtful)
            worst = merit(design, truth, predicted & ~doubtful | ~right & doubtful)
            earlier = np.append(-np.inf, np.maximum.accumulate(worst)[:-1])
            alive = alive[(best >= worst.max() - TIE) & (best > earlier + TIE)]
        return int(alive[0])

    def _batch(self, fold: Fold, truth: Bools, grid: Floats) -> tuple["Batch", Floats]:
        """Return the problems of the labels with two classes, and the other labels' scores."""
        from voxdecode.solvers.splitting import Batch  # only these models pay for numba's import

        signs = training_signs(fold, truth)
        fixed = np.trunc(signs.mean(axis=1))
        hinge = self.loss == "hinge"
        return Batch(fold.margin.basis, signs[fixed == 0], grid, hinge, fold.intercept), fixed

    def _solve(self, fold: Fold, truth: Bools, grid: Floats) -> tuple[Floats, Floats]:
        batch, fixed = self._batch(fold, truth, grid)
        weights = np.zeros((len(grid), len(fixed), len(batch.spectrum)))
        weights[:, fixed == 0] = batch.solve().reshape(weights[:, fixed == 0].shape)
        return weights, fixed


class Search:
    """One inner fold's predictions along the grid, and which of them are still in doubt."""

    def __init__(self, fold: Fold, batch: "Batch", fixed: Floats):
        self.batch, self.fixed, self.probes = batch, fixed, fold.margin.probes
        self.blank = ~self.probes.any(axis=1)  # these score 0 whatever the weights
        self.own = np.arange(len(batch.costs)).reshape(-1, np.count_nonzero(fixed == 0))
        self.sources = self.own  # the problem that answers for each C and label
        self.predicted = np.zeros((self.own.size, len(self.probes)), bool)
        self.doubtful = ~self.predicted & (batch.error > 0)[:, None]

    def refine(self, alive: Ints, steps: int) -> None:
        """Take up to ``steps`` steps on the doubtful problems of the Cs at places ``alive``."""
        if self.batch.hinge and self.sources is self.own:
            self._advance(self.own[-1], 3)
            self._share_hard_margins()
        self._advance(np.unique(self.sources[alive]), steps)
        if self.batch.hinge:
            self._share_hard_margins()

    def verdicts(self, alive: Ints) -> Bools:
        """Return what is predicted and what is doubtful, (2, C, held-out sample, label)."""
        verdicts = np.zeros((2, len(alive), len(self.fixed), len(self.probes)), bool)
        verdicts[0, :, self.fixed > 0] = True
        rows = self.sources[alive]
        verdicts[:, :, self.fixed == 0] = self.predicted[rows], self.doubtful[rows]
        return verdicts.mT

    def _advance(self, rows: Ints, steps: int) -> None:
        for _ in range(steps):
            rows = rows[self.doubtful[rows].any(axis=1)]
            if not len(rows):
                return
            scores = self.batch.step(rows) @ self.probes.T
            self.predicted[rows] = scores > 0
            self.doubtful[rows] = (abs(scores) < self.batch.error[rows, None]) & ~self.blank

    def _share_hard_margins(self) -> None:
        """Let the largest C answer for every C that none of its dual coefficients comes near."""
        top = self.own[-1]
        state = self.batch.problems[top]
        slack = 1.2 + 0.5 * self.batch.error[top] / (state["size"] + 1e-30)
        loose = self.batch.costs[self.own] > slack * self.batch.duals[top].max(axis=1)
        self.sources = np.where(loose, top, self.own)
