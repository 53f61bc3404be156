"""All that training needs and that no label affects: kernels, their factors and the grid."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from voxdecode.across.folds import inner_sides, outer_sides
from voxdecode.arrays import Floats, Ints
from voxdecode.solvers.one_vs_all.basis import (
    Basis,
    factorise,
    factorise_rows,
    novelty,
    row_novelty,
)
from voxdecode.solvers.one_vs_all.ridge import RidgePath

if TYPE_CHECKING:
    from voxdecode.solvers.one_vs_all.workspace import Workspace

PAPER_GRID = 10 ** np.arange(-3, 2.1, 0.5)
# The constant feature's length, in units of the maps' spread: its weight is barely penalised.
INTERCEPT_SCALING = 10.0


@dataclass(frozen=True)
class Training:
    """How maps are scaled, and which metric chooses C.

    ``none`` is the paper: raw maps, its grid, and an intercept for ridge alone. ``unit`` scales
    maps to unit length, centres them on the training mean, gives every model an intercept and
    divides the grid by the training maps' spread.
    """

    scaling: Literal["none", "unit"] = "unit"
    tune_on: str = "one_minus_hamming"


@dataclass(frozen=True)
class View:
    """A fold as one kind of model sees it."""

    basis: Basis
    held: Floats  # (held-out sample, feature)
    centred: bool
    constant: float  # the square of the constant feature
    _paths: dict[bytes, RidgePath] = field(default_factory=dict)

    def ridge_path(self, grid: Floats) -> RidgePath:
        """What ridge tunes on. It is made once, for all labellings."""
        if grid.tobytes() not in self._paths:
            self._paths[grid.tobytes()] = RidgePath(self.basis, self.held, grid)
        return self._paths[grid.tobytes()]

    @cached_property
    def workspace(self) -> "Workspace":
        """What the iterative solvers step on. Only the models that use them import numba."""
        from voxdecode.solvers.one_vs_all.workspace import Workspace

        return Workspace(self.basis, self.held)


@dataclass(frozen=True)
class Fold(ABC):
    """Training and held-out samples. Views are made on first use."""

    train: Ints
    held: Ints
    intercept: bool

    @property
    @abstractmethod
    def sizes(self) -> Floats:
        """The training maps' squared lengths."""

    @property
    @abstractmethod
    def mean_products(self) -> Floats:
        """Every sample's inner product with the training mean."""

    @abstractmethod
    def held_scores(self, coef: Floats) -> Floats:
        """Return ``gram[held, train] @ coef``."""

    @abstractmethod
    def _view(self, centred: bool, constant: float, balanced: bool) -> View: ...

    @cached_property
    def spread(self) -> float:
        """The training maps' mean squared distance from their mean, or 1 if all are the same."""
        size = self.sizes.mean()
        spread = size - self.mean_products[self.train].mean()
        return float(spread) if spread > 1e-12 * size else 1.0

    @cached_property
    def centred(self) -> View:
        """The view of least squares, whose intercept is the targets' mean."""
        return self._view(centred=True, constant=0.0, balanced=False)

    @cached_property
    def margin(self) -> View:
        """The view of the SVM and logistic regression, whose intercept is a constant feature."""
        constant = INTERCEPT_SCALING**2 * self.spread if self.intercept else 0.0
        return self._view(self.intercept, constant, balanced=True)

    def dual_form(self, view: View, weights: Floats) -> tuple[Floats, Floats]:
        """Turn (label, feature) weights into (training sample, label) coefficients and intercepts.

        A map's score is then ``gram[map, train] @ coef + intercept``.
        """
        coef = view.basis.dual(weights).T
        intercept = view.constant * coef.sum(axis=0)
        if view.centred:
            coef -= coef.mean(axis=0)
            intercept -= self.mean_products[self.train] @ coef
        return coef, intercept


@dataclass(frozen=True)
class GramFold(Fold):
    gram: Floats

    @property
    def sizes(self) -> Floats:
        return self.gram.diagonal()[self.train]

    @cached_property
    def mean_products(self) -> Floats:
        return self.gram[:, self.train].mean(axis=1)

    @cached_property
    def _cross(self) -> Floats:
        return self.gram[np.ix_(self.held, self.train)]

    def held_scores(self, coef: Floats) -> Floats:
        return self._cross @ coef

    def _view(self, centred: bool, constant: float, balanced: bool) -> View:
        kernel = self.gram[:, self.train]
        if centred:
            means = self.mean_products
            kernel += means[self.train].mean() - means[:, None] - means[self.train]
        kernel, cross = kernel[self.train] + constant, kernel[self.held] + constant
        basis = factorise(kernel, novelty(kernel, constant) if balanced else np.ones(len(kernel)))
        return View(basis, basis.new_features(cross), centred, constant)


@dataclass(frozen=True)
class RowFold(Fold):
    """With fewer columns than samples, its time and memory are in proportion to the samples."""

    rows: Floats  # (sample, column)

    @property
    def sizes(self) -> Floats:
        return np.vecdot(self.rows, self.rows)[self.train]

    @cached_property
    def mean_products(self) -> Floats:
        return self.rows @ self.rows[self.train].mean(axis=0)

    def held_scores(self, coef: Floats) -> Floats:
        return self.rows[self.held] @ (self.rows[self.train].T @ coef)

    def _view(self, centred: bool, constant: float, balanced: bool) -> View:
        rows = self.rows - self.rows[self.train].mean(axis=0) if centred else self.rows
        if constant:
            rows = np.column_stack([rows, np.full(len(rows), np.sqrt(constant))])
        known = rows[self.train]
        basis, axes = factorise_rows(known, row_novelty(known, constant) if balanced else None)
        return View(basis, rows[self.held] @ axes, centred, constant)


@dataclass(frozen=True)
class Rows:
    """A (sample, column) matrix that stands in for its Gram matrix."""

    values: Floats

    def __len__(self) -> int:
        return len(self.values)


def load_gram(path: str | Path) -> Floats | Rows:
    """Read work/gram.npy, or work/features.npy in its place."""
    values = np.asarray(np.load(path, mmap_mode="r"))
    return Rows(values) if Path(path).name == "features.npy" else values


@dataclass(frozen=True)
class NestedFold:
    """One outer fold with its inner folds, of which there are none if tuning is impossible."""

    outer: Fold
    inner: tuple[Fold, ...]
    grid: Floats
    tune_on: str


def nested_fold(gram: Floats | Rows, inner: Ints, training: Training) -> NestedFold:
    """Lay out an outer fold. ``inner`` is its row of `make_folds`."""
    unit = training.scaling == "unit"
    make = _fold_maker(gram, unit)

    outer = make(*outer_sides(inner), unit)
    return NestedFold(
        outer,
        inner=tuple(make(train, held, unit) for train, held in inner_sides(inner)),
        grid=PAPER_GRID / outer.spread if unit else PAPER_GRID,
        tune_on=training.tune_on,
    )


def _fold_maker(gram: Floats | Rows, unit: bool) -> Callable[[Ints, Ints, bool], Fold]:
    if isinstance(gram, Rows):
        rows = np.asarray(gram.values, np.float64)
        if unit:
            rows = rows / map_lengths(np.vecdot(rows, rows))[:, None]
        return partial(RowFold, rows=rows)
    if unit:
        lengths = map_lengths(gram.diagonal())
        gram = gram / lengths / lengths[:, None]
    return partial(GramFold, gram=gram)


def map_lengths(squared: Floats) -> Floats:
    """Return what ``unit`` scaling divides maps by. An all-zero map stays zero."""
    return np.sqrt(np.where(squared > 0, squared, 1.0))
