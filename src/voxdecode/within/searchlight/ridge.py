"""The ridge classifier of `solvers.multiclass`, arranged for many spheres and relabellings.

A class's score for a test sample is a weighted sum of the training samples in that class, and the
weights, the hat matrix, do not depend on the labels. Summed within blocks, they make a
relabelling cost one addition per block and test sample, for LANES spheres at a time.
"""

from collections.abc import Iterator

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.compiled.jit import cached
from voxdecode.solvers.compiled.simd import LANES, full, if_above, load, maximum, store
from voxdecode.within.decode import Folds

TIE = 1e-6  # float32 scores this close differ by rounding alone


class BlockRidge:
    """Scores (labelling, sample) labels that cover the same samples and agree within blocks.

    Each fold must train on all of a block's samples or none.
    """

    def __init__(self, labellings: Ints, blocks: Ints, folds: Folds) -> None:
        self.samples = np.flatnonzero(labellings[0] >= 0)
        labellings = labellings[:, self.samples]
        train, test = folds.train[:, self.samples], folds.test[:, self.samples]
        usable = train.any(axis=1) & test.any(axis=1)
        self.train, self.test = train[usable], test[usable]

        _, first, blocks = np.unique(blocks[self.samples], return_index=True, return_inverse=True)
        self.by_block = np.argsort(blocks, kind="stable")
        self.sizes = np.bincount(blocks)
        self.trained_blocks = self.train[:, first]

        classes = np.arange(labellings.max() + 1)
        self.truth = np.ascontiguousarray(labellings.T, np.uint16)
        self.order = np.argsort(labellings[:, first], axis=1, kind="stable").astype(np.uint16, "C")
        self.ends = (labellings[:, first, None] <= classes).sum(axis=1, dtype=np.uint16)
        self.counts = (labellings[:, self.test.any(axis=0), None] == classes).sum(axis=1)

    def accuracies(self, spheres: Floats) -> Floats:
        """Return (sphere, labelling) balanced accuracies of up to LANES spheres.

        They are given as (sphere, sample, voxel), where voxels of zeros change nothing.
        """
        hits = np.zeros((self.counts.size, LANES), np.float32)
        for test, hat in self._hats(spheres.take(self.samples, axis=1).astype(np.float64)):
            lanes = np.zeros((hat[0].size, LANES), np.float32)
            lanes[:, : len(hat)] = hat.reshape(len(hat), -1).T
            _count_hits(lanes, self.order, self.ends, self.truth[test], hits)
        recalls = hits.reshape(*self.counts.shape, LANES) / np.maximum(self.counts, 1)[..., None]
        return (recalls.sum(axis=1).T / (self.counts > 0).sum(axis=1))[: len(spheres)]

    def _hats(self, x: Floats) -> Iterator[tuple[Bools, Floats]]:
        """Yield each fold's test samples and its (sphere, test sample, block) weights."""
        norms = np.sqrt(np.einsum("snv,snv->sn", x, x))
        pool = self.train.any(axis=0)
        x -= (pool / pool.sum() @ x)[:, None]  # for precision: the intercept absorbs it
        pooled = x.compress(pool, axis=1)
        products = pooled.mT @ pooled
        sums = np.add.reduceat(
            x.take(self.by_block, axis=1), np.cumsum(self.sizes) - self.sizes, axis=1
        )
        diagonal = np.arange(x.shape[2])
        for train, test, blocks in zip(self.train, self.test, self.trained_blocks, strict=True):
            count, left_out = train.sum(), x.compress(pool & ~train, axis=1)
            mean = (blocks / count @ sums)[:, None]
            scatter = products - left_out.mT @ left_out - count * mean.mT * mean
            length = norms[:, train].mean(axis=1, keepdims=True)
            scatter[:, diagonal, diagonal] += np.where(length > 0, length, 1) ** 2 / 2
            weights = (x.compress(test, axis=1) - mean) @ np.linalg.inv(scatter)
            hat = weights @ sums.mT + (1 / count - weights @ mean.mT) * self.sizes
            yield test, hat * blocks


@cached()
def _count_hits(hat: Floats, order: Ints, ends: Ints, truth: Ints, hits: Floats) -> None:
    """Add to (labelling * class, lane) hits, from (test sample * block, lane) weights.

    A labelling's row of `order` lists the blocks class by class, and `ends` says where each
    class stops. `truth` is (test sample, labelling).
    """
    (labellings, blocks), classes = order.shape, ends.shape[1]
    for sample in range(len(truth)):
        for row in range(labellings):
            best, chosen, start = full(-1), full(0), 0
            for label in range(classes):
                score = full(0)
                for place in range(start, ends[row, label]):
                    score = score + load(hat, sample * blocks + order[row, np.uint64(place)], 0)
                start = ends[row, label]
                is_true = full(label == truth[sample, row])
                chosen = if_above(score, best + full(TIE), is_true, chosen)
                best = maximum(score, best)
            at = row * classes + truth[sample, row]
            store(hits, at, 0, load(hits, at, 0) + chosen)
