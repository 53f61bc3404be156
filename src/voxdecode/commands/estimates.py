"""The CPU time and memory that an analysis will take, scaled from measured jobs.

The constants are CPU seconds on one core of a cloud server, read from jobs' logs. Solvers take
longer on some data than on other, so expect to be off by a factor of two.
"""

import math
from dataclasses import dataclass

from voxdecode.across.folds import FOLDS
from voxdecode.across.multilabel.crossval import RECOGNISING_SPLITS, SCRAMBLES
from voxdecode.config.settings import (
    Analysis,
    MultilabelAnalysis,
    RoiAnalysis,
    SearchlightAnalysis,
    WithinAnalysis,
)
from voxdecode.inputs.conditions import wanted_conditions
from voxdecode.inputs.survey.findings import Survey
from voxdecode.runtime.batches import batch_names

JOB_SECONDS, JOB_MEGABYTES = 0.4, 200
REPORT_SECONDS = 8
# One nested cross-validation of 480 maps with 22 labels.
LABELLING_SECONDS = {
    "svm": 0.13,
    "logistic": 0.11,
    "ridge": 0.015,
    "joint": 0.04,
    "hybrid": 0.16,
    "popularity": 0.0,
}
# One more permutation of a searchlight's sphere, as a share of the SVM's time.
RELATIVE_COST = {"svm": 1, "ridge": 0.0025, "lda": 0.05, "correlation": 0.03, "logistic": 0.8}
HAXBY_PATTERNS = 672


@dataclass(frozen=True)
class Estimate:
    stages: dict[str, float]  # CPU seconds
    megabytes: float  # of the largest job


def estimate(analysis: Analysis, data: Survey) -> Estimate:
    if isinstance(analysis, MultilabelAnalysis):
        return _multilabel(analysis, data)
    assert isinstance(analysis, RoiAnalysis | SearchlightAnalysis)
    n_subjects, values = len(data.subjects), data.n_samples * data.n_voxels
    each = {"patterns": 2 * JOB_SECONDS + 1e-7 * values}
    if analysis.preprocess:
        each = {"preprocessing": 20 + 0.09 * data.n_samples} | each  # two volumes to a pattern
    if isinstance(analysis, RoiAnalysis):
        each |= _regions(analysis, data)
    else:
        each |= _searchlight(analysis, data)
    return Estimate(
        {stage: n_subjects * seconds for stage, seconds in each.items()}
        | {"report": REPORT_SECONDS},
        max(
            1000 if analysis.preprocess else 0,
            JOB_MEGABYTES + 100 + 1e-5 * values + 3e-5 * data.n_samples**2,
        ),
    )


def _multilabel(analysis: MultilabelAnalysis, data: Survey) -> Estimate:
    n, size, permutations = data.n_samples, data.n_samples / 480, analysis.permutations
    reading = n * data.n_voxels * (1e-8 if analysis.features else 8e-8)
    factorising = 0.35 * size**2.4  # once for each job's folds
    growth = (size**1.5 + size**2.5) / 2 * (data.n_labels + 2) / 24
    training = null = 0.0
    for split in analysis.splits:
        for model in analysis.models:
            labelling = LABELLING_SECONDS[model] * growth
            setup = factorising * bool(labelling)
            scrambles = setup + SCRAMBLES * labelling if split in RECOGNISING_SPLITS else 0
            training += FOLDS * JOB_SECONDS + setup + labelling + scrambles
            null += len(batch_names(permutations)) * (JOB_SECONDS + setup)
            null += permutations * labelling
    stages = {
        "Gram matrix": 3 * JOB_SECONDS + reading + 2.2e-11 * n**2 * data.n_voxels,
        "training": training,
        "null": null,
        "report": REPORT_SECONDS + 2 * len(analysis.models),
    }
    return Estimate(stages, JOB_MEGABYTES + 100 + 1e-4 * n**2 + 0.01 * n * data.n_labels)


def _set_sizes(analysis: WithinAnalysis, data: Survey) -> list[float]:
    """Each category set's patterns, as a share of a Haxby subject's."""
    per_condition = data.n_samples / max(1, len(wanted_conditions(analysis))) / HAXBY_PATTERNS
    return [len(category.conditions) * per_condition for category in analysis.categories]


def _svm_seconds(size: float) -> float:
    """One cross-validation over runs, given the kernel."""
    return 1e-4 + 2e-3 * size**1.6


def _regions(analysis: RoiAnalysis, data: Survey) -> dict[str, float]:
    validations = [_svm_seconds(size) for size in _set_sizes(analysis, data)]
    subsets = analysis.draws * sum(fraction < 1 for fraction in analysis.fractions)
    sweep = subsets * sum(seconds + 2e-4 for seconds in validations)
    sweep += (3 + len(batch_names(analysis.draws))) * JOB_SECONDS
    blocks = len(batch_names(analysis.permutations)) * JOB_SECONDS
    null = blocks + analysis.permutations * sum(validations)
    tests = 1 + sum(len(values or ()) for values in analysis.variants.values())
    n_rois = len(analysis.rois)
    return {"sweep": n_rois * sweep, "null": n_rois * tests * null + blocks}


def _searchlight(analysis: SearchlightAnalysis, data: Survey) -> dict[str, float]:
    """Counts every voxel as a centre, so a `search_mask` only makes it quicker."""
    observed = null = 0.0
    blocks = math.ceil(analysis.permutations / 1000)
    for size in _set_sizes(analysis, data):
        sphere = data.n_voxels * 1e-3 * size * (analysis.radius / 6) ** 3
        relabelling = data.n_voxels * _svm_seconds(size) * RELATIVE_COST[analysis.classifier]
        observed += JOB_SECONDS + sphere + relabelling
        null += blocks * (JOB_SECONDS + sphere) + analysis.permutations * relabelling
    return {"searchlight": observed, "null": null}
