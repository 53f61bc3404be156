"""Multiclass classifiers whose work on a training set serves any number of labellings of it.

Each takes training values (sample, voxel), their class indicators (labelling, class, sample) and
test values, and returns scores (labelling, class, test sample). The highest score wins; that of a
class with no training sample is meaningless.
"""

import numpy as np

from voxdecode.arrays import Floats

SHRINKAGE = 0.5
LOGISTIC_TOLERANCE = 1e-5


def _default_cost(train: Floats) -> float:
    """Return PyMVPA's C, ``1 / mean(|x|)^2``, which makes a fit blind to the data's unit."""
    return 1 / (float(np.linalg.norm(train, axis=1).mean()) or 1.0) ** 2


def ridge(train: Floats, indicators: Floats, test: Floats) -> Floats:
    """One-vs-all least squares on +-1 targets, with an intercept and ``alpha = 1 / (2C)``."""
    alpha = 1 / (2 * _default_cost(train))
    train, test = _centred(train, test)
    samples, voxels = train.shape
    if voxels <= samples:
        hat = train @ np.linalg.solve(train.T @ train + alpha * np.eye(voxels), test.T)
    else:
        hat = np.linalg.solve(train @ train.T + alpha * np.eye(samples), train @ test.T)
    return 2 * _times(indicators, hat + 1 / samples) - 1


def lda(train: Floats, indicators: Floats, test: Floats) -> Floats:
    """Linear discriminants with equal priors.

    The pooled covariance S is shrunk to ``(1 - SHRINKAGE) S + SHRINKAGE mean(diag S) I``. S is the
    total covariance, which no labelling changes, less a term of rank under the number of classes.
    """
    samples, voxels = train.shape
    train, test, scatter = _principal_axes(train, test)
    counts = indicators.sum(axis=2, keepdims=True)
    means = _times(indicators, train) / np.maximum(counts, 1)
    between = means * np.sqrt(counts)
    within = scatter.sum() - (between**2).sum(axis=(1, 2), keepdims=True)
    # The floor serves data that do not vary within classes.
    sphere = np.maximum(within, 1e-9 * (scatter.sum() or 1.0)) / voxels
    diagonal = scatter + sphere * SHRINKAGE / (1 - SHRINKAGE)
    core = np.eye(means.shape[1]) - (between / diagonal) @ between.mT
    weights = means / diagonal
    weights += np.linalg.solve(core, between @ weights.mT).mT @ (between / diagonal)
    weights *= samples / (1 - SHRINKAGE)
    return _times(weights, test.T) - (weights * means).sum(axis=2, keepdims=True) / 2


def correlation(train: Floats, indicators: Floats, test: Floats) -> Floats:
    """Pearson correlation, over voxels, with each class's mean pattern; 0 for a flat pattern."""
    train, test = (x - x.mean(axis=1, keepdims=True) for x in (train, test))
    return _times(_unit(_times(indicators, train)), _unit(test).T)


def logistic(train: Floats, indicators: Floats, test: Floats) -> Floats:
    """Multinomial regression with an intercept: minimises ``C * sum(loss) + |W|^2 / 2``.

    Accelerated gradient steps with restarts, scaled by Böhning's bound on the Hessian, which is
    diagonal on the principal axes. Each labelling stops on its own.
    """
    scale = np.sqrt(_default_cost(train))
    train, test, scatter = _principal_axes(train * scale, test * scale)
    train, test = (np.column_stack([x, np.ones(len(x))]) for x in (train, test))
    penalty = np.append(np.ones(len(scatter)), 0)
    bound = np.append(scatter, len(train)) / 2 + penalty
    absent = np.where(indicators.any(axis=2, keepdims=True), 0, -np.inf)
    weights = np.zeros((*indicators.shape[:2], len(bound)))
    ahead, age = weights.copy(), np.zeros((len(weights), 1, 1))
    rows = np.arange(len(weights))
    while len(rows):
        chances = _softmax(_times(ahead, train.T) + absent[rows])
        gradient = _times(chances - indicators[rows], train) + penalty * ahead
        move = ahead - gradient / bound - weights[rows]
        weights[rows] += move
        age = np.where((gradient * move).sum(axis=(1, 2), keepdims=True) > 0, 0, age + 1)
        ahead = weights[rows] + move * age / (age + 3)
        going = np.abs(gradient).max(axis=(1, 2)) > LOGISTIC_TOLERANCE * np.sqrt(len(train))
        rows, ahead, age = rows[going], ahead[going], age[going]
    return _times(weights, test.T)


def _centred(train: Floats, test: Floats) -> tuple[Floats, Floats]:
    mean = train.mean(axis=0)
    return train - mean, test - mean


def _principal_axes(train: Floats, test: Floats) -> tuple[Floats, Floats, Floats]:
    """Return both sides on the training set's principal axes, and its sum of squares on each."""
    train, test = _centred(train, test)
    if train.shape[1] <= len(train):
        scatter, axes = np.linalg.eigh(train.T @ train)
        return train @ axes, test @ axes, np.maximum(scatter, 0)
    scatter, axes = np.linalg.eigh(train @ train.T)
    kept = scatter > 1e-12 * scatter[-1]
    lengths, axes = np.sqrt(scatter[kept]), axes[:, kept]
    return axes * lengths, test @ train.T @ axes / lengths, scatter[kept]


def _times(stack: Floats, matrix: Floats) -> Floats:
    """Return ``stack @ matrix`` by one large product in place of many small ones."""
    rows, classes, inner = stack.shape
    return (stack.reshape(rows * classes, inner) @ matrix).reshape(rows, classes, matrix.shape[1])


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
