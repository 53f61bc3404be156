"""Turn covariates into columns that can follow curved and interacting effects."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxdecode.arrays import Floats
from voxdecode.data.cohort import Cohort
from voxdecode.data.groups import codes

FEW_VALUES = 5  # numbers with no more distinct values than this are taken for categories
MOST_CURVES = 15  # for one covariate, beside its straight line
PEOPLE_PER_CURVE, PEOPLE_PER_PRODUCT = 5, 12  # each kind has its own room, or curves take it all
PEOPLE_PER_SLOPE = 15  # a level needs these for effects of its own
MOST_COLUMNS = 200  # no products are added beyond


def is_category(values: NDArray[Any]) -> bool:
    return values.dtype.kind == "U" or len(np.unique(values)) <= FEW_VALUES


def covariate_basis(cohort: Cohort) -> Floats:
    """Return (sample, column): a constant, levels and lines, then curves and products.

    The target is not read. A number's columns have unit variance, and a level's are 0 or 1.
    """
    people, confounds = cohort.n_people, cohort.confounds.values()
    main = [_levels(v) if is_category(v) else _standard(v[:, None]) for v in confounds]
    numbers = [_standard(values) for values in confounds if not is_category(values)]
    columns = [np.ones((len(cohort), 1)), *main]
    room = (people // PEOPLE_PER_CURVE - _count(columns)) // max(len(numbers), 1)
    curves = max(1, min(round(1.2 * people ** (1 / 3)) - 1, room, MOST_CURVES))
    columns += [_curves(values, curves) for values in numbers]
    most = min(_count(columns) + people / PEOPLE_PER_PRODUCT, people / 3, MOST_COLUMNS)
    for product in _products(main, PEOPLE_PER_SLOPE * len(cohort) / people):
        if _count([*columns, product]) <= most:
            columns.append(product)
    return np.hstack(columns)


def span(columns: Floats) -> Floats:
    """Return orthonormal (sample, column) axes of what these columns can add up to."""
    axes, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return axes[:, lengths > 1e-8 * lengths.max(initial=0)]


def without(values: NDArray[Any], axes: Floats) -> Floats:
    """Remove a `span` from (..., sample) values."""
    flat = values.reshape(-1, len(axes)).astype(np.float64, copy=False)
    return (flat - (flat @ axes) @ axes.T).reshape(values.shape)


def _count(parts: list[Floats]) -> int:
    return sum(part.shape[1] for part in parts)


def _levels(values: NDArray[Any]) -> Floats:
    numbers = codes(values)
    return (numbers[:, None] == np.arange(numbers.max() + 1)).astype(float)


def _standard(values: Floats) -> Floats:
    return (values - values.mean(axis=0)) / values.std(axis=0)


def _curves(values: Floats, count: int) -> Floats:
    """What a natural cubic spline with knots at quantiles adds to a straight line."""
    knots = np.unique(np.quantile(values, np.linspace(0.02, 0.98, count + 2)))
    if len(knots) < 3:  # most people have one value, as with doses
        knots = np.quantile(np.unique(values), [0, 0.5, 1])
    cubes = np.maximum(values[:, None] - knots, 0) ** 3
    ramps = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    line = span(np.column_stack([np.ones(len(values)), values]))
    return _standard(span(without((ramps[:, :-1] - ramps[:, -1:]).T, line).T))


def _products(main: list[Floats], fewest: float) -> Iterator[Floats]:
    """Yield the interactions of each pair of covariates, from the simplest."""
    pairs = combinations([part[:, 1:] if part.shape[1] == 2 else part for part in main], 2)
    for first, second in sorted(pairs, key=lambda pair: pair[0].shape[1] * pair[1].shape[1]):
        left, right = np.nonzero((first != 0).T.astype(float) @ (second != 0) >= fewest)
        if len(left) <= MOST_COLUMNS:
            yield first[:, left] * second[:, right]
