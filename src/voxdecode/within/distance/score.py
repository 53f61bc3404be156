"""The measure `distance`: the conditions' mean cross-validated distance, for many labellings.

It is normalised by the covariance of all the set's samples about their runs' means. That needs no
labels, so one whitening serves every relabelling, and the test is exact. It also holds the
conditions' own differences, so a large distance comes out smaller than in `pairs`.
"""

import numpy as np
from scipy.linalg.lapack import dpstrf

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.data.space import Space
from voxdecode.solvers.distance.products import summed_products
from voxdecode.solvers.distance.sources import excess
from voxdecode.within.decode import Folds, Method
from voxdecode.within.distance.noise import Noise, Precision, Stencils
from voxdecode.within.distance.runs import centred, indicators


def distance(
    values: Floats, neighbourhoods: Neighbourhoods, labellings: Ints, folds: Folds, method: Method
) -> Floats:
    """Return (neighbourhood, labelling) mean distances."""
    assert folds.runs is not None and folds.blocks is not None
    tested, trained = folds.test.max(axis=0), folds.train.max(axis=0)
    mean = MeanDistance(labellings, folds.runs, folds.blocks, trained, tested)
    if method.space is not None:
        return mean.in_spheres(values, neighbourhoods, method.space, method.normalisation)
    each = [mean.in_region(values[:, own], method.normalisation) for own in neighbourhoods]
    return np.array(each, float)


class MeanDistance:
    """Pairs of conditions weigh by their numbers of samples.

    The (labelling, sample) codes cover the same samples, and agree within blocks. The other
    arguments are (sample,).
    """

    def __init__(
        self, labellings: Ints, runs: Ints, blocks: Ints, trained: Bools, tested: Bools
    ) -> None:
        self.samples = np.flatnonzero((labellings[0] >= 0) & (trained | tested))
        runs, trained, tested = runs[self.samples], trained[self.samples], tested[self.samples]
        self.runs = 2 * runs + trained  # in cross-decoding, each side is centred on its own
        _, first, blocks, self.sizes = np.unique(blocks[self.samples], True, True, True)
        self.members = indicators(blocks, len(first))
        self.dof = len(runs) - len(np.unique(self.runs))
        self.within_blocks = len(runs) - len(first)
        self.trained, self.tested = trained[first], tested[first]

        runs = np.unique(runs[first], return_inverse=True)[1]
        labels = _in_order_of_appearance(labellings[:, self.samples[first]])
        classes, n_runs = labels.max() + 1, runs.max() + 1
        cells = labels * n_runs + runs
        order = np.argsort(cells, axis=1, kind="stable")
        opens = np.diff(np.take_along_axis(cells, order, axis=1), prepend=-1) > 0
        ends = _counts(labels, np.ones(len(first), int), classes).cumsum(axis=1).astype(int)
        sides = (
            _counts(cells, self.sizes * side, classes * n_runs).reshape(-1, classes, n_runs)
            for side in (self.trained, self.tested)
        )
        self.layout = order, opens, ends, _class_weights(*sides)

    def in_region(self, values: Floats, normalisation: str) -> Floats:
        """Return (labelling,) distances from (sample, column) values."""
        x = centred(values[self.samples].T.astype(float), self.runs)
        sums = x @ self.members
        precision = Precision(Noise.of(x, self.dof, self.within_blocks), normalisation)
        products = sums.T @ precision(sums)
        # A covariance explains its own samples too well. Undoing that, as generalised
        # cross-validation does, keeps regions of any size and smoothness on one scale.
        leverage = precision.leverage(self.members / np.sqrt(self.sizes))
        products /= (1 - leverage / max(self.dof - self.within_blocks, 1)) ** 2 * len(x)
        # No more features than blocks are needed to give the same products.
        factor, pivots, rank, _ = dpstrf(products)
        features = np.triu(factor[:rank])[:, np.argsort(pivots)]
        return self._scores(features, Neighbourhoods.whole(rank))[0]

    def in_spheres(
        self, values: Floats, spheres: Neighbourhoods, space: Space, normalisation: str
    ) -> Floats:
        """Return (sphere, labelling) distances."""
        x = centred(values[self.samples].T, self.runs)
        stencils = Stencils(spheres, space, normalisation)
        noise = Noise.of(x, self.dof, self.within_blocks)
        features = stencils.whitened(x @ self.members.astype(x.dtype), noise)
        groups = stencils.spheres
        scores = self._scores(features, groups)
        if normalisation == "multivariate":  # neighbours cannot explain what all columns share
            sources = excess(features, groups.starts, groups.columns, self.dof - self.within_blocks)
            stands_out = sources.any(axis=2)
            counts = stands_out.sum(axis=1)
            own = Neighbourhoods.of_sizes(counts, np.arange(counts.sum()))
            scores -= self._scores(sources[stands_out], own)
        scores /= spheres.sizes[:, None].astype(np.float32)
        return scores

    def _scores(self, features: Floats, groups: Neighbourhoods) -> Floats:
        """From (feature, block) sums of whitened samples."""
        scores = summed_products(features, groups.starts, groups.columns, *self.layout)
        if (self.trained & self.tested).any():
            return scores
        # With one side's signs turned, only the products across the sides change.
        turned = np.where(self.trained, features, -features)
        return (scores - summed_products(turned, groups.starts, groups.columns, *self.layout)) / 4


def _in_order_of_appearance(labels: Ints) -> Ints:
    """Labellings that differ by the classes' names alone must tie, to the last digit."""
    firsts = np.full((len(labels), labels.max() + 1), labels.shape[1])
    rows = np.arange(len(labels))
    for block in reversed(range(labels.shape[1])):
        firsts[rows, labels[:, block]] = block
    return np.take_along_axis(firsts.argsort(axis=1).argsort(axis=1), labels, axis=1)


def _counts(codes: Ints, weights: Ints, size: int) -> Ints:
    """Sum the blocks' weights by each labelling's codes."""
    cells = codes + size * np.arange(len(codes))[:, None]
    repeated = np.tile(weights, len(codes))
    return np.bincount(cells.ravel(), repeated, size * len(codes)).reshape(-1, size)


def _class_weights(training: Ints, test: Ints) -> Floats:
    """Return (labelling, class) weights, from each side's (labelling, class, run) counts.

    They are such that conditions which are all equally far apart score that distance.
    """
    weights = 1 / np.maximum((training + test).sum(axis=2, keepdims=True), 1)
    one, other = (
        side / np.maximum(side.sum(axis=1, keepdims=True), 1) for side in (training, test)
    )
    weighted = weights * training
    # (labelling, training run, test run): the product of patterns that are a unit apart, twice.
    expected = (weighted.mT @ test) * (1 + one.mT @ other)
    expected -= (weighted * one).mT @ test + weighted.mT @ (test * other)
    total = expected.sum(axis=(1, 2)) - np.trace(expected, axis1=1, axis2=2)
    return 4 * weights[..., 0] / np.where(total > 1e-9, total, np.inf)[:, None]
