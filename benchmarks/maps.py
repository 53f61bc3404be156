"""Work on voxels: masking, and the routes that users take without a Gram matrix."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
import pandas as pd
from nilearn.decoding import Decoder
from nilearn.maskers import NiftiMasker
from sklearn.model_selection import GridSearchCV, ShuffleSplit, permutation_test_score
from sklearn.svm import LinearSVC

from benchmarks.baselines.multilabel import COSTS
from benchmarks.inputs import MapSet, openfmri, simulated
from benchmarks.measure import SLICED, Row, cpu, new_folder, python, snakemake
from benchmarks.multilabel import seconds_per_permutation
from voxdecode.across.folds import FOLDS

NILEARN_GRAM = """
from glob import glob
from nilearn.maskers import NiftiMasker
maps = NiftiMasker("mask.nii.gz").fit_transform(sorted(glob("map*.nii.gz"))).astype(float)
maps @ maps.T
"""
ONE_SPLIT = ShuffleSplit(1, test_size=1 / FOLDS, random_state=0)


@cache
def as_images(data: MapSet) -> Path:
    """Write each row as a map: a ball of 2 mm voxels in a box just large enough for it."""
    folder, n_voxels = new_folder(), data.features.shape[1]
    side = int(np.cbrt(2.4 * n_voxels))
    distances = np.linalg.norm(np.indices([side] * 3) - side / 2, axis=0)
    inside = distances.ravel().argsort().argsort().reshape(distances.shape) < n_voxels
    samples = pd.read_csv(data.folder / "samples.tsv", sep="\t")
    samples["path"] = [f"map{number:04}.nii.gz" for number in samples.index]
    samples.to_csv(folder / "samples.tsv", sep="\t", index=False)
    volume = np.zeros(inside.shape, np.float32)
    for name, values in ("mask.nii.gz", 1), *zip(samples["path"], data.features, strict=True):
        volume[inside] = values
        nib.Nifti1Image(volume, np.diag([2.0, 2, 2, 1])).to_filename(folder / name)
    return folder


def on_images(data: MapSet) -> dict[str, Any]:
    """The set's analysis, with maps in place of its matrix."""
    folder = as_images(data)
    analysis = data.analysis(samples=str(folder / "samples.tsv"), mask=str(folder / "mask.nii.gz"))
    del analysis["features"]
    return analysis


def masking() -> Iterator[Row]:
    for data in simulated(n=120, voxels=5000), simulated():
        ours = snakemake(on_images(data), "work/gram.npy")
        theirs = python("-c", NILEARN_GRAM, folder=as_images(data))
        note = ours.memory_against(theirs)
        work = "masking and the Gram matrix, through Snakemake"
        yield Row(work, data.name, ours.cpu, "`NiftiMasker`", theirs.cpu, note)


def what_users_do_today() -> Iterator[Row]:
    routes = [
        ("`permutation_test_score(GridSearchCV)`", _grid_search, openfmri()),
        ("`permutation_test_score(GridSearchCV)`", _grid_search, simulated()),
        ("nilearn's `Decoder`", _decoder, simulated(n=120, voxels=5000)),
        ("nilearn's `Decoder`", _decoder, simulated()),
    ]
    for name, seconds_per_fit, data in routes:
        fits = data.truth.shape[1] * FOLDS * FOLDS * len(COSTS)
        ours, theirs = seconds_per_permutation("svm", data, "none"), fits * seconds_per_fit(data)
        yield Row("svm, one permutation", data.name, ours, name, theirs, SLICED)


def _one_label(data: MapSet) -> np.ndarray:
    return np.random.default_rng(0).permutation(data.truth[:, data.truth.sum(axis=0).argmax()])


def _grid_search(data: MapSet) -> float:
    """One label, split and C. The observed labels and one permutation each fit and refit."""
    svm = LinearSVC(loss="hinge", fit_intercept=False)
    search = GridSearchCV(svm, {"C": COSTS[5:6]}, cv=ONE_SPLIT)
    features, label = np.array(data.features), _one_label(data)
    return cpu(permutation_test_score, search, features, label, cv=ONE_SPLIT, n_permutations=1) / 4


def _decoder(data: MapSet) -> float:
    """One label and split, on its default 20% of voxels. Only the extra values of C count."""
    folder, n, grid = as_images(data), len(data.gram) * 4 // FOLDS, COSTS[::2]
    images = nib.concat_images(sorted(folder.glob("map*.nii.gz"))[:n])
    masker = NiftiMasker(folder / "mask.nii.gz").fit()

    def seconds(costs: np.ndarray) -> float:
        decoder = Decoder("svc", masker, ONE_SPLIT, {"C": list(costs)})
        return cpu(decoder.fit, images, _one_label(data)[:n])

    overhead = min(seconds(grid[:1]) for _ in range(2))
    return (seconds(grid) - overhead) / (len(grid) - 1)
