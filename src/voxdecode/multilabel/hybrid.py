"""The paper's proposal: ridge for prevalent labels and logistic regression for rare ones."""

from dataclasses import astuple

import numpy as np

from voxdecode.arrays import Bools
from voxdecode.multilabel.design import Design
from voxdecode.multilabel.linear import LinearModel, Ridge, Weights, first_best, merit
from voxdecode.multilabel.margin import Margin

RIDGE, LOGISTIC = Ridge(), Margin("logistic")


def hybrid(design: Design, truth: Bools) -> Weights:
    """Tune each model's C as usual, then the prevalence from which ridge takes over.

    Either model may take all the labels. Ties go to ridge. With no inner folds, ridge takes the
    more prevalent half.
    """
    counts = truth[design.outer.train].sum(axis=0)
    if not design.inner:
        return _either(counts >= np.median(counts), RIDGE(design, truth), LOGISTIC(design, truth))
    (ridge, by_ridge), (logistic, by_logistic) = (
        _tuned(model, design, truth) for model in (RIDGE, LOGISTIC)
    )
    prevalent = counts >= np.append(np.unique(counts), np.inf)[:, None]  # (cut-off, label)
    best = first_best(merit(design, truth, np.where(prevalent[:, None], by_ridge, by_logistic)))
    return _either(prevalent[best], ridge, logistic)


def _tuned(model: LinearModel, design: Design, truth: Bools) -> tuple[Weights, Bools]:
    """Return the fit at the best C, and the inner folds' predictions at that C."""
    cost = design.grid[model.tune(design, truth)]
    scores = [model.path(fold, truth, np.array([cost]))[0] for fold in design.inner]
    return model.fit(design.outer, truth, cost), np.vstack(scores) > 0


def _either(first: Bools, one: Weights, other: Weights) -> Weights:
    return Weights(
        *(np.where(first, *pair) for pair in zip(astuple(one), astuple(other), strict=True))
    )
