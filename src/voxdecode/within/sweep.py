"""The score as a function of the number of voxels."""

from collections.abc import Callable

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.seeds import generator
from voxdecode.within.categories import CategorySet
from voxdecode.within.decode import balanced_accuracy, check_finite
from voxdecode.within.measures import ACCURACY
from voxdecode.within.scoring import Scoring


def subset_size(fraction: float, n_voxels: int) -> int:
    return max(1, round(fraction * n_voxels))


def drawn_voxels(n_voxels: int, size: int, draw: int, seed: int, *region: str) -> Ints:
    """One draw's voxels, which serve all folds and category sets."""
    rng = generator(seed, "draw", *region, size, draw)
    return np.sort(rng.choice(n_voxels, size, replace=False))


class Draws:
    """Scores subsets of one subject's (sample, voxel) values in one region."""

    def __init__(self, values: Floats, sets: list[CategorySet], scoring: Scoring, roi: str):
        check_finite(values)
        self.values, self.sets, self.scoring = values, sets, scoring
        self.n_voxels, self.stream = values.shape[1], (scoring.seed, sets[0].subject, roi)
        is_svm = scoring.measure is ACCURACY and scoring.method.classifier == "svm"
        self.svm = _shared_kernel_svm(values, sets) if is_svm else None

    def scores(self, size: int, draws: range) -> Floats:
        """Return (draw, set) scores. All voxels can be drawn once only, as draw 0."""
        drawn = [draw for draw in draws if size < self.n_voxels or draw == 0]
        subsets = [drawn_voxels(self.n_voxels, size, draw, *self.stream) for draw in drawn]
        if self.svm:
            return np.reshape(list(map(self.svm, subsets)), (len(drawn), len(self.sets)))
        members = Neighbourhoods.of(subsets)
        return np.stack([self.scoring.observed(self.values, own, members) for own in self.sets], 1)


def sweep(region: Draws, fractions: list[float], draws: range) -> dict[int, Floats]:
    """Return the (draw, set) scores at each distinct size."""
    sizes = sorted({subset_size(fraction, region.n_voxels) for fraction in fractions})
    return {size: region.scores(size, draws) for size in sizes}


def _shared_kernel_svm(values: Floats, sets: list[CategorySet]) -> Callable[[Ints], Floats]:
    """The sets share each subset's kernel, and the subsets share each set's layout."""
    # Jobs that only read `subset_size` start without numba.
    from voxdecode.solvers.multiclass.centred_gram import Voxels
    from voxdecode.solvers.multiclass.pairwise_svm import PairwiseSVM

    voxels, labels = Voxels(values), np.stack([own.labels for own in sets])
    svms = [PairwiseSVM(own.labels, own.folds.train, own.folds.test) for own in sets]

    def accuracies(subset: Ints) -> Floats:
        kernel = voxels.subset(subset)
        return balanced_accuracy(labels, np.stack([svm.predict(kernel) for svm in svms]))

    return accuracies
