"""The paper's proposal: ridge for prevalent labels and logistic regression for rare ones."""

from dataclasses import astuple

import numpy as np

from voxdecode.across.kernels import NestedFold
from voxdecode.across.multilabel.linear import (
    LinearModel,
    Ridge,
    Weights,
    first_best,
    inner_truth,
    merit,
)
from voxdecode.across.multilabel.margin import Margin
from voxdecode.arrays import Bools

RIDGE, LOGISTIC = Ridge(), Margin("logistic")


def hybrid(nested: NestedFold, truth: Bools) -> Weights:
    """Tune each model's C as usual, then the prevalence from which ridge takes over.

    Either model may take all the labels. Ties go to ridge. With no inner folds, ridge takes the
    more prevalent half.
    """
    counts = truth[nested.outer.train].sum(axis=0)
    if not nested.inner:
        return _either(counts >= np.median(counts), RIDGE(nested, truth), LOGISTIC(nested, truth))
    (ridge, by_ridge), (logistic, by_logistic) = (
        _tuned(model, nested, truth) for model in (RIDGE, LOGISTIC)
    )
    prevalent = counts >= np.append(np.unique(counts), np.inf)[:, None]  # (cut-off, label)
    predicted = np.where(prevalent[:, None], by_ridge, by_logistic)
    best = first_best(merit(nested, inner_truth(nested, truth), predicted))
    return _either(prevalent[best], ridge, logistic)


def _tuned(model: LinearModel, nested: NestedFold, truth: Bools) -> tuple[Weights, Bools]:
    """Return the fit at the best C, and the inner folds' predictions at that C."""
    cost = nested.grid[model.tune(nested, truth)]
    scores = [model.path(fold, truth, np.array([cost]))[0] for fold in nested.inner]
    return model.fit(nested.outer, truth, cost), np.vstack(scores) > 0


def _either(first: Bools, one: Weights, other: Weights) -> Weights:
    return Weights(
        *(np.where(first, *pair) for pair in zip(astuple(one), astuple(other), strict=True))
    )
