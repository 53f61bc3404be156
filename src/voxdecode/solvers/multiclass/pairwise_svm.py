"""One-vs-one linear SVM with an intercept, as libsvm, for every fold of a cross-validation.

All pairs are fitted roughly. Those whose error could change a prediction are then finished.
"""

from typing import NamedTuple

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.compiled.jit import LEAN, cached
from voxdecode.solvers.compiled.simd import LANES, full, if_above, load, spread, store
from voxdecode.solvers.multiclass import smo, votes
from voxdecode.solvers.multiclass.centred_gram import Kernel, Voxels

ROUGH, FINE = np.float32(0.02), np.float32(1e-3)  # tolerances; the fine one is libsvm's
DOUBT = np.float32(1.5 * ROUGH)  # three to ten times a rough decision's usual error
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
    counts: Ints  # (fold, class) training samples
    gram: Floats  # (sorted sample, sorted sample); for two classes, the pair's own kernel


class Tiles(NamedTuple):
    """The test samples, in tiles of LANES neighbours that each serve one fold."""

    folds: Ints
    starts: Ints  # each tile's first sample
    used: Floats  # (tile, LANES): 1 where a lane holds a test sample


class PairwiseSVM:
    """One labelling's cross-validation, laid out once for any number of kernels.

    ``train`` and ``test`` are (fold, sample), and a label of -1 takes a sample out of both. Each
    fit has ``C = 1 / mean(|x|)^2`` over its training samples, and weighs the classes equally, as
    scikit-learn's ``class_weight="balanced"``. Tied votes go to the first class.
    """

    def __init__(self, labels: Ints, train: Bools, test: Bools):
        train = train & (labels >= 0)
        self.shares = train / np.maximum(train.sum(axis=1, keepdims=True), 1)
        folds, self.tested = np.nonzero(test & (labels >= 0) & train.any(axis=1, keepdims=True))
        windows = folds * len(labels) + self.tested // LANES
        _, firsts, tiles = np.unique(windows, return_index=True, return_inverse=True)
        self.slots = tiles * LANES + self.tested % LANES
        self.tiles = Tiles(
            folds[firsts].astype(np.uint32),
            (self.tested[firsts] // LANES * LANES).astype(np.uint32),
            np.zeros((len(firsts), LANES), np.float32),
        )
        self.tiles.used.flat[self.slots] = 1

        samples = np.flatnonzero(train.any(axis=0))
        samples = samples[np.argsort(labels[samples], kind="stable")]
        self.classes, sizes = np.unique(labels[samples], return_counts=True)
        self.ballot = votes.blank_ballot(len(sizes), len(firsts))
        self.memory = smo.allocate(sizes[self.ballot.pairs].sum(axis=1), len(train))
        shape = len(samples), len(samples) + LANES
        bounds, trained = np.append(0, sizes.cumsum()), train.take(samples, axis=1)
        self.sorted = Sorted(
            samples.astype(np.uint32),
            bounds,
            _stretches(samples),
            trained,
            np.add.reduceat(trained, bounds[:-1], axis=1, dtype=np.int64),
            self.memory.kernel if len(sizes) == 2 else np.zeros(shape, np.float32),
        )

    def predict(self, kernel: Kernel) -> Ints:
        """Return each sample's predicted class, or -1 if it is not tested."""
        predicted = np.full(len(kernel.lengths), -1)
        if len(self.tested):
            wanted = np.ones(self.memory.fits.shape, bool)
            state = self.sorted, self.tiles, self.memory, self.ballot, wanted
            _cross_validate(kernel.gram, self.shares @ kernel.lengths, *state)
            winners = -self.ballot.leader[self.slots] % len(self.classes)
            predicted[self.tested] = self.classes[winners]
        return predicted


def _stretches(samples: Ints) -> Ints:
    """Return where in a list of samples each run of up to LANES neighbours starts."""
    places, starts = np.arange(len(samples)), np.diff(samples, prepend=-2) != 1
    lanes = (places - np.maximum.accumulate(places * starts)) % LANES
    return np.flatnonzero(lanes == 0).astype(np.uint32)


@compiled
def _cross_validate(
    gram: Floats,
    lengths: Floats,
    data: Sorted,
    tiles: Tiles,
    memory: smo.Memory,
    ballot: votes.Ballot,
    wanted: Bools,
) -> None:
    """``lengths`` is each fold's mean(|x|), and ``wanted`` (pair, fold) starts all true."""
    for i in range(len(data.samples)):
        for j in data.stretches:
            store(data.gram, i, j, load(gram, data.samples[i], data.samples[j]))
    for rough in True, False:
        for pair in range(len(wanted)):
            if not _any(wanted[pair]):
                continue
            fits, first, second = memory.fits[pair], ballot.pairs[pair, 0], ballot.pairs[pair, 1]
            a, b = data.bounds[first], data.bounds[first + 1]
            c, d = data.bounds[second], data.bounds[second + 1]
            if len(wanted) > 1:
                _gather(data.gram, ((a, b), (c, d)), memory.kernel)
            for fold in range(len(fits) if rough else 0):
                counts, trained = data.counts[fold], data.trained[fold]
                cost = (lengths[fold] or 1) ** -2 * _mean_count(counts)
                smo.balance(fits[fold], cost, counts[first], counts[second])
                smo.begin(memory, fits[fold], trained[a:b], trained[c:d])
            smo.solve(memory, fits, wanted[pair], b - a, b - a + d - c, ROUGH if rough else FINE)
            sides = data.samples[a:b], data.samples[c:d]
            _decide(gram, sides, tiles, memory, pair, wanted[pair], ballot.decisions)
        if rough:
            votes.find_doubts(ballot, DOUBT, tiles.folds, wanted)
    votes.count(ballot, np.float32(0))


@smo.inlined
def _any(flags: Bools) -> bool:
    """Loading a kernel that calls numpy's own would import scipy."""
    found = False
    for flag in flags:
        found |= flag
    return found


@smo.inlined
def _mean_count(counts: Ints) -> float:
    total = classes = 0
    for count in counts:
        total, classes = total + count, classes + (count > 0)
    return total / max(classes, 1)


@smo.inlined
def _gather(gram: Floats, spans: tuple[tuple[int, int], ...], kernel: Floats) -> None:
    """Copy out the rows and columns in the spans."""
    row = 0
    for first, last in spans:
        for i in range(first, last):
            column = 0
            for start, stop in spans:
                for k in range(0, stop - start, LANES):
                    store(kernel, row, column + k, load(gram, i, start + k))
                column += stop - start
            row += 1


@smo.inlined
def _decide(
    gram: Floats,
    sides: tuple[Ints, Ints],
    tiles: Tiles,
    memory: smo.Memory,
    pair: int,
    wanted: Bools,
    decisions: Floats,
) -> None:
    """Set a pair's decision values in the wanted folds. Lanes without a sample raise no doubt."""
    for tile in range(len(tiles.folds)):
        fold, start = tiles.folds[tile], tiles.starts[tile]
        if not wanted[fold]:
            continue
        fit = memory.fits[pair, fold]
        if not tile or fold != tiles.folds[tile - 1]:
            intercept = full(smo.intercept(memory, fit, len(sides[0]) + len(sides[1])))
            count = _list_support(memory, fit.start, sides)
        a = b = c = d = full(0)
        for i in range(count):  # four running sums take turns, so that none waits on the last
            term = spread(memory.supporting, 0, i) * load(gram, memory.support[i], start)
            a, b, c, d = b, c, d, a + term
        value = full(fit.cost) * (a + b + c + d) + intercept
        value = if_above(load(tiles.used, tile, 0), full(0), value, full(smo.FAR))
        store(decisions, pair, tile * LANES, value)


@smo.inlined
def _list_support(memory: smo.Memory, start: int, sides: tuple[Ints, Ints]) -> int:
    count, weights = np.uint64(0), memory.weights[0, start:]
    for samples in sides:
        for i in range(len(samples)):
            memory.support[count], memory.supporting[0, count] = samples[i], weights[i]
            count += np.uint64(weights[i] != 0)
        weights = weights[len(samples) :]
    return int(count)
