"""The workflow's decoders as scikit-learn estimators."""

from collections.abc import Collection
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from voxdecode.across.decoders.final import fit_predictor, tuning_folds
from voxdecode.across.decoders.predictors import JointPredictor, products
from voxdecode.across.multilabel.metrics import METRICS
from voxdecode.across.multilabel.models import TRAINERS
from voxdecode.across.multilabel.nested import Training
from voxdecode.arrays import Floats, Ints
from voxdecode.errors import InputError, suggestion
from voxdecode.solvers.multiclass.training_sets import Labellings
from voxdecode.solvers.one_vs_all.basis import factorise_rows
from voxdecode.solvers.one_vs_all.pooling import softmax
from voxdecode.within import decode

FLOATS = (np.float64, np.float32)


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"Unknown {name} {value!r}. {suggestion(str(value), choices)}")


class MultilabelDecoder(ClassifierMixin, BaseEstimator):
    """Predict the set of labels of each map. The parameters are the config's keys.

    ``y`` is a (sample, label) table of 0 and 1. Given one class per sample instead, the decoder
    treats each class as a label, and predicts the one with the highest score.
    """

    def __init__(
        self,
        model: str = "joint",
        scaling: Literal["none", "unit"] = "unit",
        tune_on: str = "one_minus_hamming",
        seed: int = 0,
    ):
        self.model, self.scaling, self.tune_on, self.seed = model, scaling, tune_on, seed

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Tune on five folds, then fit everything. Give each sample's subject as ``groups``."""
        training = self.training()
        maps, targets = validate_data(
            self, X, y, dtype=FLOATS, multi_output=True, ensure_min_samples=2, copy=True
        )
        self.multilabel_ = type_of_target(targets, raise_unknown=True) == "multilabel-indicator"
        if self.multilabel_:
            self.classes_, truth = np.arange(targets.shape[1]), targets > 0
        else:
            check_classification_targets(targets)
            self.classes_, codes = np.unique(column_or_1d(targets, warn=True), return_inverse=True)
            truth = codes[:, None] == np.arange(len(self.classes_))
        subjects = np.asarray(range(len(maps)) if groups is None else groups).astype(str)
        check_consistent_length(maps, subjects)
        folds = tuning_folds(subjects, self.seed)
        self.predictor_ = fit_predictor(
            self.model, maps, products(maps, maps), truth, folds, training
        )
        return self

    def training(self) -> Training:
        """Check the parameters, and return those that training takes."""
        require_choice("model", self.model, [*TRAINERS, "joint"])
        require_choice("scaling", self.scaling, ["none", "unit"])
        require_choice("tune_on", self.tune_on, METRICS)
        return Training(self.scaling, self.tune_on)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return (sample, label) scores; for two classes, the second's lead over the first."""
        scores = self._scores(X)
        binary = not self.multilabel_ and len(self.classes_) == 2
        return scores[:, 1] - scores[:, 0] if binary else scores

    def predict(self, X: ArrayLike) -> Any:
        scores = self._scores(X)
        return (scores > 0).astype(int) if self.multilabel_ else self.classes_[scores.argmax(1)]

    @available_if(lambda self: self.model == "joint")
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each label's probability. Those of exclusive classes sum to 1."""
        scores = self._scores(X)
        assert isinstance(self.predictor_, JointPredictor)
        return self.predictor_.probabilities(scores) if self.multilabel_ else softmax(scores)

    @property
    def coef_(self) -> Floats:
        """The (label, feature) weights. For ``joint``, those of its linear part."""
        return self.predictor_.weights

    def _scores(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        scores = self.predictor_.scores(validate_data(self, X, dtype=FLOATS, reset=False))
        if isinstance(self.predictor_, JointPredictor) and not self.multilabel_:
            return log_expit(scores + self.predictor_.threshold)
        return scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


class PatternClassifier(ClassifierMixin, BaseEstimator):
    """The ROI analysis's classifier: ``svm``, ``logistic``, ``ridge``, ``lda`` or ``correlation``.

    Its solvers train and predict in one step, so ``fit`` keeps the patterns for ``predict``. Those
    of ``svm`` and ``logistic`` stop once the class is sure, so scikit-learn finishes their scores.
    """

    def __init__(self, classifier: str = "svm"):
        self.classifier = classifier

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.method_ = decode.Method(self.classifier)
        self.patterns_, conditions = validate_data(self, X, y, dtype=FLOATS, copy=True)
        check_classification_targets(conditions)
        self.classes_, self.codes_ = np.unique(conditions, return_inverse=True)
        return self

    def predict(self, X: ArrayLike) -> Any:
        check_is_fitted(self)
        values, labels, folds = self._fold(validate_data(self, X, dtype=FLOATS, reset=False))
        return self.classes_[decode.predict(values, labels, folds, self.method_)[folds.test]]

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return (sample, class) scores; for two classes, the second's lead over the first."""
        check_is_fitted(self)
        new = validate_data(self, X, dtype=FLOATS, reset=False)
        if self.classifier in ("svm", "logistic"):
            return self._finished().decision_function(new)
        scores = self._scores(new)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    @property
    def coef_(self) -> Floats:
        """The (class, feature) weights: one row for two classes, and for ``svm`` one per pair.

        Those of ``correlation`` apply to patterns that are centred and of unit length.
        """
        check_is_fitted(self)
        if self.classifier in ("svm", "logistic"):
            return self._finished().coef_
        # The weights lie among the patterns, so their scores along those axes are the weights.
        patterns = self.patterns_.astype(float)
        if self.classifier == "correlation":
            patterns -= patterns.mean(axis=1, keepdims=True)
        axes, size = factorise_rows(patterns)[1].T, np.abs(patterns).max() or 1.0
        scores = self._scores(np.vstack([np.zeros(patterns.shape[1]), size * axes]))
        return (scores[1:] - scores[0]).T @ axes / (1 if self.classifier == "correlation" else size)

    def _fold(self, new: Floats) -> tuple[Floats, Ints, decode.Folds]:
        labels = np.pad(self.codes_, (0, len(new)))[None]
        is_new = np.arange(labels.size)[None] >= len(self.codes_)
        return np.vstack([self.patterns_, new]), labels, decode.Folds(~is_new, is_new)

    def _scores(self, new: Floats) -> Floats:
        values, labels, folds = self._fold(new)
        sides = Labellings(labels, folds.train), folds.train, folds.test
        scores = next(decode.LINEAR[self.classifier](values.astype(float), *sides))[0].T
        if self.classifier == "correlation":
            scores = scores.round(12)  # so that ties go to the first class, as in `predict`
        return np.diff(scores) if len(self.classes_) == 2 else scores

    def _finished(self) -> Any:
        cost = (np.linalg.norm(self.patterns_, axis=1).mean() or 1.0) ** -2
        model = SVC(C=cost, kernel="linear", class_weight="balanced")
        if self.classifier == "logistic":  # two classes have two sets of weights here, not one
            cost *= 2 if len(self.classes_) == 2 else 1
            model = LogisticRegression(
                C=cost, class_weight="balanced", solver="newton-cg", tol=1e-8
            )
        return model.fit(self.patterns_.astype(float), self.codes_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # scikit-learn's yardstick has two features, between which every correlation is 1 or -1.
        tags.classifier_tags.poor_score = self.classifier == "correlation"
        return tags
