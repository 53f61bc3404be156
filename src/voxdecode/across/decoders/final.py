"""Tune a model on folds of whole subjects, then fit it to all the samples."""

import numpy as np

from voxdecode.across.decoders.predictors import (
    JointPredictor,
    LinearPredictor,
    Predictor,
    lengths,
    mean_map,
    weighted_sums,
)
from voxdecode.across.decoders.privacy import shareable_labels
from voxdecode.across.decoders.saved import Decoder
from voxdecode.across.folds import TEST, make_folds
from voxdecode.across.kernels import Rows
from voxdecode.across.multilabel.joint import inner_parts, tune
from voxdecode.across.multilabel.nested import Training, fit_all
from voxdecode.arrays import Bools, Floats, Ints, Strings
from voxdecode.config.settings import MultilabelAnalysis
from voxdecode.data.groups import Groups
from voxdecode.data.space import Space
from voxdecode.inputs.maps.labelled import LabelledSamples


def tuning_folds(subjects: Strings, seed: int) -> Ints:
    """Return each sample's fold. A lone subject's maps are dealt one by one."""
    split = "subject" if len(set(subjects)) > 1 else "image"
    folds = make_folds(Groups.of(len(subjects), subject=subjects), split, seed)
    return (folds == TEST).argmax(axis=0)


def fit_predictor(
    model: str, maps: Floats, gram: Floats | Rows, truth: Bools, folds: Ints, training: Training
) -> Predictor:
    """Fit (sample, feature) maps, whose raw Gram matrix is given, to (sample, label) truth."""
    if model == "joint":
        assert not isinstance(gram, Rows)
        tuning = tune(inner_parts(gram, folds), truth, training.tune_on)
        return JointPredictor(maps, gram, truth, **vars(tuning))
    fit, unit = fit_all(model, gram, truth, folds, training), training.scaling == "unit"
    coef = fit.coef.T / lengths(maps, unit)
    return LinearPredictor(weighted_sums(coef, maps), fit.intercept, unit)


def final_decoder(
    model: str,
    predictor: Predictor,
    maps: Floats,
    design: LabelledSamples,
    space: Space,
    given: MultilabelAnalysis,
) -> Decoder:
    """Keep only what summarises several people, unless the config asks for more."""
    labels, mean = design.labels, mean_map(maps, predictor.unit)
    if not given.save_individual_data:
        kept = shareable_labels(design.truth, design.subjects)
        intercept = np.broadcast_to(getattr(predictor, "intercept", 0.0), len(kept))
        predictor = LinearPredictor(predictor.weights[kept], intercept[kept], predictor.unit)
        labels = labels[kept]
    return Decoder(model, labels, predictor, space, given.simulated, mean if len(labels) else None)
