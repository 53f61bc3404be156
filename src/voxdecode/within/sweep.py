"""The score as a function of the number of voxels."""

from collections.abc import Callable, Sequence

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.seeds import generator
from voxdecode.within.categories import CategorySet
from voxdecode.within.decode import balanced_accuracy, check_finite
from voxdecode.within.measures import ACCURACY
from voxdecode.within.scoring import Scoring

AT_ONCE = 2000  # draws of different regions that are scored in one call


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
        self.svm = _shared_kernel_svm(values, sets) if _is_svm(scoring) else None

    def scores(self, size: int, draws: range) -> Floats:
        """Return (draw, set) scores."""
        subsets = _subsets(self.n_voxels, size, draws, *self.stream)
        if self.svm:
            return np.reshape(list(map(self.svm, subsets)), (len(subsets), len(self.sets)))
        return _scores(self.values, self.sets, self.scoring, subsets)


def sweep(region: Draws, fractions: list[float], draws: range) -> dict[int, Floats]:
    """Return the (draw, set) scores at each distinct size."""
    sizes = sorted({subset_size(fraction, region.n_voxels) for fraction in fractions})
    return {size: region.scores(size, draws) for size in sizes}


def mean_scores(
    values: Floats,
    sets: list[CategorySet],
    scoring: Scoring,
    wanted: Sequence[tuple[str, Ints, int]],
    draws: int,
) -> list[Floats]:
    """Return each set's mean over draws, for each region's name, columns and size of draw."""
    if _is_svm(scoring):
        return [
            Draws(values[:, columns], sets, scoring, roi).scores(size, range(draws)).mean(axis=0)
            for roi, columns, size in wanted
        ]
    means, step = [], 1 + AT_ONCE // draws
    for start in range(0, len(wanted), step):
        groups = [
            [
                columns[own]
                for own in _subsets(
                    len(columns), size, range(draws), scoring.seed, sets[0].subject, roi
                )
            ]
            for roi, columns, size in wanted[start : start + step]
        ]
        scores = _scores(values, sets, scoring, [subset for own in groups for subset in own])
        means += [own.mean(axis=0) for own in np.split(scores, np.cumsum([*map(len, groups)])[:-1])]
    return means


def _subsets(n_voxels: int, size: int, draws: range, seed: int, *region: str) -> list[Ints]:
    """All voxels can be drawn once only, as draw 0."""
    drawn = [draw for draw in draws if size < n_voxels or draw == 0]
    return [drawn_voxels(n_voxels, size, draw, seed, *region) for draw in drawn]


def _scores(
    values: Floats, sets: list[CategorySet], scoring: Scoring, subsets: list[Ints]
) -> Floats:
    members = Neighbourhoods.of(subsets)
    return np.stack([scoring.observed(values, own, members) for own in sets], axis=1)


def _is_svm(scoring: Scoring) -> bool:
    return scoring.measure is ACCURACY and scoring.method.classifier == "svm"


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
