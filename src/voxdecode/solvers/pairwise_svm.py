"""One-vs-one linear SVM with an intercept, as libsvm, for every fold of a cross-validation."""

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers import smo
from voxdecode.solvers.centred_gram import centred_gram, sample_norms
from voxdecode.solvers.jit import cached
from voxdecode.solvers.simd import LANES

# glibc hands freed memory back to the system unless it has seen a larger block freed. Show it one,
# or each call's Gram matrix is paged in afresh, which can take a quarter of a sweep's time.
np.empty(30_000_000, np.uint8)


def pairwise_svm(values: Floats, labellings: Ints, train: Bools, test: Bools) -> Ints:
    """Predict (labelling, sample) classes from (sample, voxel) values; -1 where untested.

    ``train`` and ``test`` are (fold, sample), and a label of -1 takes a sample out of both. Each
    fit has ``C = 1 / mean(|x|)^2`` over its training samples. Tied votes go to the first class.
    """
    voxels = np.ascontiguousarray(values.T, np.result_type(values, np.float32))
    norms = sample_norms(voxels)
    unit = norms.mean() or 1.0
    # The intercept absorbs any shift of the data, so centring changes no fit: it saves precision.
    gram = centred_gram(voxels, unit)
    predicted = np.full(labellings.shape, -1)
    for labels, row in zip(labellings, predicted, strict=True):
        fitted = train & (labels >= 0)
        tiles, tested, slots = _tiles(test & (labels >= 0) & fitted.any(axis=1, keepdims=True))
        if not len(tested):
            continue
        lengths = fitted @ norms / np.maximum(fitted.sum(axis=1), 1)
        costs = (unit / np.where(lengths > 0, lengths, unit)) ** 2
        sizes = np.bincount(labels[fitted.any(axis=0)])
        classes = np.flatnonzero(sizes)
        members = (labels == classes[:, None]) & fitted.any(axis=0)
        votes = np.zeros((len(classes), len(tiles) * LANES), np.float32)
        work = smo.workspace(np.sort(sizes)[-2:].sum(), len(train), len(tiles))
        smo.vote(gram, members, fitted, costs.astype(np.float32), tiles, votes, work)
        row[tested] = classes[votes.argmax(axis=0)[slots]]
    return predicted


@cached()
def _tiles(test: Bools) -> tuple[Ints, Ints, Ints]:
    """Cover each fold's test samples with stretches of LANES neighbours.

    Returns each tile's fold and first sample, the test samples, and their places in the tiles.
    """
    folds, samples = np.nonzero(test)
    tiles, slots, last = np.empty((len(folds), 2), np.uint32), np.empty_like(samples), -1
    for k in range(len(folds)):
        if last < 0 or folds[k] != tiles[last, 0] or samples[k] >= tiles[last, 1] + LANES:
            last += 1
            tiles[last, 0], tiles[last, 1] = folds[k], samples[k]
        slots[k] = last * LANES + samples[k] - tiles[last, 1]
    return tiles[: last + 1], samples, slots
