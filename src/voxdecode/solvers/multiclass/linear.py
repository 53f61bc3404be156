"""Multiclass classifiers, cross-validated on many labellings at once.

Each takes (sample, voxel) values, their labellings and both sides of the folds as (fold, sample),
and yields each fold's scores (labelling, class, test sample). The highest score wins; that of a
class with no training sample is meaningless.
"""

from collections.abc import Callable, Iterator

import numpy as np

from voxdecode.arrays import Bools, Floats
from voxdecode.solvers.multiclass.balance import class_weights
from voxdecode.solvers.multiclass.multinomial import multinomial
from voxdecode.solvers.multiclass.training_sets import (
    Labellings,
    Rotated,
    batches,
    centred,
    recentred,
    rotations,
    times,
)

SHRINKAGE = 0.5
MANY_FOLDS = 10  # from here, one eigendecomposition costs less than a linear system per fold
Rows = Callable[[Floats, Bools], Floats]


def ridge(values: Floats, labels: Labellings, trains: Bools, tests: Bools) -> Iterator[Floats]:
    """One-vs-all least squares with an intercept and ``alpha = 1 / (2C)``; see `balance`."""
    hats = _rotated_hats if len(trains) >= MANY_FOLDS else _solved_hats
    alphas = _lengths(values, trains) ** 2 / 2
    scales, pulls = class_weights(np.stack([labels.counts(train)[..., 0] for train in trains]))
    unequal = pulls.any()

    def scored(x: Floats, test: Bools) -> Floats:
        """The test samples, and then the sums of blocks, from which the balanced mean is made."""
        return np.vstack([x[test], labels.block_sums(x)]) if unequal else x[test]

    fits = hats(values, labels, trains, tests, alphas, scored)
    for hat, train, test, scale, pull in zip(fits, trains, tests, scales, pulls, strict=True):
        sums = labels.class_sums(hat[:, : test.sum()], train)
        if unequal:
            trained = train[labels.starts]
            step = (pull[:, None] @ labels.members)[:, 0] * trained
            sums -= labels.members @ (step @ hat[:, test.sum() :].T * trained)[..., None]
        yield scale[..., None] * sums


def logistic(values: Floats, labels: Labellings, trains: Bools, tests: Bools) -> Iterator[Floats]:
    """Multinomial regression with an intercept: minimises ``C * sum(loss) + |W|^2 / 2``."""
    folds = zip(rotations(values, trains), _lengths(values, trains), trains, tests, strict=True)
    for fold, length, train, test in folds:
        x = fold.values / length
        yield multinomial(x[train], labels.indicators(train), x[test], fold.scatter / length**2)


def lda(values: Floats, labels: Labellings, trains: Bools, tests: Bools) -> Iterator[Floats]:
    """Linear discriminants with equal priors.

    The pooled covariance S is shrunk to ``(1 - SHRINKAGE) S + SHRINKAGE mean(diag S) I``. S is the
    total covariance, which no labelling changes, less a term of rank under the number of classes.
    """
    # Each labelling pays for the removed rows. Past this many, a fold's own axes cost less.
    folds = rotations(values, trains, most_removed=min(values.shape) / 6)
    voxels = values.shape[1]
    for fold, train, test in zip(folds, trains, tests, strict=True):
        counts = labels.counts(train)
        means = labels.class_sums(labels.block_sums(fold.values), train) / np.maximum(counts, 1)
        parts = batches(len(means), 2 * (means.size + len(means) * fold.removed.size))
        yield np.vstack([_discriminate(fold, means[b], counts[b], test, voxels) for b in parts])


def correlation(
    values: Floats, labels: Labellings, trains: Bools, tests: Bools
) -> Iterator[Floats]:
    """Pearson correlation, over voxels, with each class's mean pattern; 0 for a flat pattern."""
    values = values - values.mean(axis=1, keepdims=True)
    sums = labels.block_sums(values)
    values /= _root(np.vecdot(values, values))[:, None]
    gram = sums @ sums.T if values.shape[1] > len(sums) else None
    for train, test in zip(trains, tests, strict=True):
        if gram is None:
            patterns = labels.class_sums(sums, train)
            products, squares = times(patterns, values[test].T), np.vecdot(patterns, patterns)
        else:
            products = labels.class_sums(sums @ values[test].T, train)
            overlaps = labels.class_sums(gram * train[labels.starts], train)
            squares = np.vecdot(overlaps, labels.members)
        yield products / _root(squares)[..., None]


def _rotated_hats(
    values: Floats, labels: Labellings, trains: Bools, tests: Bools, alphas: Floats, scored: Rows
) -> Iterator[Floats]:
    """Yield each fold's (block, scored row) weights of the targets in ridge's scores."""
    for fold, test, alpha in zip(rotations(values, trains), tests, alphas, strict=True):
        weights = _solve(fold.scatter + alpha, fold.removed, scored(fold.values, test))
        yield labels.block_sums(fold.values) @ weights.T


def _solved_hats(
    values: Floats, labels: Labellings, trains: Bools, tests: Bools, alphas: Floats, scored: Rows
) -> Iterator[Floats]:
    """The same weights, from a linear system per fold."""
    values = centred(values)
    gram = values @ values.T if values.shape[1] > trains.sum(axis=1).max() else None
    for train, test, alpha in zip(trains, tests, alphas, strict=True):
        if gram is None:
            x = values - train / train.sum() @ values
            fitted = x[train]
            system = fitted.T @ fitted + alpha * np.eye(x.shape[1])
            yield labels.block_sums(x) @ np.linalg.solve(system, scored(x, test).T)
        else:
            x = recentred(gram, train)
            rows = scored(x, test)
            hat = np.zeros((len(train), len(rows)))
            hat[train] = np.linalg.solve(x[train] + alpha * np.eye(x.shape[1]), rows.T)
            yield labels.block_sums(hat)


def _discriminate(fold: Rotated, means: Floats, counts: Floats, test: Bools, voxels: int) -> Floats:
    between = means * np.sqrt(counts)
    total = fold.scatter.sum() - np.vdot(fold.removed, fold.removed)
    within = total - (between**2).sum(axis=(1, 2), keepdims=True)
    # The floor serves data that do not vary within classes.
    sphere = np.maximum(within, 1e-9 * (total or 1.0)) / voxels
    removed = np.hstack([np.broadcast_to(fold.removed, (len(means), *fold.removed.shape)), between])
    weights = _solve(fold.scatter + sphere * SHRINKAGE / (1 - SHRINKAGE), removed, means)
    scores = times(weights, fold.values[test].T) - np.vecdot(weights, means)[..., None] / 2
    return scores * (counts.sum(axis=1, keepdims=True) / (1 - SHRINKAGE))


def _solve(diagonal: Floats, removed: Floats, rows: Floats) -> Floats:
    """Return ``rows @ inv(diag(diagonal) - removed.T @ removed)``, by Woodbury's identity."""
    scale = diagonal**-0.5
    removed, rows = removed * scale, rows * scale
    core = np.eye(removed.shape[-2]) - removed @ removed.mT
    return (rows + np.linalg.solve(core, removed @ rows.mT).mT @ removed) * scale


def _lengths(values: Floats, trains: Bools) -> Floats:
    """Return each training set's mean(|x|). PyMVPA's C is its inverse square, blind to units."""
    lengths = trains @ np.sqrt(np.vecdot(values, values)) / trains.sum(axis=1)
    return np.where(lengths > 0, lengths, 1)


def _root(squares: Floats) -> Floats:
    """Return lengths that are safe to divide by."""
    return np.sqrt(np.where(squares > 0, squares, 1))
