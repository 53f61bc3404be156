"""The models that a config can name."""

from collections.abc import Callable

import numpy as np

from voxdecode.arrays import Bools, Floats
from voxdecode.multilabel.hybrid import hybrid
from voxdecode.multilabel.kernels import Fold, NestedFold
from voxdecode.multilabel.linear import Ridge, Weights
from voxdecode.multilabel.margin import Margin

# Each one tunes itself on the inner folds, then fits the outer fold's training samples.
TRAINERS: dict[str, Callable[[NestedFold, Bools], Weights]] = {
    "svm": Margin("hinge"),
    "logistic": Margin("logistic"),
    "ridge": Ridge(),
    "hybrid": hybrid,
}
MODELS = (*TRAINERS, "joint", "popularity")


def popularity(fold: Fold, truth: Bools, rng: np.random.Generator) -> Floats:
    """Return (held-out sample, label) scores that are positive as often as the label is."""
    return truth[fold.train].mean(axis=0) - rng.random((len(fold.held), truth.shape[1]))
