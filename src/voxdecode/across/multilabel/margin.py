"""The SVM and logistic regression, tuned without converging fits that cannot change the choice."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from voxdecode.across.kernels import Fold, NestedFold, View
from voxdecode.across.multilabel.linear import TIE, LinearModel, inner_truth, merit, training_signs
from voxdecode.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from voxdecode.solvers.one_vs_all.splitting import Batch

FIRST_STEPS = 3  # before the first look at the bounds


@dataclass(frozen=True)
class Margin(LinearModel):
    """A label with one class in the training set scores -1 or 1, as that class."""

    loss: Literal["hinge", "logistic"]
    balanced: bool = False  # whether a label's two classes weigh the same

    def view(self, fold: Fold) -> View:
        return fold.margin

    def solve(self, fold: Fold, truth: Bools, grid: Floats) -> tuple[Floats, Floats]:
        batch, fixed = self._batch(fold, truth, grid)
        weights = np.zeros((len(grid), len(fixed), batch.weights.shape[1]))
        weights[:, fixed == 0] = batch.solve()
        return weights, fixed

    def tune(self, nested: NestedFold, truth: Bools) -> int:
        """Refine doubtful predictions, and drop each C as soon as it cannot win."""
        searches = [Search(*self._batch(fold, truth, nested.grid)) for fold in nested.inner]
        alive: Ints = np.arange(len(nested.grid))
        steps = 0
        while len(alive) > 1:
            more = steps // 3 if steps else FIRST_STEPS
            steps += more
            for search in searches:
                search.refine(alive, more)
            alive = _contenders(nested, truth, searches, alive)
        return int(alive[0])

    def _batch(self, fold: Fold, truth: Bools, grid: Floats) -> tuple["Batch", Floats]:
        """Return the problems of the labels with two classes, and the other labels' scores."""
        from voxdecode.solvers.one_vs_all.splitting import (
            Batch,  # only these models pay for numba's import
        )

        signs = training_signs(fold, truth)
        fixed = np.trunc(signs.mean(axis=1))
        hinge = self.loss == "hinge"
        space = fold.margin.workspace
        return Batch(space, signs[fixed == 0], grid, hinge, fold.intercept, self.balanced), fixed


class Search:
    """One inner fold's predictions along the grid, and which of them are still in doubt."""

    def __init__(self, batch: "Batch", fixed: Floats):
        self.batch, self.fixed, self.n_held = batch, fixed, len(batch.space.blank)
        self.sources = batch.grid  # the problem that answers for each C and label
        self.predicted = np.zeros((batch.grid.size, self.n_held), bool)
        self.doubtful = ~self.predicted & (batch.problems["error"] > 0)[:, None]
        if batch.hinge:
            self._settle(batch.grid[-1], FIRST_STEPS)

    def refine(self, alive: Ints, steps: int) -> None:
        """Take up to ``steps`` steps on the doubtful problems of the Cs at places ``alive``."""
        self._settle(np.unique(self.sources[alive]), steps)

    def verdicts(self, alive: Ints) -> Bools:
        """Return what is predicted and what is doubtful, (2, C, label, held-out sample)."""
        verdicts = np.zeros((2, len(alive), len(self.fixed), self.n_held), bool)
        verdicts[0, :, self.fixed > 0] = True
        rows = self.sources[alive]
        verdicts[:, :, self.fixed == 0] = self.predicted[rows], self.doubtful[rows]
        return verdicts

    def _settle(self, rows: Ints, steps: int) -> None:
        batch = self.batch
        batch.settle(rows, self.predicted, self.doubtful, steps)
        if batch.hinge:  # the largest C answers for every C that bounds none of its duals
            unbounded = batch.costs[batch.grid] > batch.largest_duals(batch.grid[-1])
            self.sources = np.where(unbounded, batch.grid[-1], batch.grid)


def _contenders(nested: NestedFold, truth: Bools, searches: list[Search], alive: Ints) -> Ints:
    """Keep the Cs that could win if all their doubts went their way, and the others' against.

    Every metric rises with each prediction put right. With no doubts left, one C remains.
    """
    sources = np.hstack([search.sources[alive] for search in searches])
    alive = alive[np.append(True, (sources[1:] != sources[:-1]).any(axis=1))]  # equal fits tie
    verdicts = np.concatenate([search.verdicts(alive) for search in searches], axis=-1)
    (predicted, doubtful), right = verdicts.mT, inner_truth(nested, truth)
    best = merit(nested, truth, predicted & ~doubtful | right & doubtful)
    worst = merit(nested, truth, predicted & ~doubtful | ~right & doubtful)
    smaller = np.append(-np.inf, np.maximum.accumulate(worst)[:-1])
    return alive[(best >= worst.max() - TIE) & (best > smaller + TIE)]
