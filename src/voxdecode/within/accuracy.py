"""The measure `accuracy`: a classifier's cross-validated balanced accuracy."""

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.within.decode import Folds, Method, balanced_accuracy, predict


def accuracy(
    values: Floats, neighbourhoods: Neighbourhoods, labellings: Ints, folds: Folds, method: Method
) -> Floats:
    """Return (neighbourhood, labelling) balanced accuracies."""
    scores = np.empty((len(neighbourhoods), len(labellings)))
    for row, columns in enumerate(neighbourhoods):
        predicted = predict(values[:, columns], labellings, folds, method)
        scores[row] = balanced_accuracy(labellings, predicted)
    return scores
