"""Balanced accuracies of spheres, under the true labels or the block null."""

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.solvers.compiled.simd import LANES
from voxdecode.within.categories import CategorySet
from voxdecode.within.decode import Method, balanced_accuracy, predict
from voxdecode.within.searchlight.ridge import BlockRidge
from voxdecode.within.searchlight.spheres import Spheres
from voxdecode.within.searchlight.stored import STEPS

BATCH_VALUES = 2e7  # bounds the arrays of one batch of spheres


def sphere_scores(
    found: CategorySet, labellings: Ints, centres: Ints, radius: float, classifier: str
) -> Ints:
    """Return (centre, ...) balanced accuracies, in STEPS, for (..., sample) labellings.

    `centres` are columns of the set's patterns. No sphere affects another's result.
    """
    patterns, folds, method = found.patterns, found.folds, Method(classifier)
    spheres, rows = Spheres(patterns, radius), labellings.reshape(-1, labellings.shape[-1])
    ridge = BlockRidge(rows, patterns.blocks, folds) if classifier == "ridge" else None

    def accuracies(members: Ints) -> Floats:
        if ridge:
            padded = np.where(members >= 0, patterns.values[:, members], 0)
            return ridge.accuracies(padded.swapaxes(0, 1))
        each = (patterns.values[:, columns[columns >= 0]] for columns in members)
        return np.array([balanced_accuracy(rows, predict(x, rows, folds, method)) for x in each])

    widest = max(len(spheres.offsets), len(patterns.block_runs))
    size = int(np.clip(BATCH_VALUES / (widest * max(widest, rows.shape[1])), 1, LANES))
    scores = np.empty((len(centres), len(rows)), np.int16)
    for start in range(0, len(centres), size):
        batch = slice(start, start + size)
        scores[batch] = np.rint(STEPS * accuracies(spheres.around(centres[batch])))
    return scores.reshape(len(centres), *labellings.shape[:-1])
