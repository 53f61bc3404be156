"""One-vs-one linear SVM with an intercept, as libsvm, for every fold of a cross-validation."""

from typing import NamedTuple

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers import smo
from voxdecode.solvers.centred_gram import Kernel, Voxels
from voxdecode.solvers.jit import LEAN, cached
from voxdecode.solvers.simd import LANES, aligned, full, if_above, load, maximum, spread, store

compiled = cached(**LEAN)


def pairwise_svm(values: Floats, labellings: Ints, train: Bools, test: Bools) -> Ints:
    """Predict (labelling, sample) classes from (sample, voxel) values, as `PairwiseSVM`."""
    kernel, predicted = Voxels(values).whole, np.empty(labellings.shape, int)
    for labels, row in zip(labellings, predicted, strict=True):
        row[:] = PairwiseSVM(labels, train, test).predict(kernel)
    return predicted


class Sorted(NamedTuple):
    """The samples that some fold trains on, class by class."""

    samples: Ints  # their places in the Gram matrix
    bounds: Ints  # (class + 1,): where each class starts
    stretches: Ints  # where each run of up to LANES neighbours starts
    trained: Bools  # (fold, sorted sample)
    gram: Floats  # (sorted sample, sorted sample)


class Fit(NamedTuple):
    """Every fold's pairs of classes. Dividing by C has changed the sign of no decision."""

    weights: Floats  # (fold * opposing class, sorted sample)
    intercepts: Floats  # (fold, first class * second class)


class PairwiseSVM:
    """One labelling's cross-validation, laid out once for any number of kernels.

    ``train`` and ``test`` are (fold, sample), and a label of -1 takes a sample out of both. Each
    fit has ``C = 1 / mean(|x|)^2`` over its training samples. Tied votes go to the first class.
    """

    def __init__(self, labels: Ints, train: Bools, test: Bools):
        train = train & (labels >= 0)
        self.shares = train / np.maximum(train.sum(axis=1, keepdims=True), 1)
        folds, self.tested = np.nonzero(test & (labels >= 0) & train.any(axis=1, keepdims=True))
        firsts, self.slots = _stretches(self.tested, folds)
        self.tiles = np.column_stack([folds, self.tested])[firsts].astype(np.uint32)

        samples = np.flatnonzero(train.any(axis=0))
        samples = samples[np.argsort(labels[samples], kind="stable")]
        self.classes, sizes = np.unique(labels[samples], return_counts=True)
        stretches, _ = _stretches(samples, labels[samples])
        self.sorted = Sorted(
            samples.astype(np.uint32),
            np.append(0, sizes.cumsum()),
            stretches.astype(np.uint32),
            np.ascontiguousarray(train[:, samples]),
            np.zeros((len(samples), len(samples) + LANES), np.float32),
        )
        self.pair = smo.pair_memory(np.sort(sizes)[-2:].sum(), len(train))
        self.fit = Fit(
            np.zeros((len(train) * len(sizes), len(samples)), np.float32),
            np.zeros((len(train), len(sizes) ** 2), np.float32),
        )

    def predict(self, kernel: Kernel) -> Ints:
        """Return each sample's predicted class, or -1 if it is not tested."""
        predicted, count = np.full(len(kernel.lengths), -1), len(self.classes)
        if not len(self.tested):
            return predicted
        lengths = self.shares @ kernel.lengths
        costs = (np.where(lengths > 0, lengths, 1) ** -2).astype(np.float32)
        _fit(kernel.gram, self.sorted, costs, self.pair, self.fit)
        sums = aligned(count * len(self.tiles) * count, LANES)
        winners = np.empty((len(self.tiles), LANES), np.float32)
        _vote(kernel.gram, self.sorted, self.tiles, self.fit, sums, winners)
        predicted[self.tested] = self.classes[winners.ravel()[self.slots].astype(int)]
        return predicted


def _stretches(samples: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """Cut a list of samples into runs of up to LANES neighbours from one group.

    Returns where in the list each run starts, and each sample's place if runs are LANES apart.
    """
    places, starts = np.arange(len(samples)), np.ones(len(samples), bool)
    starts[1:] = (samples[1:] != samples[:-1] + 1) | (groups[1:] != groups[:-1])
    lanes = (places - np.maximum.accumulate(places * starts)) % LANES
    return np.flatnonzero(lanes == 0), (np.cumsum(lanes == 0) - 1) * LANES + lanes


@compiled
def _fit(gram: Floats, data: Sorted, costs: Floats, pair: smo.Pair, fit: Fit) -> None:
    for i in range(len(data.samples)):
        for j in data.stretches:
            store(data.gram, i, j, load(gram, data.samples[i], data.samples[j]))
    classes = len(data.bounds) - 1
    for first in range(classes):
        for second in range(first + 1, classes):
            one = _side(data, first, second, 0)
            other = _side(data, second, first, one.size)
            _gather(data, (one, other), pair)
            smo.solve(pair, costs, one.size, one.size + other.size)
            for fold in range(len(costs)):
                intercept = smo.intercept(pair, fold) / costs[fold]
                fit.intercepts[fold, first * classes + second] = intercept
                for side in one, other:
                    kept = fit.weights[fold * classes + side.opponent, side.start :]
                    _copy(pair.weights[fold, side.place :], kept, side.size)


class Side(NamedTuple):
    """One class of a pair."""

    start: int  # among the sorted samples
    size: int
    opponent: int
    place: int  # where it starts in the pair


@smo.inlined
def _side(data: Sorted, own: int, opponent: int, place: int) -> Side:
    return Side(data.bounds[own], data.bounds[own + 1] - data.bounds[own], opponent, place)


@smo.inlined
def _gather(data: Sorted, sides: tuple[Side, Side], pair: smo.Pair) -> None:
    for side in sides:
        for i in range(side.size):
            for columns in sides:
                for k in range(0, columns.size, LANES):
                    vector = load(data.gram, side.start + i, columns.start + k)
                    store(pair.kernel, side.place + i, columns.place + k, vector)
        for fold in range(len(data.trained)):
            _copy(data.trained[fold, side.start :], pair.trained[fold, side.place :], side.size)


@smo.inlined
def _copy(source: np.ndarray, target: np.ndarray, count: int) -> None:
    for i in range(count):
        target[i] = source[i]


@compiled
def _vote(gram: Floats, data: Sorted, tiles: Ints, fit: Fit, sums: Floats, winners: Floats) -> None:
    """Set the winning classes of each tile: a fold, and the first of LANES samples to predict.

    ``sums`` is (class * tile * opponent, LANES), for each class's half of each pair's decision.
    """
    classes = len(data.bounds) - 1
    for own in range(classes):
        stop = data.bounds[own + 1]
        for i in range(data.bounds[own], stop, 2):  # two at a time halves the traffic to `sums`
            j, present = min(i + 1, stop - 1), full(i + 1 < stop)
            one, other = data.samples[i], data.samples[j]
            for tile in range(len(tiles)):
                a, b = load(gram, one, tiles[tile, 1]), load(gram, other, tiles[tile, 1]) * present
                at, row = (own * len(tiles) + tile) * classes, tiles[tile, 0] * classes
                for k in range(classes):
                    total = load(sums, at + k, 0) + spread(fit.weights, row + k, i) * a
                    store(sums, at + k, 0, total + spread(fit.weights, row + k, j) * b)
    for tile in range(len(tiles)):
        most, winner = full(-1), full(0)
        for own in range(classes):
            votes = full(0)
            for k in range(classes):
                first, second = min(own, k), max(own, k)
                decision = load(sums, (first * len(tiles) + tile) * classes + second, 0)
                decision += load(sums, (second * len(tiles) + tile) * classes + first, 0)
                decision += spread(fit.intercepts, tiles[tile, 0], first * classes + second)
                votes += if_above(decision, full(0), full(own < k), full(own > k))
            winner, most = if_above(votes, most, full(own), winner), maximum(votes, most)
        store(winners, tile, 0, winner)
