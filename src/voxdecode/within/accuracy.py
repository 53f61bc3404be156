"""The measure `accuracy`: a classifier's cross-validated balanced accuracy."""

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.within.decode import (
    Folds,
    Method,
    balanced_accuracy,
    check_finite,
    labelled_groups,
    predict,
)


def accuracy(
    values: Floats, neighbourhoods: Neighbourhoods, labellings: Ints, folds: Folds, method: Method
) -> Floats:
    """Return (neighbourhood, labelling) balanced accuracies."""
    scores = np.full((len(neighbourhoods), len(labellings)), np.nan)
    is_plain_ridge = (method.classifier, method.select) == ("ridge", 1) and method.confounds is None
    if is_plain_ridge and not np.diff(labellings >= 0, axis=0).any():
        _ridge_in_lanes(values, neighbourhoods, labellings, folds, scores)
    for row in np.flatnonzero(np.isnan(scores[:, 0])).tolist():
        x = values[:, neighbourhoods[row]]
        predicted = predict(x, labellings, folds, method, method.confounds)
        scores[row] = balanced_accuracy(labellings, predicted)
    return scores


def _ridge_in_lanes(
    values: Floats, neighbourhoods: Neighbourhoods, labellings: Ints, folds: Folds, scores: Floats
) -> None:
    # Other jobs start without numba.
    from voxdecode.solvers.ridge_lanes.accuracies import ridge_accuracies

    columns, compact = neighbourhoods.compact()
    for _, used, usable in labelled_groups(labellings, folds):
        x = values.take(columns, axis=1).compress(used, axis=0)
        check_finite(x)
        blocks = np.zeros(len(x), int) if usable.blocks is None else usable.blocks
        labels = labellings.compress(used, axis=1)
        scores[:] = ridge_accuracies(x, compact, labels, blocks, usable.train, usable.test)
