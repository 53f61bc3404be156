"""What the folds of a cross-validation share: one eigendecomposition, and sums over blocks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints

BATCH_VALUES = 2**18  # keeps a batch's arrays in the cache


class Labellings:
    """(labelling, sample) classes, held as (labelling, class, block) `members`.

    A block is a stretch of samples that no labelling and no (fold, sample) training set parts.
    """

    def __init__(self, labels: Ints, train: Bools) -> None:
        parted = np.diff(labels).any(axis=0) | np.diff(train).any(axis=0)
        self.starts = np.flatnonzero(np.append(True, parted))
        self.sizes = np.diff(self.starts, append=labels.shape[1])
        classes = np.arange(labels.max() + 1)[:, None]
        self.members = (labels.take(self.starts, axis=1)[:, None] == classes).astype(np.float64)

    def block_sums(self, values: Floats) -> Floats:
        """Return the (block, column) sums of (sample, column) values."""
        return np.add.reduceat(values, self.starts)

    def class_sums(self, blocks: Floats, train: Bools) -> Floats:
        """Return the training set's (labelling, class, column) sums of (block, column) values."""
        return times(self.members, blocks * train[self.starts, None])

    def counts(self, train: Bools) -> Floats:
        """Return the training set's (labelling, class, 1) numbers of samples."""
        return self.class_sums(self.sizes[:, None].astype(np.float64), train)

    def indicators(self, train: Bools) -> Bools:
        """Return (labelling, class, training sample) memberships."""
        return (self.members > 0).repeat(self.sizes * train[self.starts], axis=2)


@dataclass(frozen=True)
class Rotated:
    """Samples centred on a training set, on axes that span it.

    Its scatter matrix is exactly ``diag(scatter) - removed.T @ removed``.
    """

    values: Floats  # (sample, axis)
    scatter: Floats  # (axis,)
    removed: Floats  # (row, axis)


def rotations(values: Floats, folds: Bools, most_removed: float = np.inf) -> Iterator[Rotated]:
    """Yield (sample, voxel) values as each of the (fold, sample) training sets sees them.

    A rotation changes no fit, so folds share the principal axes of all samples and subtract the
    scatter of those left out. A fold gets its own axes if they number over `most_removed`, or hold
    so much of the scatter that subtracting it would cost precision.
    """
    values = centred(values)
    gram = values @ values.T if values.shape[1] > len(values) else None
    squares = np.einsum("nv,nv->n", values, values)
    shared = None
    for train in folds:
        if (~train).sum() > most_removed or squares[~train].sum() >= 0.4 * squares.sum():
            own, scatter = _principal_axes(values, gram, train)
            yield Rotated(own, scatter, own[:0])
            continue
        rotated, scatter = shared = shared or _principal_axes(values, gram, np.ones_like(train))
        mean = train / train.sum() @ rotated
        removed = np.vstack([rotated[~train], np.sqrt(train.sum()) * mean])
        yield Rotated(rotated - mean, scatter, removed)


def centred(values: Floats) -> Floats:
    """Return (sample, voxel) values less their mean, in float64; exactly 0 for a constant voxel."""
    values = np.subtract(values, values[0], dtype=np.float64)
    values -= values.mean(axis=0)
    return values


def recentred(gram: Floats, train: Bools) -> Floats:
    """Return the (sample, training sample) products of samples centred on the training set."""
    gram = gram.compress(train, axis=1)
    gram -= train / train.sum() @ gram
    gram -= gram.mean(axis=1, keepdims=True)
    return gram


def times(stack: Floats, matrix: Floats) -> Floats:
    """Return ``stack @ matrix`` by one large product in place of many small ones."""
    rows, classes, inner = stack.shape
    return (stack.reshape(rows * classes, inner) @ matrix).reshape(rows, classes, matrix.shape[1])


def batches(rows: int, values: int) -> list[slice]:
    """Cut labellings that hold so many values in all into even batches that fit the cache."""
    size = -(-rows // (1 + values // BATCH_VALUES))
    return [slice(start, start + size) for start in range(0, rows, size)]


def _principal_axes(values: Floats, gram: Floats | None, train: Bools) -> tuple[Floats, Floats]:
    """Return all samples on the training set's principal axes, and its sum of squares on each."""
    if gram is None:
        values = values - train / train.sum() @ values
        fitted = values[train]
        scatter, axes = np.linalg.eigh(fitted.T @ fitted)
        return values @ axes, np.maximum(scatter, 0)
    gram = recentred(gram, train)
    scatter, axes = np.linalg.eigh(gram[train])
    kept = scatter > 1e-14 * abs(scatter[-1])
    lengths, axes = np.sqrt(scatter[kept]), axes.compress(kept, axis=1)
    rotated = np.empty((len(train), len(lengths)))
    rotated[train], rotated[~train] = axes * lengths, gram[~train] @ axes / lengths
    return rotated, scatter[kept]
