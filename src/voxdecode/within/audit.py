"""Decode the conditions from each confound alone, with the regions' folds and block null."""

from collections.abc import Callable

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.within.categories import CategorySet
from voxdecode.within.confounds import audited, confound
from voxdecode.within.scoring import accuracies, null_accuracies
from voxdecode.within.variants import Variant

# On a handful of features a linear discriminant finds what the SVM does, for far less.
DECODER = Variant("classifier", "lda")
BATCH_VALUES = 10_000_000  # relabellings times classes times samples, which bounds the memory


def audit_accuracies(sets: list[CategorySet]) -> Floats:
    """Return (confound, set) accuracies; NaN for a confound that was not measured."""
    return _each_confound(sets, lambda values: accuracies(values, sets, DECODER))


def audit_null(sets: list[CategorySet], seed: int, permutations: range) -> Floats:
    """Return (permutation, confound, set, null) accuracies."""
    step = 1 + BATCH_VALUES // max(len(own.classes) * len(own.samples) for own in sets)
    parts = [permutations[start : start + step] for start in range(0, len(permutations), step)]

    def null(values: Floats) -> Floats:
        return np.concatenate([null_accuracies(values, sets, seed, own, DECODER) for own in parts])

    return _each_confound(sets, null).swapaxes(0, 1)


def _each_confound(sets: list[CategorySet], score: Callable[[Floats], Floats]) -> Floats:
    samples = sets[0].samples
    features = (confound(samples, name) for name in audited(samples))
    scores = [score(values) if values.size else np.nan for values in features]
    if not any(map(np.ndim, scores)):  # nothing was measured, and only the shape is wanted
        return np.full((len(scores), *score(np.zeros((len(samples), 1))).shape), np.nan)
    return np.stack(np.broadcast_arrays(*scores))
