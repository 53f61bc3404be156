"""The checks around an ROI result: the confound audit, and the variants of the analysis."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectPercentile
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline

from benchmarks.inputs import HAXBY_NAME
from benchmarks.measure import SLICED, Row, cpu, warm_cpu
from benchmarks.regions import REPEATS, estimators, haxby_sets, subjects
from voxdecode.data.dataset import Dataset, Samples
from voxdecode.within.audit import audit_null
from voxdecode.within.confounds import CONFOUNDS, confound
from voxdecode.within.scoring import null_accuracies
from voxdecode.within.variants import Variant


def audit() -> Iterator[Row]:
    """It reads no voxel, so the large input has more runs: the Haxby slice's, four times over."""
    haxby = next(iter(subjects().values()))
    for origin, subject in (HAXBY_NAME, haxby), ("simulated", _repeated(haxby, 4)):
        [own, *_], lda = haxby_sets(subject), LinearDiscriminantAnalysis()
        ours = warm_cpu(audit_null, [own], 0, range(REPEATS)) / REPEATS
        folds = {"groups": subject.samples.runs, "cv": LeaveOneGroupOut()}
        theirs = sum(
            cpu(cross_val_score, lda, confound(subject.samples, name), own.labels, **folds)
            for name in CONFOUNDS
        )
        runs = subject.samples.runs
        name = f"{origin}, {len(runs):,} patterns in {runs.max() + 1} runs"
        work = "confound audit, one permutation, 8-way"
        yield Row(work, name, ours, "`LinearDiscriminantAnalysis`", theirs)


def _repeated(subject: Dataset, times: int) -> Dataset:
    samples = subject.samples
    runs = np.concatenate([samples.runs + i * (samples.runs.max() + 1) for i in range(times)])
    confounds = {name: np.vstack([x] * times) for name, x in samples.confounds.items()}
    conditions, seconds = (np.tile(column, times) for column in (samples.conditions, samples.times))
    repeated = Samples.of(conditions, runs, times=seconds, confounds=confounds)
    return replace(subject, samples=repeated, values=np.vstack([subject.values] * times))


def variants() -> Iterator[Row]:
    chosen = Variant("selection", 0.25), Variant("regression", "motion"), Variant("averaging", 3)
    for name, subject in subjects().items():
        for variant in chosen:
            patterns = variant.samples(subject)
            [own, *_], n_runs = haxby_sets(patterns), patterns.samples.runs.max() + 1
            ours = warm_cpu(null_accuracies, patterns.values, [own], 0, range(5), variant) / 5
            shuffled = np.random.default_rng(0).permutation(own.labels)
            theirs = n_runs * cpu(_first_fold, variant, patterns, shuffled)
            work = f"`{variant.setting}: {variant.value}`, one permutation, 8-way"
            yield Row(work, name, ours, "a pipeline with `SVC`", theirs, SLICED)


def _first_fold(variant: Variant, patterns: Dataset, labels: np.ndarray) -> None:
    values, train = patterns.values, patterns.samples.runs > 0
    if (confounds := variant.confounds(patterns)) is not None:
        values = values - LinearRegression().fit(confounds[train], values[train]).predict(confounds)
    model = estimators(values)["svm"]
    if variant.setting == "selection":
        model = make_pipeline(SelectPercentile(percentile=100 * float(variant.value)), model)
    model.fit(values[train], labels[train]).predict(values[~train])
