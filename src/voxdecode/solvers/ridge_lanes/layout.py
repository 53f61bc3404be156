"""What the kernels are told of the design, and the memory that they work in."""

from typing import Any, NamedTuple

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.compiled.algebra import ROWS
from voxdecode.solvers.compiled.simd import LANES, aligned
from voxdecode.solvers.multiclass.balance import class_weights


class Design(NamedTuple):
    """A block is a stretch of samples that share their class in every labelling."""

    starts: Ints  # (block + 1,)
    trained: Bools  # (fold, block)
    pooled: Bools  # (block,): trained on by some fold
    left_out: Bools  # (fold, block): pooled, but not trained on
    tested: Bools  # (fold, sample)
    block_of: Ints  # (sample,)
    classes: Ints  # (block, labelling)
    order: Ints  # (labelling, block): the blocks' first cells in the hat, class by class
    ends: Ints  # (labelling, class + 1): where each class starts in that order
    largest: Ints  # (labelling,): the class with most blocks
    unequal: Bools  # (fold,): whether any labelling has a step to the balanced mean
    # (fold, labelling, class)
    scales: Floats  # turn sums over a class into means
    pulls: Floats  # each sample's weight in the step to the balanced mean
    handicaps: Floats  # give ties to the first class, and rule out one that is not trained on


def design_of(labellings: Ints, blocks: Ints, train: Bools, test: Bools) -> Design:
    """From (labelling, sample) classes, (sample,) blocks and (fold, sample) sides."""
    parted = np.diff(labellings).any(axis=0) | np.diff(train).any(axis=0) | (np.diff(blocks) != 0)
    first = np.flatnonzero(np.append(True, parted))
    starts, classes, trained = np.append(first, len(blocks)), labellings[:, first], train[:, first]
    codes = np.arange(labellings.max() + 1)
    counts = np.stack(
        [(trained * np.diff(starts)) @ (classes == c).T.astype(float) for c in codes], -1
    )
    n_blocks = np.stack([(classes == code).sum(axis=1) for code in codes], axis=1)
    largest, pooled = n_blocks.argmax(axis=1), np.asarray(trained.any(axis=0))
    scales, pulls = class_weights(counts)
    # Centred samples sum to zero, so a weight that all share can go. That spares the largest class.
    pulls -= np.take_along_axis(pulls, largest[None, :, None], axis=2)
    handicaps = np.where(counts > 0, codes / len(codes), np.inf)
    return Design(
        starts,
        np.ascontiguousarray(trained),
        pooled,
        np.ascontiguousarray(pooled & ~trained),
        np.ascontiguousarray(test),
        np.cumsum(np.append(0, parted)),
        np.ascontiguousarray(classes.T, np.uint16),
        np.ascontiguousarray(
            ROWS * np.argsort(classes.astype(np.uint16), kind="stable"), np.uint16
        ),
        np.pad(n_blocks.cumsum(axis=1), ((0, 0), (1, 0))).astype(np.uint32),
        largest,
        np.asarray(pulls.any(axis=(1, 2))),
        *(np.ascontiguousarray(each, np.float32) for each in (scales, pulls, handicaps)),
    )


class Workspace(NamedTuple):
    """Arrays are (cell, lane), but for the last three."""

    x: Floats  # centred values: (voxel, sample), or in the dual (sample, voxel)
    lengths: Floats  # of each sample, before centring
    products: Floats  # x @ x.T
    system: Floats  # of one fold
    sums: Floats  # (block, voxel), in the primal
    centred_sums: Floats  # about the fold's mean, 0 outside its training set; whitened if unequal
    means: Floats  # over the training set: of each voxel, or in the dual of each row of products
    rows: Floats  # (ROWS, order): right-hand sides
    hat: Floats  # (block, ROWS)
    scores: Floats  # (class, ROWS)
    offsets: Floats  # (labelling, class)
    hits: Floats  # (labelling, class)
    penalty: Floats  # one cell
    spread: Floats  # one cell: the sum of squares of x
    tie: Floats  # one cell: scores this close differ by rounding alone
    imprecise: Bools  # (lane,)
    training: Ints  # the fold's training samples, in the dual
    picked: Ints  # (ROWS,) the samples or blocks in hand


def workspace_for(design: Design, n_voxels: int, dual: bool) -> Workspace:
    samples, blocks = len(design.block_of) + 2, len(design.pooled) + 1
    voxels, (_, labellings, classes) = n_voxels + 2, design.scales.shape
    order = samples if dual else voxels
    sums = 0 if dual else blocks * voxels
    cells = [samples * voxels, samples, order**2, order**2, sums, sums, order, ROWS * order]
    cells += (ROWS * blocks, ROWS * classes, labellings * classes, labellings * classes, 1, 1, 1)
    arrays: list[Any] = [aligned(max(count, 1), LANES) for count in cells]
    arrays += [np.zeros(LANES, bool), np.zeros(samples, int), np.zeros(ROWS, int)]
    return Workspace(*arrays)
