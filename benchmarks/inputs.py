"""The data and the scikit-learn references, which live beside the checkout in ``../shared``."""

import shutil
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from runpy import run_path
from types import SimpleNamespace
from typing import Any

import nibabel as nib
import numpy as np
import yaml

from benchmarks.measure import ROOT, new_folder

SHARED = ROOT.parent / "shared"
HAXBY = SHARED / "data" / "haxby-slice"
MULTILABEL = SimpleNamespace(**run_path(str(SHARED / "reference" / "multilabel.py")))
ROI = SimpleNamespace(**run_path(str(SHARED / "reference" / "roi.py")))


@dataclass(eq=False)
class Problem:
    """All that a multilabel solver sees."""

    gram: np.ndarray
    truth: np.ndarray


class MapSet(Problem):
    """A folder with features.npy, samples.tsv and labels.tsv."""

    def __init__(self, origin: str, folder: Path):
        _, gram, labels = MULTILABEL.load(folder)
        super().__init__(gram, labels.to_numpy())
        self.folder, self.features = folder, np.load(folder / "features.npy", mmap_mode="r")
        n, width = self.features.shape
        self.name = f"{origin}, {n:,} × {width:,}, {self.truth.shape[1]} labels"

    @cached_property
    def baseline(self) -> dict[str, float]:
        """Each model's CPU seconds per permutation in scikit-learn: the best of two timings."""
        timings = [MULTILABEL.seconds_per_permutation(self.gram, self.truth) for _ in range(2)]
        return {model: min(timing[model] for timing in timings) for model in MULTILABEL.MODELS}

    def analysis(self, **keys: Any) -> dict[str, Any]:
        files = {"samples": "samples.tsv", "labels": "labels.tsv", "features": "features.npy"}
        paths = {key: str(self.folder / name) for key, name in files.items()}
        return {"kind": "multilabel", "preset": "koyejo2013", **paths, **keys}


@cache
def openfmri() -> MapSet:
    return MapSet("OpenfMRI", SHARED / "data" / "openfmri")


@cache
def simulated(**sizes: int) -> MapSet:
    """The reference's simulation; by default, of the paper's size."""
    folder = new_folder()
    MULTILABEL.make(folder, **sizes)
    return MapSet("simulated", folder)


def haxby_analysis(**keys: Any) -> dict[str, Any]:
    """The shared Haxby config, on its left region alone and without a null."""
    [given] = yaml.safe_load((SHARED / "configs" / "haxby-slice.yaml").read_text())["analyses"]
    rois = [{"name": "left", "mask": str(haxby_mask("left"))}]
    return given | {"bids": str(HAXBY), "rois": rois, "permutations": 0} | keys


def haxby_mask(name: str) -> Path:
    return HAXBY / "derivatives" / "masks" / f"{name}.nii.gz"


@cache
def simulated_bids(shape: tuple[int, int, int]) -> Path:
    """The Haxby subject's design with noise for images, inside the ellipsoid of ``mask.nii.gz``."""
    bids, rng, affine = new_folder() / "bids", np.random.default_rng(0), np.diag([3.0, 3, 3, 1])
    shutil.copytree(HAXBY / "sub-1", bids / "sub-1", copy_function=shutil.copyfile)
    for sidecar in HAXBY.glob("*.json"):
        shutil.copyfile(sidecar, bids / sidecar.name)
    axes = np.meshgrid(*(np.linspace(-1.25, 1.25, n) for n in shape), indexing="ij")
    inside = np.linalg.norm(axes, axis=0) < 1
    nib.Nifti1Image(inside.astype(np.uint8), affine).to_filename(bids / "mask.nii.gz")
    for path in sorted(bids.glob("sub-1/func/*_bold.nii.gz")):
        n_volumes = nib.Nifti1Image.from_filename(path).shape[3]
        series = np.zeros((*shape, n_volumes), np.int16, order="F")
        series[inside] = rng.integers(950, 1050, (inside.sum(), n_volumes), np.int16)
        image = nib.Nifti1Image(series, affine)
        image.header.set_zooms((3, 3, 3, ROI.TR))
        image.to_filename(path)
    return bids


def simulated_analysis(shape: tuple[int, int, int], **keys: Any) -> dict[str, Any]:
    """The Haxby analysis, on the whole ellipsoid of a simulated subject."""
    bids = simulated_bids(shape)
    rois = [{"name": "all", "mask": str(bids / "mask.nii.gz")}]
    return haxby_analysis(bids=str(bids), rois=rois, simulated=True, **keys)
