"""The distance between every pair of conditions, as models are fitted to it.

Each run's differences meet those that the other runs estimate, through the precision of those
other runs' residuals. The run itself has no part in either, so its noise cannot bias the product.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.data.space import Space
from voxdecode.within.distance.noise import Noise, Precision, Stencils
from voxdecode.within.distance.runs import centred, indicators

BATCH_VALUES = 500_000  # of the spheres that are multiplied at once; they stay in the cache


@dataclass(frozen=True)
class _Fold:
    """A least-squares fit of conditions and runs to the training samples, and a test run's share.

    The test runs' shares add up to the same fit to all of them.
    """

    train: Bools  # (sample,)
    design: Floats  # (training sample, class), centred within runs
    estimator: Floats  # (training sample, class)
    dof: int
    within_blocks: int
    test: Bools
    share: Floats  # (test sample, class)

    def split(self, values: Floats) -> tuple[Floats, Floats, Noise]:
        """From centred (column, sample) values to (column, class) patterns, tested ones first."""
        training = values.compress(self.train, axis=1)
        learned = training @ self.estimator.astype(values.dtype)
        total = np.vecdot(training, training) / (self.dof + self.design.shape[1] - 1)
        training -= learned @ self.design.T.astype(values.dtype)
        tested = values.compress(self.test, axis=1) @ self.share.astype(values.dtype)
        return tested, learned, Noise.of(training, self.dof, self.within_blocks, total)


class PairDistances:
    """Squared distances per column, in the order of `numpy.triu_indices(classes, 1)`.

    A pair is NaN if no chain of shared runs links its conditions on both sides of a fold.
    """

    def __init__(
        self, labels: Ints, runs: Ints, blocks: Ints, trained: Bools, tested: Bools
    ) -> None:
        """Each argument is (sample,). `labels` are class codes, or -1."""
        self.classes = int(labels.max()) + 1
        self.first, self.second = np.triu_indices(self.classes, 1)
        self.samples = np.flatnonzero(_repeated(labels, runs) & (trained | tested))
        labels, runs, blocks = labels[self.samples], runs[self.samples], blocks[self.samples]
        trained, tested = trained[self.samples], tested[self.samples]
        self.runs = 2 * runs + trained  # in cross-decoding, each side is centred on its own
        design = centred(indicators(labels, self.classes).T, self.runs).T

        _, rank, self.known = self._inverse(design[trained])
        fits = {}
        for run in np.unique(runs[tested]):
            inverse, own_rank, _ = self._inverse(design[trained & (runs != run)])
            if own_rank == rank > 0:  # or else this run is the only link between some conditions
                fits[run] = inverse
        pooled, _, known = self._inverse(design[tested & np.isin(runs, list(fits))])
        self.known &= known
        self.folds = []
        for run, inverse in fits.items():
            train, test = trained & (runs != run), tested & (runs == run)
            dof = train.sum() - len(np.unique(runs[train])) - rank
            within = train.sum() - len(np.unique(blocks[train]))
            own = design[train]
            fold = _Fold(train, own, own @ inverse, dof, within, test, design[test] @ pooled)
            self.folds.append(fold)

    def in_region(self, values: Floats, normalisation: str) -> Floats:
        """Return (pair,) distances from (sample, column) values."""
        x = centred(values[self.samples].T.astype(float), self.runs)
        products = np.zeros((self.classes, self.classes))
        for fold in self.folds:
            tested, learned, noise = fold.split(x)
            products += tested.T @ Precision(noise, normalisation)(learned)
        return self._distances(products / len(x))

    def in_spheres(
        self, values: Floats, spheres: Neighbourhoods, space: Space, normalisation: str
    ) -> Iterator[Floats]:
        """Yield (sphere, pair) distances, a few spheres at a time."""
        used, spheres = spheres.compact()
        x = centred(values[np.ix_(self.samples, used)].T, self.runs)
        stencils = Stencils(spheres, space.take(used), normalisation)
        # The last stencil stays 0, and pads the smaller spheres.
        shape = (len(stencils.codes) + 1, len(self.folds), 2 * self.classes)
        white = np.zeros(shape, np.float32)
        for index, fold in enumerate(self.folds):
            *patterns, noise = fold.split(x)
            white[:-1, index] = stencils.whitened(np.hstack(patterns), noise)
        members, sizes = stencils.spheres.padded(), spheres.sizes
        step = 1 + BATCH_VALUES // max(members.shape[1] * white[0].size, 1)
        for start in range(0, len(members), step):
            own = white.take(members[start : start + step], axis=0)
            own = own.reshape(len(own), members.shape[1] * len(self.folds), shape[2])
            products = own[..., : self.classes].mT @ own[..., self.classes :]
            yield self._distances(products) / sizes[start : start + step, None]

    def _distances(self, products: Floats) -> Floats:
        """From (..., class, class) products of the two sides' patterns."""
        i, j = self.first, self.second
        own = np.diagonal(products, axis1=-2, axis2=-1)
        distances = own[..., i] + own[..., j] - products[..., i, j] - products[..., j, i]
        return np.where(self.known, distances, np.nan)

    def _inverse(self, design: Floats) -> tuple[Floats, int, Bools]:
        """Return the pseudo-inverse of a design's products, its rank, and the pairs it compares."""
        sizes, directions = np.linalg.eigh(design.T @ design)
        basis, blind = directions[:, sizes > 1e-8], directions[:, sizes <= 1e-8]
        unseen = np.abs(blind[self.first] - blind[self.second]).max(axis=1, initial=0)
        return basis / sizes[sizes > 1e-8] @ basis.T, basis.shape[1], unseen < 1e-6


def _repeated(labels: Ints, runs: Ints) -> Bools:
    """Mark the samples of the classes that two runs or more have."""
    cells = np.unique(np.stack([labels, runs])[:, labels >= 0], axis=1)
    return np.isin(labels, np.flatnonzero(np.bincount(cells[0]) > 1))
