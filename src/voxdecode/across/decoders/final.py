"""Tune a model on folds of whole subjects, then fit it to all the samples."""

import numpy as np

from voxdecode.across.decoders.scorers import JointScorer, LinearScorer, Scorer, weighted_sums
from voxdecode.across.folds import TEST, make_folds
from voxdecode.across.kernels import map_lengths
from voxdecode.across.multilabel.joint import inner_parts, tune
from voxdecode.across.multilabel.nested import Training, fit_all
from voxdecode.arrays import Bools, Floats, Ints, Strings
from voxdecode.inputs.maps.design import Design


def tuning_folds(subjects: Strings, seed: int) -> Ints:
    """Return each sample's fold. A lone subject's maps are dealt one by one."""
    n = len(subjects)
    ids, same = np.arange(n).astype(str), np.full(n, "")
    design = Design(ids, same, subjects, same, same[:0], np.zeros((n, 0), bool))
    split = "subject" if len(set(subjects)) > 1 else "image"
    return (make_folds(design, split, seed) == TEST).argmax(axis=0)


def fit_scorer(
    model: str, maps: Floats, gram: Floats, truth: Bools, folds: Ints, training: Training
) -> Scorer:
    """Fit (sample, feature) maps, whose raw Gram matrix is given, to (sample, label) truth."""
    if model == "joint":
        tuning = tune(inner_parts(gram, folds), truth, training.tune_on)
        return JointScorer(maps, gram, truth, **vars(tuning))
    fit, unit = fit_all(model, gram, truth, folds, training), training.scaling == "unit"
    coef = fit.coef.T / (map_lengths(gram.diagonal()) if unit else 1)
    return LinearScorer(weighted_sums(coef, maps), fit.intercept, unit)
