"""Run any scikit-learn estimator where voxdecode's own models run: one fit for each labelling."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils.validation import has_fit_parameter

from voxdecode.across.folds import outer_sides
from voxdecode.across.multilabel.crossval import CrossValidation
from voxdecode.across.multilabel.nested import Fit
from voxdecode.across.prediction.covariates import span, without
from voxdecode.across.prediction.crossval import UNKNOWN_CLASS
from voxdecode.across.prediction.models import FoldScorer
from voxdecode.across.prediction.scaling import Matrix
from voxdecode.across.prediction.training import regress_out
from voxdecode.arrays import Floats, Ints
from voxdecode.data.cohort import Cohort
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.data.target import Classes, Labellings
from voxdecode.errors import InputError
from voxdecode.within.decode import Folds, Method, balanced_accuracy


@dataclass(frozen=True)
class AnyLearner:
    """A `Learner` of classes or numbers. Features keep their units, and any gaps."""

    estimator: Any

    def __call__(self, matrix: Matrix, cohort: Cohort, basis: Floats, inner: Ints) -> FoldScorer:
        (train, test), values, target = outer_sides(inner), matrix.values, cohort.target
        if basis.shape[1] > 1:
            means, gaps = next(matrix.scalings(train)).means, np.isnan(values)
            values = means + regress_out(np.where(gaps, means, values), basis, train, test)
            values[gaps] = np.nan
        axes, people = span(basis[train]), cohort.groups.subjects[train]

        def score(known: Labellings) -> Floats:
            if not isinstance(target, Classes):
                wanted = without(known, axes) if basis.shape[1] > 1 else known
                fitted = _fitted(self.estimator, values[train], wanted, people)
                return np.reshape(fitted.predict(values[test]), (1, -1))
            scores = np.full((len(target.names), len(test)), UNKNOWN_CLASS)
            if len(present := np.unique(known)) > 1:
                fitted = _fitted(self.estimator, values[train], target.shown(known), people)
                scores[present] = _class_scores(fitted, values[test])
            return np.diff(scores, axis=0) if target.width == 1 else scores

        return lambda labellings: np.array([score(each[train]) for each in labellings])


def _fitted(estimator: Any, values: Floats, target: Any, people: Any) -> Any:
    groups = {"groups": people} if has_fit_parameter(estimator, "groups") else {}
    return clone(estimator).fit(values, target, **groups)


def _class_scores(fitted: Any, values: Floats) -> Floats:
    """Return (class, sample), highest for the class that the estimator predicts."""
    classes = fitted.classes_
    if hasattr(fitted, "decision_function"):
        scores = fitted.decision_function(values)
        if scores.ndim == 1:
            return np.array([-scores, scores]) / 2
        if scores.shape[1] == len(classes):
            return scores.T
    if hasattr(fitted, "predict_proba"):
        return fitted.predict_proba(values).T
    return 1.0 * (fitted.predict(values) == classes[:, None])


@dataclass(frozen=True)
class AnyLabelSets(CrossValidation):
    """The estimator must take a table of labels, as `OneVsRestClassifier` does."""

    estimator: Any
    maps: Floats

    def _fit(self, outer: int, givers: Ints, names: Sequence[str | int]) -> Fit:
        (train, test), scores = outer_sides(self.folds[outer]), []
        for truth in self.design.truth[givers[:, train]].astype(int):
            fitted = _fitted(self.estimator, self.maps[train], truth, self.design.subjects[train])
            scores.append(_label_scores(fitted, self.maps[test]))
        return Fit(np.array(scores), np.full((len(givers), len(self.design.labels)), np.nan))


def _label_scores(fitted: Any, values: Floats) -> Floats:
    """Return (sample, label), above 0 where a label is predicted."""
    if hasattr(fitted, "decision_function"):
        return fitted.decision_function(values)
    if not hasattr(fitted, "predict_proba"):
        return fitted.predict(values) - 0.5
    chances = fitted.predict_proba(values)
    if isinstance(chances, list):  # forests and neighbours give a table for each label
        pairs = zip(chances, fitted.classes_, strict=True)
        chances = np.column_stack([own @ classes for own, classes in pairs])
    return chances - 0.5


def run_accuracies(
    estimator: Any, values: Floats, _: Neighbourhoods, labellings: Ints, folds: Folds, __: Method
) -> Floats:
    """With an estimator, the `Score` of one neighbourhood that holds all the columns."""
    if not is_classifier(estimator):
        raise InputError("The split 'run' tells conditions apart, so it needs a classifier.")
    predicted = np.full(labellings.shape, -1)
    for labels, row in zip(labellings, predicted, strict=True):
        for train, test in zip(folds.train & (labels >= 0), folds.test, strict=True):
            if len(known := np.unique(labels[train])) == 1:
                row[test] = known[0]
            elif len(known) and test.any():
                row[test] = clone(estimator).fit(values[train], labels[train]).predict(values[test])
    return balanced_accuracy(labellings, predicted)[None]
