"""Fit a model to all the samples, to be saved, and find the pattern that it rests on."""

import numpy as np

from voxdecode.across.decoders.final import tuning_folds
from voxdecode.across.decoders.predictors import BoundedPredictor
from voxdecode.across.decoders.privacy import MOST_LEVERAGE
from voxdecode.across.decoders.saved import Decoder
from voxdecode.across.folds import UNUSED
from voxdecode.across.prediction.covariates import covariate_basis, span, without
from voxdecode.across.prediction.models import Trainer
from voxdecode.across.prediction.scaling import Matrix
from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.data.cohort import Cohort
from voxdecode.data.space import Space
from voxdecode.data.target import Classes


def outlying(cohort: Cohort) -> Bools:
    """Mark a person whose number is so extreme that the weights would be their own map."""
    if isinstance(cohort.target, Classes):
        return np.zeros(len(cohort), bool)
    squares = np.bincount(cohort.people, (cohort.target.values - cohort.target.values.mean()) ** 2)
    return (squares > MOST_LEVERAGE * squares.sum())[cohort.people]


def shareable_folds(cohort: Cohort, seed: int) -> Ints:
    return np.where(outlying(cohort), UNUSED, tuning_folds(cohort.groups.subjects, seed))


def final_decoder(
    model: str, matrix: Matrix, cohort: Cohort, folds: Ints, space: Space, simulated: bool = False
) -> Decoder:
    """Tune on `folds`. The decoder needs no covariates, and so makes no allowance for them."""
    trainer = Trainer(model, matrix, cohort, np.ones((len(cohort), 1)), folds)
    fits, (chosen,) = trainer.fit(cohort.target.values[None])
    fit, scaled, fold = fits[chosen], trainer.scalings[chosen], trainer.sets[chosen].outer
    coef, intercept = fold.dual_form(fit.view, fit.weights[0])
    rows = np.zeros((1 + coef.shape[1], len(cohort)))
    rows[0, fold.train], rows[1:, fold.train] = 1 / len(fold.train), coef.T
    sums = scaled.sums(rows)
    weights = sums[1:] * scaled.scale
    intercept = intercept + fit.offsets[0] - weights @ scaled.shift
    target, unit = cohort.target, scaled.lengths is not None
    if isinstance(target, Classes) and target.width == 1:
        weights, intercept = np.vstack([-weights, weights]), np.append(-intercept, intercept)
    is_limited = np.isfinite(scaled.limit) & (scaled.scale > 0)
    reach = np.divide(scaled.limit, scaled.scale, np.full(len(space), np.inf), where=is_limited)
    reach[scaled.scale == 0] = 0  # a constant column added nothing to a sample's length
    curve = np.zeros(5) if fit.curve is None else fit.curve[0]
    bounds = scaled.shift - reach, scaled.shift + reach
    return Decoder(
        model,
        target.names if isinstance(target, Classes) else np.array([target.name]),
        BoundedPredictor(weights, intercept, unit, *bounds, curve),
        space,
        simulated,
        mean=scaled.means if matrix.is_table and not unit else sums[0],
        target=target.name,
        covariates=tuple(cohort.covariates),
    )


def patterns(model: str, matrix: Matrix, cohort: Cohort, folds: Ints) -> Floats:
    """Return (label, feature): how the features change per SD of each score (Haufe et al., 2014).

    The model is the one that was tested, so the covariates are held fixed. A table's features are
    standardised, which makes the pattern their correlation with the score.
    """
    trainer = Trainer(model, matrix, cohort, covariate_basis(cohort), folds)
    fits, (chosen,) = trainer.fit(cohort.target.values[None])
    scores = fits[chosen].training_scores()[0]
    scores -= scores.mean(axis=1, keepdims=True)
    if len(scores) > 1:  # discriminants share much; take each class's own part of them
        members = cohort.target.columns(cohort.target.values[folds >= 0])
        scores = members - without(members, span(scores.T))
    spread = scores.std(axis=1, keepdims=True)
    standard = np.zeros((len(scores), len(cohort)))
    standard[:, folds >= 0] = scores / np.where(spread > 0, spread, 1) / scores.shape[1]
    found = trainer.scalings[0].sums(standard)
    is_pair = isinstance(cohort.target, Classes) and cohort.target.width == 1
    return np.vstack([-found, found]) if is_pair else found
