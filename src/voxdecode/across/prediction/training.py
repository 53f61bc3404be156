"""A training set with the covariates taken out, and what a model makes of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from voxdecode.across.folds import inner_sides, outer_sides
from voxdecode.across.kernels import PAPER_GRID, NestedFold, RowFold, View
from voxdecode.across.prediction.covariates import span, without
from voxdecode.across.prediction.curve import curved
from voxdecode.arrays import Floats, Ints
from voxdecode.data.cohort import Cohort
from voxdecode.data.target import Labellings, Target

MANY_CLASSES = 10


@dataclass(frozen=True)
class TrainingSet:
    """One outer fold. Nothing here depends on the labelling."""

    rows: Floats  # (sample, column), scaled
    cohort: Cohort
    basis: Floats  # (sample, column) covariates to take out; at least a constant
    inner: Ints  # its row of `make_folds`

    @cached_property
    def outer(self) -> RowFold:
        return self._fold(*outer_sides(self.inner))

    @cached_property
    def nested(self) -> NestedFold:
        inner = tuple(self._fold(*sides) for sides in inner_sides(self.inner))
        return NestedFold(self.outer, inner, PAPER_GRID / self.outer.spread, "balanced_accuracy")

    @cached_property
    def axes(self) -> Floats:
        """The `span` of the training samples' covariates."""
        return span(self.basis[self.outer.train])

    def known(self, labellings: Labellings) -> Labellings:
        return labellings.take(self.outer.train, axis=-1)

    def baseline(self, numbers: Floats) -> Floats:
        """Return (labelling, 1): the training mean, or 0 if it goes with the covariates."""
        return numbers.mean(axis=-1, keepdims=True) * (self.basis.shape[1] == 1)

    def _fold(self, train: Ints, held: Ints) -> RowFold:
        if self.basis.shape[1] == 1:
            return RowFold(train, held, True, self.rows)
        return RowFold(train, held, True, regress_out(self.rows, self.basis, train, held))


def regress_out(rows: Floats, basis: Floats, train: Ints, held: Ints) -> Floats:
    """Remove the covariates' effects, as the training samples show them.

    A site that training lacks can only be judged by its own samples, whose targets are not read.
    """
    left = rows - basis @ (np.linalg.pinv(basis[train], rtol=1e-8) @ rows[train])
    unseen = basis[np.ix_(held, ~basis[train].any(axis=0))]
    if unseen.size:
        left[held] = without(left[held].T, span(unseen)).T
    return left


@dataclass(frozen=True)
class Fit:
    """A model's fits to some labellings."""

    view: View
    weights: Floats  # (labelling, column, feature of the view)
    offsets: Floats  # (labelling, column)
    error: Floats | None = None  # (labelling,), for a model that chooses between scalings
    curve: Floats | None = None  # (labelling, 5): see `curved`

    def held_scores(self) -> Floats:
        """Return (labelling, column, held-out sample)."""
        scores = times(self.weights, self.view.held.T) + self.offsets[..., None]
        return scores if self.curve is None else curved(scores, self.curve.T[..., None, None])

    def training_scores(self) -> Floats:
        """The same for the training samples, without offsets or curve."""
        return times(self.weights, self.view.basis.features.T)

    def spread(self) -> Floats:
        """Return (labelling,): the SD of the training scores, or 1 if they are all the same."""
        if self.view.constant:
            variance = self.training_scores().var(axis=-1)
        else:
            variance = self.weights**2 @ self.view.basis.spectrum / len(self.view.basis.features)
        return np.sqrt(np.where(variance.any(axis=-1), variance.mean(axis=-1), 1))


class Model(Protocol):
    def __init__(self, training: TrainingSet): ...

    def fit(self, labellings: Labellings) -> Fit:
        """Tune and fit (labelling, sample) labellings, of which only training samples are read."""


def times(stack: Floats, matrix: Floats) -> Floats:
    """``stack @ matrix`` as one product, which is several times faster than one for each."""
    rows = int(np.prod(stack.shape[:-1]))
    return (stack.reshape(rows, len(matrix)) @ matrix).reshape(*stack.shape[:-1], matrix.shape[1])


def target_times(target: Target, known: Labellings, columns: Floats, matrix: Floats) -> Floats:
    """Return ``columns @ matrix``, for the target's columns or their equal as that matrix sees it.

    With many classes, most of that product would be of zeros.
    """
    if target.width < MANY_CLASSES:
        return times(columns, matrix)
    from voxdecode.solvers.one_vs_all.class_sums import class_sums  # numba is slow to import

    return class_sums(known, target.width, matrix)
