"""The SVM and logistic regression where the maps' rank, spectrum and scale are awkward."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from benchmarks.baselines import multilabel as baseline
from benchmarks.inputs import Problem
from benchmarks.measure import BOTH_SLICED, Row
from benchmarks.multilabel import seconds_per_permutation

SAMPLES, LABELS = 480, 22
BASELINE_LABELS = slice(3, None, 7)  # a common label, a middling one and a rare one
# The number of features; the power at which their standard deviations fall; and the largest one,
# under `scaling: none`, or None for `scaling: unit`.
CASES = [
    *((width, 0.5, scale) for width in (10, 50, 150) for scale in (None, 1e-3, 1, 1e3)),
    (250, 0.5, 1),
    (250, 0.5, 1e3),
    (1000, 0, 1),
    (1000, 1.5, 1),
]


def spectra() -> Iterator[Row]:
    for width, power, scale in CASES:
        scaling: Literal["none", "unit"] = "none" if scale else "unit"
        data = _problem(width, power, scale)
        spectrum = f"SD ∝ rank^−{power}" if power else "flat"
        size = f"scale {scale:,g}" if scale else "`scaling: unit`"
        name = f"simulated, {SAMPLES} × {width:,}, {spectrum}, {size}"
        for model, theirs in _baseline(data).items():
            ours = seconds_per_permutation(model, data, scaling, 2)
            yield Row(f"{model}, one permutation", name, ours, "scikit-learn", theirs, BOTH_SLICED)


def _baseline(data: Problem) -> dict[str, float]:
    """libsvm takes minutes on large raw values, so it is cut short, which only flatters it."""
    truth = data.truth[:, BASELINE_LABELS]
    seconds = baseline.seconds_per_permutation(data.gram, truth, libsvm_iterations=50_000)
    return {model: seconds[model] * LABELS / truth.shape[1] for model in ("svm", "logistic")}


def _problem(width: int, power: float, scale: float | None) -> Problem:
    rng = np.random.default_rng(0)
    maps = rng.standard_normal((SAMPLES, width)) / np.arange(1, width + 1) ** power
    maps *= scale or 1 / np.linalg.norm(maps, axis=1, keepdims=True)
    return Problem(maps @ maps.T, rng.random((SAMPLES, LABELS)) < np.geomspace(0.42, 0.03, LABELS))
