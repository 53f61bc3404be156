"""Balanced accuracies of spheres, under the true labels or the block null."""

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.solvers.compiled.simd import LANES
from voxdecode.within.categories import CategorySet
from voxdecode.within.decode import Method, balanced_accuracy, predict
from voxdecode.within.searchlight.ridge import BlockRidge
from voxdecode.within.searchlight.stored import STEPS

BATCH_VALUES = 2e7  # bounds the arrays of one batch of spheres
CENTRES_AT_ONCE = 2048


def sphere_scores(
    found: CategorySet, labellings: Ints, centres: Ints, radius: float, classifier: str
) -> Ints:
    """Return (centre, ...) balanced accuracies, in STEPS, for (..., sample) labellings.

    `centres` are columns of the set's patterns. No sphere affects another's result.
    """
    patterns, folds, method = found.dataset, found.folds, Method(classifier)
    rows = labellings.reshape(-1, labellings.shape[-1])
    ridge = BlockRidge(rows, patterns.samples.blocks, folds) if classifier == "ridge" else None

    def accuracies(members: Ints) -> Floats:
        if ridge:
            padded = np.where(members >= 0, patterns.values[:, members], 0)
            return ridge.accuracies(padded.swapaxes(0, 1))
        each = (patterns.values[:, columns[columns >= 0]] for columns in members)
        return np.array([balanced_accuracy(rows, predict(x, rows, folds, method)) for x in each])

    scores = np.empty((len(centres), len(rows)), np.int16)
    for first in range(0, len(centres), CENTRES_AT_ONCE):
        spheres = patterns.space.within(centres[first : first + CENTRES_AT_ONCE], radius).padded()
        widest = max(spheres.shape[1], len(patterns.samples.block_runs))
        size = int(np.clip(BATCH_VALUES / (widest * max(widest, rows.shape[1])), 1, LANES))
        for start in range(0, len(spheres), size):
            batch = np.rint(STEPS * accuracies(spheres[start : start + size]))
            scores[first + start :][: len(batch)] = batch
    return scores.reshape(len(centres), *labellings.shape[:-1])
