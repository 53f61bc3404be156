"""The models that a config can name."""

from collections.abc import Callable

import numpy as np

from voxdecode.across.kernels import Fold, NestedFold
from voxdecode.across.multilabel.hybrid import hybrid
from voxdecode.across.multilabel.linear import Ridge, Weights
from voxdecode.across.multilabel.margin import Margin
from voxdecode.arrays import Bools, Floats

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
