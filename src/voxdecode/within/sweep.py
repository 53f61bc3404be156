"""Accuracy as a function of the number of voxels."""

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.seeds import generator
from voxdecode.within.categories import CategorySet
from voxdecode.within.decode import balanced_accuracy, check_finite


def subset_size(fraction: float, n_voxels: int) -> int:
    return max(1, round(fraction * n_voxels))


def drawn_voxels(n_voxels: int, size: int, draw: int, seed: int, *region: str) -> Ints:
    """One draw's voxels, which serve all folds and category sets."""
    rng = generator(seed, "draw", *region, size, draw)
    return np.sort(rng.choice(n_voxels, size, replace=False))


class Draws:
    """Decodes subsets of one subject's (sample, voxel) values in one region."""

    def __init__(self, values: Floats, sets: list[CategorySet], seed: int, roi: str):
        # Jobs that only read `subset_size` start without numba.
        from voxdecode.solvers.multiclass.centred_gram import Voxels
        from voxdecode.solvers.multiclass.pairwise_svm import PairwiseSVM

        check_finite(values)
        self.voxels, self.n_voxels = Voxels(values), values.shape[1]
        self.stream = seed, sets[0].subject, roi
        self.labels = np.stack([found.labels for found in sets])
        self.svms = [PairwiseSVM(one.labels, one.folds.train, one.folds.test) for one in sets]

    def accuracies(self, size: int, draws: range) -> Floats:
        """Return (draw, set) accuracies. All voxels can be drawn once only, as draw 0."""
        scores = [self._score(size, draw) for draw in draws if size < self.n_voxels or draw == 0]
        return np.reshape(scores, (len(scores), len(self.svms)))

    def _score(self, size: int, draw: int) -> Floats:
        kernel = self.voxels.subset(drawn_voxels(self.n_voxels, size, draw, *self.stream))
        return balanced_accuracy(self.labels, np.stack([svm.predict(kernel) for svm in self.svms]))


def sweep(
    values: Floats,
    sets: list[CategorySet],
    fractions: list[float],
    draws: range,
    seed: int,
    roi: str,
) -> dict[int, Floats]:
    """Return the (draw, set) accuracies at each distinct size."""
    sizes = sorted({subset_size(fraction, values.shape[1]) for fraction in fractions})
    region = Draws(values, sets, seed, roi)
    return {size: region.accuracies(size, draws) for size in sizes}


def at_equal_size(
    regions: dict[str, Floats], sets: list[CategorySet], draws: int, seed: int
) -> tuple[int, Floats]:
    """Return the smallest region's size, and the (region, set) mean accuracies at that size."""
    size = min(values.shape[1] for values in regions.values())
    means = [
        Draws(values, sets, seed, roi).accuracies(size, range(draws)).mean(axis=0)
        for roi, values in regions.items()
    ]
    return size, np.stack(means)
