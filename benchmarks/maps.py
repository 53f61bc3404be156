"""Masking maps, and their Gram matrix."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
import pandas as pd

from benchmarks.inputs import MapSet, simulated
from benchmarks.measure import Row, new_folder, python, snakemake

NILEARN_GRAM = """
from glob import glob
from nilearn.maskers import NiftiMasker
maps = NiftiMasker("mask.nii.gz").fit_transform(sorted(glob("map*.nii.gz"))).astype(float)
maps @ maps.T
"""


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
