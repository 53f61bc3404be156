"""Decode the conditions from each confound alone, with the regions' folds and block null."""

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.within.categories import CategorySet
from voxdecode.within.confounds import CONFOUNDS, confound
from voxdecode.within.scoring import accuracies, null_accuracies
from voxdecode.within.variants import Variant

# On a handful of features a linear discriminant finds what the SVM does, for far less.
DECODER = Variant("classifier", "lda")


def audit_accuracies(sets: list[CategorySet]) -> Floats:
    """Return (confound, set) accuracies; NaN for a confound that was not measured."""
    scores = {name: accuracies(x, sets, DECODER) for name, x in _measured(sets).items()}
    return _stacked(scores)


def audit_null(sets: list[CategorySet], seed: int, permutations: range) -> Floats:
    """Return (permutation, confound, set, null) accuracies."""
    scores = {
        name: null_accuracies(x, sets, seed, permutations, DECODER)
        for name, x in _measured(sets).items()
    }
    return _stacked(scores).swapaxes(0, 1)


def _measured(sets: list[CategorySet]) -> dict[str, Floats]:
    found = {name: confound(sets[0].samples, name) for name in CONFOUNDS}
    return {name: values for name, values in found.items() if values.size}


def _stacked(scores: dict[str, Floats]) -> Floats:
    missing = np.full_like(next(iter(scores.values())), np.nan)
    return np.stack([scores.get(name, missing) for name in CONFOUNDS])
