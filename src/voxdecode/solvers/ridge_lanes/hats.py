"""Each fold's hat weights: how much each training block counts in a test sample's scores.

They do not depend on the labels. The primal solves for voxels, and the dual for training samples.
"""

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.compiled.algebra import (
    ROWS,
    add,
    add_products,
    clear,
    dots,
    factorise,
    get,
    inlined,
    kernel,
    put,
    solve,
    whiten,
)
from voxdecode.solvers.compiled.simd import LANES, full
from voxdecode.solvers.ridge_lanes.layout import Design, Workspace

# A fold's system is what remains of all samples' products. Past this many times their usual size,
# as when one run is on another scale, float32 would lose it.
MOST_SPREAD = 40
TIE = 1e-6  # of the scores' size, which a large baseline makes tiny


@inlined
def even(count: int) -> int:
    return count + count % 2


@kernel
def take_in(
    voxels: Floats, centres: Floats, members: Ints, design: Design, work: Workspace, dual: bool
) -> None:
    """Centre the (lane, member) rows of (voxel, sample) values, and multiply them."""
    n, p, x = voxels.shape[1], members.shape[1], work.x
    order, width = (even(n), p + 1) if dual else (p, n + 1)
    voxel_step, sample_step = (1, width) if dual else (width, 1)
    clear(work.lengths, n)
    spread = full(0)
    for v in range(p):
        for lane in range(LANES):
            row = voxels[members[lane, v]]
            work.penalty[0, lane] = centres[members[lane, v]]
            for s in range(n):
                x[np.uint64(v * voxel_step + s * sample_step), lane] = row[s]
        for s in range(n):
            raw = get(x, v * voxel_step + s * sample_step)
            add(work.lengths, s, raw * raw)
            centred = put(x, v * voxel_step + s * sample_step, raw - get(work.penalty, 0))
            spread = spread + centred * centred
    put(work.spread, 0, spread)
    for s in range(n):
        for lane in range(LANES):
            work.lengths[s, lane] = np.sqrt(work.lengths[s, lane])
    clear(work.products, order * (order + 1))
    if dual:
        add_products(work.products, order, x, width, 0, p, 1.0)
        for i in range(n):
            for j in range(i):
                put(work.products, j * (order + 1) + i, get(work.products, i * (order + 1) + j))
        return
    _add_blocks(work.products, p, design.pooled, design.starts, x, 1.0)
    for v in range(p):
        for block in range(len(design.pooled)):
            total = full(0)
            for s in range(design.starts[block], design.starts[block + 1]):
                total = total + get(x, v * width + s)
            put(work.sums, block * (p + 1) + v, total)


@kernel
def fit(fold: int, p: int, design: Design, work: Workspace, dual: bool) -> int:
    """Factorise one fold's system, and return how many samples it trains on."""
    count, length = 0, full(0)
    for s in range(len(design.block_of)):
        if design.trained[fold, design.block_of[s]]:
            work.training[count], length = s, length + get(work.lengths, s)
            count += 1
    put(work.penalty, 0, length * full(1 / count))
    for lane in range(LANES):
        mean = work.penalty[0, lane]
        penalty = work.penalty[0, lane] = mean * mean / 2 if mean > 0 else 0.5
        spread = work.spread[0, lane] / len(design.block_of) / penalty
        work.imprecise[lane] |= spread > MOST_SPREAD
        work.tie[0, lane] = TIE * min(spread, 1) + 1e-30
    order = even(count) if dual else p
    if dual:
        _dual_system(count, design, work)
    else:
        _primal_system(fold, count, p, design, work)
    for i in range(order):
        add(work.system, i * (order + 2), get(work.penalty, 0))
    factorise(work.system, order)
    if design.unequal[fold] and not dual:  # every block will be weighed against every other
        whiten(work.system, order, work.centred_sums, len(design.pooled))
    return count


@kernel
def weigh_dual(count: int, of_blocks: bool, design: Design, work: Workspace) -> None:
    """Fill `work.hat` for the samples in `work.picked`, or for the sums of those blocks."""
    stride, n = even(count) + 1, len(design.block_of)
    clear(work.rows, ROWS * stride)
    for row, at in enumerate(work.picked):
        first, stop = (design.starts[at], design.starts[at + 1]) if of_blocks else (at, at + 1)
        for s in range(first, stop):
            for j in range(count):
                add(work.rows, row * stride + j, _centred_product(s, work.training[j], n, work))
    solve(work.system, even(count), work.rows)
    clear(work.hat, ROWS * len(design.pooled))
    for j in range(count):
        for row in range(ROWS):
            cell = design.block_of[work.training[j]] * ROWS + row
            add(work.hat, cell, get(work.rows, row * stride + j))


@kernel
def weigh_primal(fold: int, p: int, of_blocks: bool, design: Design, work: Workspace) -> None:
    """The same, but blocks get no weights from later ones."""
    stride, n, blocks = p + 1, len(design.block_of), 0 if of_blocks else len(design.pooled)
    for row, at in enumerate(work.picked):
        for j in range(p):
            if of_blocks:
                put(work.rows, row * stride + j, get(work.centred_sums, at * stride + j))
                blocks = max(blocks, at + 1)
            else:
                put(work.rows, row * stride + j, get(work.x, j * (n + 1) + at) - get(work.means, j))
    if not design.unequal[fold]:
        solve(work.system, p, work.rows)
    elif not of_blocks:
        whiten(work.system, p, work.rows, np.int64(ROWS))
    for b in range(0, blocks, 2):
        for row in range(0, ROWS, 2):
            sums = dots(work.centred_sums, b * stride, work.rows, row * stride, stride, p)
            put(work.hat, b * ROWS + row, sums[0])
            put(work.hat, b * ROWS + row + 1, sums[1])
            put(work.hat, (b + 1) * ROWS + row, sums[2])
            put(work.hat, (b + 1) * ROWS + row + 1, sums[3])


@kernel
def _primal_system(fold: int, count: int, p: int, design: Design, work: Workspace) -> None:
    stride, trained = p + 1, design.trained[fold]
    clear(work.means, p)
    for block in range(len(trained)):
        for v in range(p if trained[block] else 0):
            add(work.means, v, get(work.sums, block * stride + v) * full(1 / count))
    for block in range(len(trained)):
        size, kept = full(design.starts[block + 1] - design.starts[block]), full(trained[block])
        for v in range(p):
            centred = get(work.sums, block * stride + v) - size * get(work.means, v)
            put(work.centred_sums, block * stride + v, centred * kept)
    for i in range(p):
        total = get(work.means, i) * full(count)
        for j in range((i | 1) + 1):
            cell = i * stride + j
            put(work.system, cell, get(work.products, cell) - total * get(work.means, j))
    _add_blocks(work.system, p, design.left_out[fold], design.starts, work.x, -1.0)


@kernel
def _dual_system(count: int, design: Design, work: Workspace) -> None:
    """The mean of all training products goes in the cell after the rows' means."""
    n, order = len(design.block_of), even(count)
    for s in range(n):
        total = full(0)
        for j in range(count):
            total = total + get(work.products, s * (even(n) + 1) + work.training[j])
        put(work.means, s, total * full(1 / count))
    total = full(0)
    for j in range(count):
        total = total + get(work.means, work.training[j])
    put(work.means, n, total * full(1 / count))
    for i in range(order):
        for j in range(i + 1):
            product = full(0)
            if i < count:
                product = _centred_product(work.training[i], work.training[j], n, work)
            put(work.system, i * (order + 1) + j, product)


@inlined
def _centred_product(a: int, b: int, n: int, work: Workspace) -> Floats:
    product = get(work.products, a * (even(n) + 1) + b)
    return product - get(work.means, a) - get(work.means, b) + get(work.means, n)


@kernel
def _add_blocks(out: Floats, p: int, chosen: Bools, starts: Ints, x: Floats, sign: float) -> None:
    """Add the voxels' products in the chosen blocks, a whole stretch of them at a time."""
    first = 0
    for block in range(len(chosen) + 1):
        if block == len(chosen) or not chosen[block]:
            add_products(out, p, x, starts[-1] + 1, starts[first], starts[block], sign)
            first = block + 1
