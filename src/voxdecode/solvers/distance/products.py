"""Products of one class's patterns in different runs, for many labellings at once."""

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.compiled.jit import LEAN, cached
from voxdecode.solvers.compiled.simd import LANES, aligned, full, load, store

TILE = 2 * LANES  # features at a time; two vectors hide the delay of an addition
BATCH = 4 * LANES  # labellings at a time


def summed_products(
    features: Floats,
    starts: Ints,
    members: Ints,
    order: Ints,
    opens: Bools,
    ends: Ints,
    weights: Floats,
) -> Floats:
    """Return (neighbourhood, labelling) weighted sums of the products of pairs of blocks.

    A pair counts if it is of one class and of two runs. `features` is (feature, block), and
    `starts` and `members` give each neighbourhood's features as the rows of a CSR matrix.
    Each labelling has a row of the others: `order` lists the blocks by class and then by run,
    `opens` marks where a run starts in that list, `ends` is where each class stops, and `weights`
    multiplies each class's products.
    """
    (count, blocks), labellings = features.shape, len(order)
    whole, rest = divmod(count, TILE)
    tiles = aligned(whole + 1, blocks, TILE)
    tiles[:whole] = features[: count - rest].reshape(whole, TILE, blocks).mT
    tiles[whole, :, :rest] = features[count - rest :].T
    products, scratch = aligned(len(tiles) * TILE, BATCH), aligned(1, TILE)
    sums = np.empty((len(starts) - 1, -(-labellings // BATCH) * BATCH), np.float32)
    starts, members = starts.astype(np.int64), members.astype(np.uint32)
    order, ends = order.astype(np.uint32, "C"), ends.astype(np.uint32, "C")
    opens, weights = np.ascontiguousarray(opens), weights.astype(np.float32, "C")
    for first in range(0, labellings, BATCH):
        rows = slice(first, first + BATCH)
        batch = order[rows], opens[rows], ends[rows], weights[rows]
        _products(tiles.reshape(-1, TILE), *batch, scratch, products)
        _add_up(products, starts, members, sums, first)
    return sums[:, :labellings]


@cached(**LEAN)
def _products(
    tiles: Floats,
    order: Ints,
    opens: Bools,
    ends: Ints,
    weights: Floats,
    scratch: Floats,
    products: Floats,
) -> None:
    """Each block meets the sum of its class's blocks in earlier runs."""
    labellings, blocks = order.shape
    for tile in range(len(tiles) // blocks):
        for row in range(labellings):
            left, right, start = full(0), full(0), np.uint32(0)
            for label in range(ends.shape[1]):
                left_sum = right_sum = left_earlier = right_earlier = full(0)
                left_pairs = right_pairs = full(0)
                for place in range(start, ends[row, label]):
                    if opens[row, np.uint64(place)]:
                        left_earlier, right_earlier = left_sum, right_sum
                    at = tile * blocks + order[row, np.uint64(place)]
                    one, other = load(tiles, at, 0), load(tiles, at, LANES)
                    left_pairs = left_pairs + one * left_earlier
                    right_pairs = right_pairs + other * right_earlier
                    left_sum, right_sum = left_sum + one, right_sum + other
                start, weight = ends[row, label], full(weights[row, label])
                left, right = left + weight * left_pairs, right + weight * right_pairs
            store(scratch, 0, 0, left)
            store(scratch, 0, LANES, right)
            for lane in range(TILE):
                products[tile * TILE + lane, row] = scratch[0, lane]


@cached(**LEAN)
def _add_up(products: Floats, starts: Ints, members: Ints, sums: Floats, first: int) -> None:
    for row in range(len(sums)):
        a = b = c = d = full(0)
        for place in range(starts[row], starts[row + 1]):
            at = members[np.uint64(place)]
            a, b = a + load(products, at, 0), b + load(products, at, LANES)
            c, d = c + load(products, at, 2 * LANES), d + load(products, at, 3 * LANES)
        store(sums, row, first, a)
        store(sums, row, first + LANES, b)
        store(sums, row, first + 2 * LANES, c)
        store(sums, row, first + 3 * LANES, d)
