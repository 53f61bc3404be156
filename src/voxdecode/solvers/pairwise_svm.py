"""One-vs-one linear SVM with an intercept, as libsvm, for every fold of a cross-validation."""

import numpy as np
from numba import njit

from voxdecode.arrays import Bools, Floats, Ints

TOLERANCE = 1e-3  # libsvm's


def pairwise_svm(values: Floats, labellings: Ints, train: Bools, test: Bools) -> Ints:
    """Predict (labelling, sample) classes, with ``C = 1 / mean(|x|)^2`` over each training set."""
    norms = np.linalg.norm(values, axis=1)
    centred = values - values.mean(axis=0)
    gram = centred @ centred.T
    predicted = np.full(labellings.shape, -1)
    for labels, out in zip(labellings, predicted, strict=True):
        for fit, held in zip(train & (labels >= 0), test & (labels >= 0), strict=True):
            if not fit.any():
                continue
            cost = 1 / (norms[fit].mean() or 1) ** 2
            classes = np.unique(labels[fit])
            votes = np.zeros((held.sum(), len(classes)))
            for a, b in zip(*np.triu_indices(len(classes), 1), strict=True):
                pair = np.flatnonzero(fit & ((labels == classes[a]) | (labels == classes[b])))
                signs = np.where(labels[pair] == classes[a], 1.0, -1.0)
                weights, bias = _smo(gram[np.ix_(pair, pair)] * cost, signs)
                first = cost * gram[np.ix_(held, pair)] @ weights + bias > 0
                votes[:, a] += first
                votes[:, b] += ~first
            out[held] = classes[votes.argmax(axis=1)]
    return predicted


@njit(cache=True)
def _smo(kernel: Floats, signs: Floats) -> tuple[Floats, float]:
    n = len(signs)
    weights, slope = np.zeros(n), signs.copy()
    low, high = np.minimum(signs, 0), np.maximum(signs, 0)
    while True:
        i, j, top, bottom, best, step = 0, 0, -np.inf, np.inf, -1.0, 0.0
        for k in range(n):
            if weights[k] < high[k] and slope[k] >= top:
                i, top = k, slope[k]
        for k in range(n):
            if weights[k] > low[k] and slope[k] < top:
                curve = max(kernel[i, i] + kernel[k, k] - 2 * kernel[i, k], 1e-12)
                if (top - slope[k]) ** 2 / curve >= best:
                    j, best, step = k, (top - slope[k]) ** 2 / curve, (top - slope[k]) / curve
            if weights[k] > low[k]:
                bottom = min(bottom, slope[k])
        if not top - bottom >= TOLERANCE:
            break
        step = min(step, high[i] - weights[i], weights[j] - low[j])
        weights[i] += step
        weights[j] -= step
        for k in range(n):
            slope[k] -= step * (kernel[i, k] - kernel[j, k])
    free = (weights > low) & (weights < high)
    return weights, slope[free].mean() if free.any() else (top + bottom) / 2
