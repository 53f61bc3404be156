"""Nested cross-validation: the same code serves the observed labels and the null."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxdecode.across.kernels import Rows, Training, nested_fold
from voxdecode.across.multilabel.joint import joint_scores
from voxdecode.across.multilabel.linear import Ridge, Weights
from voxdecode.across.multilabel.models import TRAINERS, popularity
from voxdecode.arrays import Bools, Floats, Ints

__all__ = ["Fit", "Training", "fit_all", "fit_outer_fold"]


@dataclass(frozen=True)
class Fit:
    """An outer fold's result. Every model predicts the labels whose score is above 0."""

    scores: Floats  # (labelling, test sample, label)
    C: Floats  # (labelling, label); NaN for a model without one


def fit_outer_fold(
    model: str,
    gram: Floats | Rows,
    truths: Bools,
    inner: Ints,
    training: Training,
    rngs: Sequence[np.random.Generator],
) -> Fit:
    """Tune, fit and score the test samples, for each of the (labelling, sample, label) truths.

    ``inner`` is each sample's inner fold, or -1 for a test sample. With a single inner fold, C
    is the middle of the grid. Labellings share the kernels' factors and nothing else, so a
    result is the same in any batch. Only ``popularity`` draws from ``rngs``.
    """
    no_cost = np.full((len(truths), truths.shape[2]), np.nan)
    if model == "joint":
        assert not isinstance(gram, Rows), "The joint model compares every pair of maps."
        return Fit(joint_scores(gram, truths, inner, training.tune_on), no_cost)
    nested = nested_fold(gram, inner, training)
    outer = nested.outer
    if model == "popularity":
        scores = [popularity(outer, truth, rng) for truth, rng in zip(truths, rngs, strict=True)]
        return Fit(np.array(scores), no_cost)
    if model == "ridge":
        by_ridge, costs = Ridge().test_scores(nested, truths)
        return Fit(by_ridge, np.broadcast_to(costs[:, None], no_cost.shape))
    fits = [TRAINERS[model](nested, truth) for truth in truths]
    return Fit(
        np.array([outer.held_scores(fit.coef) + fit.intercept for fit in fits]),
        np.array([fit.C for fit in fits]),
    )


def fit_all(
    model: str, gram: Floats | Rows, truth: Bools, folds: Ints, training: Training
) -> Weights:
    """Tune on ``folds`` (each sample's fold, from 0), then fit all the samples."""
    return TRAINERS[model](nested_fold(gram, folds, training), truth)
