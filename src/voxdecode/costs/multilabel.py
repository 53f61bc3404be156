"""What a multilabel analysis costs."""

import math

from voxdecode.across.decoders.names import final_models
from voxdecode.across.folds import FOLDS
from voxdecode.across.multilabel.crossval import AT_ONCE, RECOGNISING_SPLITS, SCRAMBLES
from voxdecode.config.settings import MultilabelAnalysis
from voxdecode.costs.maps import map_stages
from voxdecode.costs.steps import Stages, Step, batch_size
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.maps import needs_gram
from voxdecode.runtime.batches import batch_names, batch_range

# One nested cross-validation of 480 maps with 22 labels.
LABELLING_SECONDS = {
    "svm": 0.13,
    "logistic": 0.11,
    "ridge": 0.015,
    "joint": 0.04,
    "hybrid": 0.16,
    "popularity": 0.0,
}
REPORT_SECONDS = 6


def multilabel_stages(analysis: MultilabelAnalysis, data: Survey) -> Stages:
    n, labels, splits, models = data.n_samples, data.n_labels, analysis.splits, analysis.models
    cells, by_rows = len(splits) * len(models), not needs_gram(analysis, data)
    setups = [_setup_seconds(model, data, by_rows) for model in models]
    labellings = [_labelling_seconds(model, data, by_rows) for model in models]
    fitting = 1e-4 * n**2 + 0.01 * n * labels  # a dozen Gram matrices, and the solvers' state
    if by_rows:
        fitting = 2e-4 * n * data.n_voxels + 0.001 * n * labels
    scrambled = sum(split in RECOGNISING_SPLITS for split in splits)
    training = (len(splits) + scrambled) * sum(setups)
    training += (len(splits) + scrambled * SCRAMBLES) * sum(labellings)
    longest_fold = (2 * max(setups) + (1 + SCRAMBLES) * max(labellings)) / FOLDS
    null_jobs = [
        math.ceil(len(batch) / AT_ONCE) * setup + len(batch) * labelling
        for model, setup, labelling in zip(models, setups, labellings, strict=True)
        for batch in map(batch_range, model_batches(analysis, data, model) * len(splits))
    ]
    maps, weights = 4e-6 * n * data.n_voxels, 4e-6 * labels * data.n_voxels
    saved = len(final_models(analysis))
    rows = 1e-6 * cells * n * labels  # millions, of predictions
    null_disk = 1e-6 * analysis.permutations * (cells * (400 + 8 * labels) + len(splits) * 4 * n)
    fits = [
        Step("train", "training", training, FOLDS * cells, fitting, 8 * rows, longest_fold),
        Step(
            "multilabel_null",
            "null",
            sum(null_jobs),
            len(null_jobs),
            fitting,
            null_disk,
            max(null_jobs, default=0),
        ),
        Step(
            "decoder",
            "decoders",
            sum(setups) / 2 + sum(labellings) + saved * (0.1 + maps / 200),
            saved,
            2 * fitting + maps,
            saved * weights,
        ),
    ]
    if analysis.structured:
        seconds = labels * (FOLDS * len(splits) + 1) * maps / 2
        fits.append(Step("structured_label", "structured fits", seconds, labels, 300 + 12 * maps))
    drawn = 0 if analysis.features else saved
    summaries = [
        Step("multilabel_gather", "report", 1 + 60 * rows, 1, 100 + 600 * rows, 90 * rows),
        Step(
            "decoder_maps",
            "decoders",
            drawn * (maps / 100 + labels * 0.03 + weights / 4),
            drawn,
            fitting + 2 * maps,
            2 * drawn * weights,
        ),
    ]
    if analysis.structured:
        summaries.append(Step("structured_gather", "structured fits", 1, 1, 100 + 3 * weights))
    drawing = REPORT_SECONDS + drawn * labels * 0.15 + 5 * rows
    report = Step("multilabel_report", "report", drawing, 1, 300 + 600 * rows, 5)
    return [*map_stages(analysis, data), fits, summaries, [report]]


def model_batches(analysis: MultilabelAnalysis, data: Survey, model: str) -> list[str]:
    by_rows = not needs_gram(analysis, data)
    size = batch_size(
        _labelling_seconds(model, data, by_rows), _setup_seconds(model, data, by_rows)
    )
    return batch_names(analysis.permutations, size, pilot=100)


def _labelling_seconds(model: str, data: Survey, by_rows: bool) -> float:
    size = data.n_samples / 480
    work = size * (data.n_voxels + 100) / 480 if by_rows else (size**1.5 + size**2.5) / 2
    return LABELLING_SECONDS[model] * work * (data.n_labels + 2) / 24


def _setup_seconds(model: str, data: Survey, by_rows: bool) -> float:
    """Factorising all folds, once for all the labellings that a job holds together."""
    size = data.n_samples / 480
    work = size * (data.n_voxels / 480) ** 2 if by_rows else size**2.4
    return 0.35 * work if LABELLING_SECONDS[model] else 0
