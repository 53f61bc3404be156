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
        right, steps = inner_truth(nested, truth), 0
        while len(alive) > 1:
            more = steps // 3 if steps else FIRST_STEPS
            steps += more
            for search in searches:
                search.refine(alive, more)
            alive = _contenders(nested, right, searches, alive)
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
        self.batch, self.fitted = batch, fixed == 0
        # What is predicted and what is doubtful. Two last rows answer for labels with one class.
        self.known = np.zeros((2, batch.grid.size + 2, len(batch.space.blank)), bool)
        self.known[0, -1], self.known[1, :-2] = True, ~batch.problems["settled"][:, None]
        # (C, label): the row that answers for each
        self.rows = np.tile(np.where(fixed > 0, -1, -2), (len(batch.grid), 1))
        self.rows[:, self.fitted] = batch.grid
        if batch.hinge:
            self._settle(batch.grid[-1], FIRST_STEPS)

    def refine(self, alive: Ints, steps: int) -> None:
        """Take up to ``steps`` steps on the doubtful problems of the Cs at places ``alive``."""
        rows = self.rows[alive]
        self._settle(np.bincount(rows[rows >= 0]).nonzero()[0], steps)

    def _settle(self, rows: Ints, steps: int) -> None:
        self.batch.settle(rows, self.known[0], self.known[1], steps)
        self.rows[:, self.fitted] = self.batch.sources()


def _contenders(nested: NestedFold, right: Bools, searches: list[Search], alive: Ints) -> Ints:
    """Keep the Cs that could win if all their doubts went their way, and the others' against.

    Every metric rises with each prediction put right. With no doubts left, one C remains.
    """
    rows = np.hstack([search.rows for search in searches])[alive]
    alive = alive[np.append(True, (rows[1:] != rows[:-1]).any(axis=1))]  # equal fits tie
    known = [search.known.take(search.rows[alive], axis=1) for search in searches]
    predicted, doubtful = np.concatenate(known, axis=-1).mT
    hopeful = predicted ^ (doubtful & (predicted ^ right))
    best, worst = (merit(nested, right, each) for each in (hopeful, hopeful ^ doubtful))
    smaller = np.append(-np.inf, np.maximum.accumulate(worst)[:-1])
    return alive[(best >= worst.max() - TIE) & (best > smaller + TIE)]
