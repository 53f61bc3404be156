"""Each multilabel model's cost per permutation, and how it grows."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from benchmarks.baselines.multilabel import COSTS, MODELS, embedded
from benchmarks.inputs import MapSet, Problem, openfmri, simulated
from benchmarks.measure import SLICED, Row, cpu, warm_cpu
from voxdecode.across.folds import FOLDS
from voxdecode.across.multilabel.nested import Training, fit_outer_fold
from voxdecode.costs.steps import LARGEST_BATCH
from voxdecode.runtime.batches import BATCH_SIZE


def _outer_fold(
    model: str, data: Problem, scaling: Literal["none", "unit"], labellings: int
) -> Callable[[int], object]:
    """Return a function that fits the first so many labellings, set-up included."""
    rng, n = np.random.default_rng(0), len(data.gram)
    truths = np.array([rng.permutation(data.truth) for _ in range(labellings)])
    order = rng.permutation(n)
    inner = np.where(order < n // FOLDS, -1, order % FOLDS)
    return lambda count: fit_outer_fold(
        model, data.gram, truths[:count], inner, Training(scaling), [rng] * count
    )


@cache
def seconds_per_permutation(
    model: str, data: Problem, scaling: Literal["none", "unit"], repeats: int = 10
) -> float:
    """Time one outer fold, and scale it to all five, with its set-up shared by a batch."""
    fit = _outer_fold(model, data, scaling, 1 + repeats)
    fit(1)  # compiles whichever kernels these data need
    first = cpu(fit, 1)
    each = (cpu(fit, 1 + repeats) - first) / repeats
    return FOLDS * (each + (first - each) / BATCH_SIZE)


def models() -> Iterator[Row]:
    for data in simulated(n=120, voxels=5000), simulated(), openfmri():
        baselines = data.baseline | {"hybrid": data.baseline["logistic"] + data.baseline["ridge"]}
        for model, theirs in baselines.items():
            ours = seconds_per_permutation(model, data, "none")
            yield Row(f"{model}, one permutation", data.name, ours, "scikit-learn", theirs)
        ours = FOLDS * warm_cpu(_outer_fold("ridge", data, "none", LARGEST_BATCH), LARGEST_BATCH)
        yield Row(
            f"ridge, {LARGEST_BATCH} permutations", data.name, ours, "himalaya", _himalaya(data)
        )
        ours, baseline = seconds_per_permutation("joint", data, "unit"), "LDA over label sets"
        note = f"{SLICED}; it does only the first of joint's steps"
        yield Row("joint, one permutation", data.name, ours, baseline, _label_sets(data), note)


def _label_sets(data: MapSet) -> float:
    """scikit-learn's nearest model: one inner fold at three shrinkages, on free rotated maps."""
    rng, n = np.random.default_rng(0), len(data.gram)
    sets = np.unique(rng.permutation(data.truth), axis=0, return_inverse=True)[1]
    train, held = np.split(rng.permutation(n), [n * (FOLDS - 1) ** 2 // FOLDS**2])
    rows = embedded(data.gram)[:, : len(train)]
    known, new = rows[train], rows[held[: len(train) // (FOLDS - 1)]]

    def fold() -> None:
        for shrinkage in 0.1, 0.5, 0.9:
            LinearDiscriminantAnalysis("lsqr", shrinkage).fit(known, sets[train]).predict_proba(new)

    return FOLDS * (FOLDS + 1 / 3) * warm_cpu(fold)


def _himalaya(data: MapSet) -> float:
    """Give it a job's labellings as columns of one fit, so that it shares its factors too."""
    from himalaya.kernel_ridge import KernelRidgeCV

    rng, n = np.random.default_rng(0), len(data.gram) * (FOLDS - 1) // FOLDS
    signs = np.hstack([rng.permutation(data.truth)[:n] for _ in range(LARGEST_BATCH)]) * 2.0 - 1
    ridge = KernelRidgeCV(0.5 / COSTS, "precomputed", fit_intercept=True, cv=FOLDS)
    return FOLDS * warm_cpu(ridge.fit, data.gram[:n, :n], signs)


def growth() -> Iterator[Row]:
    """The default scaling, over sizes, label counts and a matrix of few features."""
    sizes = [(240, 22), (480, 22), (960, 22), (1920, 22), (480, 6), (480, 50)]
    sets = [simulated(n=n, labels=labels, contrasts=52, voxels=5000) for n, labels in sizes]
    for data in *sets, simulated(n=480, voxels=50), openfmri():
        seconds = {m: seconds_per_permutation(m, data, "unit") for m in MODELS}
        parts = ", ".join(f"{model} {value:.2g}" for model, value in seconds.items())
        yield Row("one permutation, `scaling: unit`", data.name, sum(seconds.values()), note=parts)
