"""The benchmarks' data: simulated, and the papers' own where they lie in ``../shared/data``."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.baselines.multilabel import MODELS, gram_of, read_study, seconds_per_permutation
from benchmarks.baselines.regions import CATEGORY_SETS
from benchmarks.baselines.simulate import write_slice, write_study, write_subject
from benchmarks.measure import ROOT, new_folder

REAL = ROOT.parent / "shared" / "data"
HAXBY_NAME = "Haxby slice" if REAL.is_dir() else "simulated slice"


@dataclass(eq=False)
class Problem:
    """All that a multilabel solver sees."""

    gram: np.ndarray
    truth: np.ndarray


class MapSet(Problem):
    """A folder with features.npy, samples.tsv and labels.tsv."""

    def __init__(self, origin: str, folder: Path):
        features, truth, _ = read_study(folder)
        super().__init__(gram_of(features), truth.to_numpy())
        self.folder, self.features = folder, np.load(folder / "features.npy", mmap_mode="r")
        n, width = self.features.shape
        self.name = f"{origin}, {n:,} × {width:,}, {self.truth.shape[1]} labels"

    @cached_property
    def baseline(self) -> dict[str, float]:
        """Each model's CPU seconds per permutation in scikit-learn: the best of two timings."""
        timings = [seconds_per_permutation(self.gram, self.truth) for _ in range(2)]
        return {model: min(timing[model] for timing in timings) for model in MODELS}

    def analysis(self, **keys: Any) -> dict[str, Any]:
        files = {"samples": "samples.tsv", "labels": "labels.tsv", "features": "features.npy"}
        paths = {key: str(self.folder / name) for key, name in files.items()}
        return {"kind": "multilabel", "preset": "koyejo2013", **paths, **keys}


@cache
def openfmri() -> MapSet:
    """The paper's maps as 453 components, or else a simulation of that shape."""
    return MapSet("OpenfMRI", REAL / "openfmri") if REAL.is_dir() else simulated(n=443, voxels=453)


@cache
def simulated(**sizes: int) -> MapSet:
    """By default, of the paper's size."""
    return MapSet("simulated", write_study(new_folder(), **sizes))


@cache
def haxby_bids() -> Path:
    """One slice of Haxby's first subject, or else a simulation of it."""
    return REAL / "haxby-slice" if REAL.is_dir() else write_slice(new_folder() / "bids")


def mask_of(bids: Path, name: str) -> Path:
    return bids / "derivatives" / "masks" / f"{name}.nii.gz"


def haxby_analysis(**keys: Any) -> dict[str, Any]:
    """Zhang et al.'s analysis of the slice's left half, without a null."""
    return {
        "kind": "roi",
        "preset": "zhang2017",
        "bids": str(haxby_bids()),
        "task": "objectviewing",
        "preprocess": False,
        "rois": [{"name": "left", "mask": str(mask_of(haxby_bids(), "left"))}],
        "categories": [{"name": n, "conditions": of} for n, of in CATEGORY_SETS.items()],
        "draws": 100,
        "permutations": 0,
        "simulated": not REAL.is_dir(),
    } | keys


@cache
def simulated_bids(shape: tuple[int, int, int]) -> Path:
    """A subject with Haxby's design, within the ellipsoid of the mask `all`."""
    axes = np.meshgrid(*(np.linspace(-1.25, 1.25, n) for n in shape), indexing="ij")
    return write_subject(new_folder() / "bids", {"all": np.linalg.norm(axes, axis=0) < 1})


def simulated_analysis(shape: tuple[int, int, int], **keys: Any) -> dict[str, Any]:
    """The Haxby analysis, on the whole ellipsoid of a simulated subject."""
    bids = simulated_bids(shape)
    rois = [{"name": "all", "mask": str(mask_of(bids, "all"))}]
    return haxby_analysis(bids=str(bids), rois=rois, simulated=True, **keys)
