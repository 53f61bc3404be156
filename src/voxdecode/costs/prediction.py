"""What a classification or regression costs."""

from voxdecode.across.folds import FOLDS
from voxdecode.across.prediction.training import MANY_CLASSES
from voxdecode.config.settings import PredictionAnalysis
from voxdecode.costs.maps import map_stages
from voxdecode.costs.steps import Stages, Step, batch_size
from voxdecode.inputs.survey.findings import Survey
from voxdecode.runtime.batches import batch_names, batch_range

# One labelling in one fold, for each sample, column of scores and dimension of the features
FIT_SECONDS = {"auto": 1.5e-10, "ridge": 5e-10, "svm": 1.5e-7, "logistic": 1e-7}
FIT_OVERHEAD = {"auto": 1e-5, "ridge": 1e-5, "svm": 8e-3, "logistic": 5e-3}
FACTORISATIONS = {"auto": 2, "ridge": 7, "svm": 12, "logistic": 12}  # in each fold
CURVE_FITS = 6  # the learning curve, in whole cross-validations


def prediction_stages(analysis: PredictionAnalysis, data: Survey) -> Stages:
    n, width, regions = data.n_samples, data.n_voxels, len(_widths(data))
    pairs = [(split, model) for split in analysis.splits for model in analysis.models]
    setups = [_setup_seconds(analysis, data, *pair) for pair in pairs]
    nulls = [
        setup + len(batch_range(batch)) * _labelling_seconds(analysis, data, *pair)
        for pair, setup in zip(pairs, setups, strict=True)
        for batch in null_batches(analysis, data, *pair)
    ]
    once = _factorising_seconds(analysis, data, analysis.models[0], width)
    copies = max(FACTORISATIONS[model] for model in analysis.models) * 2 + 5
    fitting = 8e-6 * copies * n * min(n, width) + 4e-6 * n * width
    in_batch = min(analysis.permutations, 1000) * n
    shuffled = min(in_batch * data.n_labels, 2**26) * 8e-6 + in_batch * 1.6e-5
    rows, models = 1e-6 * len(pairs) * regions * n, len(analysis.models)
    (reading, checksums), *gram = map_stages(analysis, data)
    first = [
        Step("cohort", "reading", reading.seconds + 3e-5 * n, 1, reading.megabytes, reading.disk)
    ]
    fits = [
        Step("prediction_fit", "training", 2 * sum(setups), len(pairs), fitting, 8 * rows),
        Step(
            "prediction_null",
            "null",
            sum(nulls),
            len(nulls),
            fitting + shuffled,
            0,
            max(nulls, default=0),
        ),
        Step("learning_curve", "training", CURVE_FITS * FOLDS * once, 1, fitting),
        Step("prediction_decoder", "decoders", models * (0.2 + 3 * once), models, fitting),
    ]
    return [
        [*first, checksums],
        *gram,
        fits,
        [Step("prediction_gather", "report", 0.5 + 5 * rows, 1, 100 + 400 * rows, 50 * rows)],
        [Step("prediction_report", "report", 4 + 2 * rows, 1, 200 + 400 * rows, 3)],
    ]


def null_batches(analysis: PredictionAnalysis, data: Survey, split: str, model: str) -> list[str]:
    each = _labelling_seconds(analysis, data, split, model)
    size = batch_size(each, _setup_seconds(analysis, data, split, model))
    return batch_names(analysis.permutations, size)


def _widths(data: Survey) -> list[int]:
    return [data.n_voxels, *data.region_sizes.values(), *data.parcel_sizes]


def _folds(analysis: PredictionAnalysis, data: Survey, split: str) -> int:
    groups = data.n_groups[split]
    return groups if isinstance(analysis.folds, str) else min(analysis.folds, groups)


def _labelling_seconds(analysis: PredictionAnalysis, data: Survey, split: str, model: str) -> float:
    n, widths = data.n_samples, _widths(data)
    rate = FIT_SECONDS["auto" if model == "ridge" and data.n_labels >= MANY_CLASSES else model]
    each = data.n_labels * n * rate * sum(min(n, width) for width in widths)
    each += len(widths) * (FIT_OVERHEAD[model] + 5e-9 * n * data.n_labels)
    return _folds(analysis, data, split) * each + n * (3e-7 + 4e-8 * data.n_labels * len(widths))


def _setup_seconds(analysis: PredictionAnalysis, data: Survey, split: str, model: str) -> float:
    each = sum(_factorising_seconds(analysis, data, model, width) for width in _widths(data))
    return _folds(analysis, data, split) * each


def _factorising_seconds(
    analysis: PredictionAnalysis, data: Survey, model: str, width: int
) -> float:
    """Scaling and factorising one fold."""
    n, rank = data.n_samples, min(data.n_samples, width)
    scaling = n * width * (2e-8 + 5e-11 * n * (width > n)) if analysis.features else 0
    return scaling + FACTORISATIONS[model] * (
        1e-3 + n * rank * (2e-8 + 1e-10 * rank) + 1e-10 * rank**3
    )
