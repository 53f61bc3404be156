"""Balanced accuracies of a subject's category sets, under the true labels and the block null."""

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.within.categories import CategorySet
from voxdecode.within.decode import balanced_accuracy, predict
from voxdecode.within.relabel import null_scores
from voxdecode.within.variants import PLAIN, Variant


def predictions(values: Floats, sets: list[CategorySet], variant: Variant = PLAIN) -> Ints:
    """Return the (set, sample) classes predicted from (sample, voxel) values; -1 if untested."""
    labels = np.stack([found.labels for found in sets])
    plain = [i for i, found in enumerate(sets) if not found.crossed]
    crossed = [[i] for i, found in enumerate(sets) if found.crossed]
    predicted = np.empty_like(labels)
    for rows in filter(None, [plain, *crossed]):
        predicted[rows] = _predict(values, labels[rows], sets[rows[0]], variant)
    return predicted


def accuracies(values: Floats, sets: list[CategorySet], variant: Variant = PLAIN) -> Floats:
    """Return each set's balanced accuracy."""
    labels = np.stack([found.labels for found in sets])
    return balanced_accuracy(labels, predictions(values, sets, variant))


def null_accuracies(
    values: Floats,
    sets: list[CategorySet],
    seed: int,
    permutations: range,
    variant: Variant = PLAIN,
) -> Floats:
    """Return (permutation, set, null) accuracies; a plain set repeats its one null to fit."""

    def score(found: CategorySet, labellings: Ints) -> Floats:
        return balanced_accuracy(labellings, _predict(values, labellings, found, variant))

    scores = [null_scores(found, seed, permutations, score).T for found in sets]
    return np.stack(np.broadcast_arrays(*scores), axis=1)


def _predict(values: Floats, labellings: Ints, found: CategorySet, variant: Variant) -> Ints:
    labellings = variant.labellings(labellings, found.dataset)
    confounds = variant.confounds(found.dataset)
    return predict(values, labellings, found.folds, variant.method, confounds)
