"""Decoding of block runs: patterns, regions and the searchlight."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import nibabel as nib
import numpy as np
from nilearn.decoding import SearchLight
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score
from sklearn.neighbors import NearestCentroid
from sklearn.svm import SVC

from benchmarks.baselines.regions import accuracy as libsvm_accuracy
from benchmarks.baselines.regions import seconds_per_draw
from benchmarks.inputs import HAXBY_NAME, haxby_analysis
from benchmarks.measure import BOTH_SLICED, SLICED, Row, Usage, cpu, snakemake, warm_cpu
from voxdecode.config.settings import Category
from voxdecode.data.dataset import Dataset
from voxdecode.data.volume import Volume
from voxdecode.runtime.batches import BATCH_SIZE
from voxdecode.within.accuracy import accuracy
from voxdecode.within.categories import CategorySet, category_sets
from voxdecode.within.decode import Method, predict
from voxdecode.within.relabel import relabellings
from voxdecode.within.scoring import Scoring, null_accuracies
from voxdecode.within.sweep import Draws, sweep

REPEATS = 20


@cache
def haxby_run() -> Usage:
    return snakemake(haxby_analysis(draws=1), "accuracy.tsv")


@cache
def subjects() -> dict[str, Dataset]:
    """The Haxby slice, and a larger region with its design: its voxels repeated, with noise."""
    [path] = (haxby_run().folder / "results/bench/work/patterns").glob("*.npz")
    real, shape = Dataset.load(path), np.array([14, 12, 12])
    space = Volume.of(np.ones(shape, bool), np.diag([3.0, 3, 3, 1]))
    values = real.values[:, np.arange(len(space)) % real.values.shape[1]]
    values += np.random.default_rng(0).standard_normal(values.shape, np.float32)
    both = {HAXBY_NAME: real, "simulated": replace(real, values=values, space=space)}
    return {"{}, {:,} × {:,}".format(name, *one.values.shape): one for name, one in both.items()}


def haxby_sets(subject: Dataset) -> list[CategorySet]:
    return category_sets(subject, list(map(Category.of, haxby_analysis()["categories"])), "1")


def decoding() -> Iterator[Row]:
    for name, subject in subjects().items():
        values, sets, runs = subject.values, haxby_sets(subject), subject.samples.runs
        fractions = [tenth / 10 for tenth in range(1, 10)]
        ours = warm_cpu(_sweep, values, sets, fractions) / REPEATS
        theirs = seconds_per_draw(values.astype(float), subject.samples.conditions, runs)
        yield Row("sweep, one draw", name, ours, "libsvm", theirs)

        ours = warm_cpu(null_accuracies, values, sets, 0, range(REPEATS)) / REPEATS
        shuffled = [(relabellings(one, 0, range(1))[0, 0], range(len(one.classes))) for one in sets]
        theirs = sum(
            cpu(libsvm_accuracy, values.astype(float), y, runs, kept) for y, kept in shuffled
        )
        yield Row("block permutation, all category sets", name, ours, "libsvm", theirs)
        yield from _classifiers(name, sets[0])


def _sweep(values: np.ndarray, sets: list[CategorySet], fractions: list[float]) -> None:
    sweep(Draws(values, sets, Scoring(), "region"), fractions, range(REPEATS))


def _classifiers(name: str, own: CategorySet) -> Iterator[Row]:
    values, labels, runs = own.dataset.values, own.labels, own.samples.runs
    first_fold = [next(LeaveOneGroupOut().split(values, groups=runs))]
    for classifier, estimator in estimators(values).items():
        if classifier != "svm":
            ours = warm_cpu(predict, values, labels[None], own.folds, Method(classifier))
            fold = cpu(cross_val_score, estimator, values, labels, cv=first_fold)
            theirs, baseline = fold * len(np.unique(runs)), f"`{type(estimator).__name__}`"
            yield Row(f"{classifier}, 8-way", name, ours, baseline, theirs, SLICED)


def estimators(values: np.ndarray) -> dict[str, BaseEstimator]:
    """The nearest scikit-learn classifier to each of ours, at the same scale of penalty."""
    size = np.linalg.norm(values, axis=1).mean() ** 2
    return {
        "svm": SVC(kernel="linear", C=1 / size),
        "logistic": LogisticRegression(C=1 / size),
        "ridge": RidgeClassifier(alpha=size),
        "lda": LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"),
        "correlation": NearestCentroid(),
    }


def searchlight() -> Iterator[Row]:
    radius, baseline = 6, "nilearn's `SearchLight`"
    for name, subject in subjects().items():
        own, n_voxels = haxby_sets(subject)[0], len(subject.space)
        block = relabellings(own, 0, range(BATCH_SIZE))[0]
        for work, classifier, labellings, spheres in (
            ("searchlight map, svm", "svm", own.labels[None], 32),
            ("searchlight map, ridge", "ridge", own.labels[None], 32),
            ("one permuted searchlight map, ridge", "ridge", block, 32),
            ("searchlight map, logistic", "logistic", own.labels[None], 8),
            ("searchlight map, lda", "lda", own.labels[None], 8),
            ("searchlight map, correlation", "correlation", own.labels[None], 8),
        ):
            centres, scale = np.linspace(0, n_voxels - 1, spheres, dtype=int), n_voxels / spheres
            members = subject.space.within(centres, radius)
            ours = warm_cpu(
                accuracy, subject.values, members, labellings, own.folds, Method(classifier)
            )
            theirs = _nilearn_searchlight(subject, labellings[0], centres, radius, classifier)
            ours *= scale / len(labellings)
            yield Row(work, name, ours, baseline, theirs * scale, BOTH_SLICED)


def _nilearn_searchlight(
    subject: Dataset, labels: np.ndarray, centres: np.ndarray, radius: float, classifier: str
) -> float:
    def image(voxels: np.ndarray, values: np.ndarray) -> nib.Nifti1Image:
        volume = np.zeros((*subject.space.grid.shape, *values.shape[1:]), np.float32)
        volume[*voxels.T] = values
        return nib.Nifti1Image(volume, subject.space.grid.affine)

    mask, searched = (
        image(v, np.ones(len(v))) for v in (subject.space.voxels, subject.space.voxels[centres])
    )
    sphere = subject.values[
        :, : int(4.19 * radius**3 / abs(np.linalg.det(subject.space.grid.affine)))
    ]
    search = SearchLight(
        mask, searched, radius, estimators(sphere)[classifier], cv=LeaveOneGroupOut()
    )
    return cpu(
        search.fit, image(subject.space.voxels, subject.values.T), labels, subject.samples.runs
    )
