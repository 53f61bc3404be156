"""The data and the scikit-learn references, which live beside the checkout in ``../shared``."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from runpy import run_path
from types import SimpleNamespace
from typing import Any

import numpy as np
import yaml

from benchmarks.measure import ROOT, new_folder

SHARED = ROOT.parent / "shared"
HAXBY = SHARED / "data" / "haxby-slice"
MULTILABEL = SimpleNamespace(**run_path(str(SHARED / "reference" / "multilabel.py")))
ROI = SimpleNamespace(**run_path(str(SHARED / "reference" / "roi.py")))


@dataclass(eq=False)
class MapSet:
    """A folder with features.npy, samples.tsv and labels.tsv."""

    origin: str
    folder: Path

    def __post_init__(self) -> None:
        _, self.gram, labels = MULTILABEL.load(self.folder)
        self.truth = labels.to_numpy()
        self.features = np.load(self.folder / "features.npy", mmap_mode="r")
        n, width = self.features.shape
        self.name = f"{self.origin}, {n:,} × {width:,}, {self.truth.shape[1]} labels"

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
