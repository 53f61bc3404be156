"""The models that a config can name, each with the scalings that it chooses from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from voxdecode.across.prediction.auto import Auto
from voxdecode.across.prediction.named import Logistic, Ridge, Svm
from voxdecode.across.prediction.scaling import Matrix
from voxdecode.across.prediction.training import Fit, Model, TrainingSet
from voxdecode.arrays import Floats, Ints
from voxdecode.data.cohort import Cohort
from voxdecode.data.target import Classes, Labellings

MODELS: dict[str, type[Model]] = {"auto": Auto, "ridge": Ridge, "svm": Svm, "logistic": Logistic}
OUTLIER = 6.0  # SDs: a failed segmentation must not give a wild prediction
CLEARLY_BETTER = 0.995  # the share of the usual scaling's error that the other must stay under

# Given labellings, returns one outer fold's (labelling, column, test sample) scores
FoldScorer = Callable[[Labellings], Floats]
# Given the features, the cohort, the covariates to take out and a row of `make_folds`
Learner = Callable[[Matrix, Cohort, Floats, Ints], FoldScorer]


class Trainer:
    """One model on one outer fold, ready for any labellings."""

    def __init__(self, model: str, matrix: Matrix, cohort: Cohort, basis: Floats, inner: Ints):
        train = np.flatnonzero(inner >= 0)
        if model == "auto":
            self.scalings = list(matrix.scalings(train, OUTLIER))
        else:
            self.scalings = [next(matrix.scalings(train))]
        self.sets = [TrainingSet(scaled.rows, cohort, basis, inner) for scaled in self.scalings]
        self.models = [MODELS[model](training) for training in self.sets]
        self.target = cohort.target

    def fit(self, labellings: Labellings) -> tuple[list[Fit], Ints]:
        """Return the fits at each scaling, and the one that each labelling chooses."""
        fits = [model.fit(labellings) for model in self.models]
        usual, other = fits[0].error, fits[-1].error
        if usual is None or other is None:
            return fits, np.zeros(len(labellings), int)
        return fits, (other < CLEARLY_BETTER * usual).astype(int)

    def __call__(self, labellings: Labellings) -> Floats:
        """Classes' scores are in SDs of the training scores, so that folds can be pooled."""
        fits, chosen = self.fit(labellings)
        scores = np.array([fit.held_scores() for fit in fits])
        if isinstance(self.target, Classes):
            scores /= np.array([fit.spread() for fit in fits])[..., None, None]
        return scores[chosen, np.arange(len(labellings))]


@dataclass(frozen=True)
class Named:
    """The `Learner` of one of `MODELS`."""

    model: str

    def __call__(self, matrix: Matrix, cohort: Cohort, basis: Floats, inner: Ints) -> FoldScorer:
        return Trainer(self.model, matrix, cohort, basis, inner)
