"""What a multilabel analysis costs."""

import math
from dataclasses import dataclass
from typing import Self

from voxdecode.across.decoders.names import final_models
from voxdecode.across.folds import FOLDS
from voxdecode.across.multilabel.crossval import AT_ONCE, RECOGNISING_SPLITS, SCRAMBLES
from voxdecode.config.settings import MultilabelAnalysis
from voxdecode.costs.maps import map_stages
from voxdecode.costs.steps import Stages, Step, batch_size
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.maps import needs_gram
from voxdecode.runtime.batches import batch_names, batch_range

# One nested cross-validation: at any size, and on top of that for 480 maps with 22 labels.
LABELLING_SECONDS = {
    "svm": (0.02, 0.21),
    "logistic": (0.01, 0.19),
    "ridge": (0.001, 0.018),
    "joint": (0.02, 0.055),
    "hybrid": (0.012, 0.22),
    "popularity": (0.0005, 0.0),
}
PILOT = 100  # permutations


@dataclass(frozen=True)
class Fitting:
    """One model's nested cross-validation."""

    setup: float  # seconds to factorise all folds, for the labellings that are held together
    labelling: float  # seconds for each of them
    megabytes: float

    @classmethod
    def of(cls, model: str, analysis: MultilabelAnalysis, data: Survey) -> Self:
        n, labels, size = data.n_samples, data.n_labels, data.n_samples / 480
        if needs_gram(analysis, data):
            factors, work = size**2.4, (size**1.2 + size**2.5) / 2
            megabytes = 1e-4 * n**2 + 0.01 * n * labels  # a dozen Gram matrices; solvers' state
        else:
            factors, work = size * (data.n_voxels / 480) ** 2, size * (data.n_voxels + 100) / 480
            megabytes = 6e-5 * n * data.n_voxels + 0.002 * n * labels
        fixed, growing = LABELLING_SECONDS[model]
        setup = 0.35 * factors if growing else 0
        return cls(setup, fixed + growing * work * (labels + 2) / 24, megabytes)

    def seconds(self, labellings: int) -> float:
        return math.ceil(labellings / AT_ONCE) * self.setup + labellings * self.labelling


def model_batches(analysis: MultilabelAnalysis, data: Survey, model: str) -> list[str]:
    """The batches of one model's null, for each split."""
    fitting = Fitting.of(model, analysis, data)
    return batch_names(analysis.permutations, batch_size(fitting.labelling, fitting.setup), PILOT)


def multilabel_stages(analysis: MultilabelAnalysis, data: Survey) -> Stages:
    fittings = {model: Fitting.of(model, analysis, data) for model in analysis.models}
    decoders, drawn = _decoders(analysis, data, list(fittings.values()))
    rows = 1e-6 * len(analysis.splits) * len(fittings) * data.n_samples * data.n_labels  # millions
    gather = Step("multilabel_gather", "report", 0.3 + 40 * rows, 1, 100 + 600 * rows, 90 * rows)
    drawing = 4 + 0.2 * drawn.jobs * data.n_labels + 5 * rows
    fits = [_training(analysis, fittings, 8 * rows), _null(analysis, data, fittings), *decoders]
    report = Step("multilabel_report", "report", drawing, 1, 300 + 600 * rows, 5)
    return [*map_stages(analysis, data), fits, [gather, drawn], [report]]


def _training(analysis: MultilabelAnalysis, fittings: dict[str, Fitting], disk: float) -> Step:
    cells = [
        fitting.seconds(1) + (fitting.seconds(SCRAMBLES) if split in RECOGNISING_SPLITS else 0)
        for split in analysis.splits
        for fitting in fittings.values()
    ]
    megabytes, longest = max(f.megabytes for f in fittings.values()), max(cells) / FOLDS
    return Step("train", "training", sum(cells), FOLDS * len(cells), megabytes, disk, longest)


def _null(analysis: MultilabelAnalysis, data: Survey, fittings: dict[str, Fitting]) -> Step:
    jobs = len(analysis.splits) * [
        fitting.seconds(len(batch_range(batch)))
        for model, fitting in fittings.items()
        for batch in model_batches(analysis, data, model)
    ]
    each = len(fittings) * (400 + 8 * data.n_labels) + 4 * data.n_samples  # bytes
    disk = 1e-6 * analysis.permutations * len(analysis.splits) * each
    megabytes, longest = max(f.megabytes for f in fittings.values()), max(jobs, default=0)
    return Step("multilabel_null", "null", sum(jobs), len(jobs), megabytes, disk, longest)


def _decoders(
    analysis: MultilabelAnalysis, data: Survey, fittings: list[Fitting]
) -> tuple[list[Step], Step]:
    """The steps that fit the final decoders, and the one that writes their maps."""
    labels, count = data.n_labels, len(final_models(analysis))
    maps, weights = 4e-6 * data.n_samples * data.n_voxels, 4e-6 * labels * data.n_voxels  # MB
    megabytes = 2 * max(fitting.megabytes for fitting in fittings) + 2 * maps
    seconds = sum(fitting.seconds(1) for fitting in fittings) / 2 + count * maps / 200
    steps = [Step("decoder", "decoders", seconds, count, megabytes, count * weights)]
    if analysis.structured:
        title, seconds = "structured fits", labels * (FOLDS * len(analysis.splits) + 1) * maps / 2
        steps.append(Step("structured_label", title, seconds, labels, 300 + 12 * maps))
        steps.append(Step("structured_gather", title, 1, 1, 100 + 3 * weights))
    drawn = 0 if analysis.features else count
    seconds = drawn * (maps / 100 + weights / 4)
    return steps, Step("decoder_maps", "decoders", seconds, drawn, megabytes, 2 * drawn * weights)
