"""Count each labelling's correct predictions. One more costs an addition per block and sample."""

from typing import Any

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.solvers.compiled.algebra import ROWS, add, clear, get, inlined, kernel, put
from voxdecode.solvers.compiled.simd import full, if_above, maximum
from voxdecode.solvers.ridge_lanes.hats import fit, take_in, weigh_dual, weigh_primal
from voxdecode.solvers.ridge_lanes.layout import Design, Workspace

EVERY_BLOCK = 2**16  # past what `Design.order` can hold, so the compiler drops the comparison


@kernel
def cross_validate(
    voxels: Floats, centres: Floats, members: Ints, design: Design, work: Workspace, dual: bool
) -> None:
    """Fill `work.hits` for (lane, member) rows of (voxel, sample) values; members come in pairs."""
    p = members.shape[1]
    take_in(voxels, centres, members, design, work, dual)
    clear(work.hits, len(work.hits))
    work.imprecise[:] = False
    for fold in range(len(design.trained)):
        count = fit(fold, p, design, work, dual)
        if design.unequal[fold]:
            clear(work.offsets, len(work.offsets))
            _go_through(fold, count, p, np.bool_(True), design, work, dual)
            _complete_offsets(design, work.offsets)
        _go_through(fold, count, p, np.bool_(False), design, work, dual)


@kernel
def _go_through(
    fold: int, count: int, p: int, of_blocks: bool, design: Design, work: Workspace, dual: bool
) -> None:
    """Weigh a fold's training blocks for the offsets, or its test samples for the hits."""
    wanted = design.trained[fold] if of_blocks else design.tested[fold]
    start, filled = _pick(wanted, np.int64(0), work.picked)
    while filled:
        if dual:
            weigh_dual(count, of_blocks, design, work)
        else:
            weigh_primal(fold, p, of_blocks, design, work)
        if of_blocks:
            _add_offsets(fold, filled, design, work)
        else:
            _add_hits(fold, filled, design, work)
        start, filled = _pick(wanted, start, work.picked)


@inlined
def _pick(wanted: Ints, start: int, picked: Ints) -> tuple[int, int]:
    """Take up to ROWS more; return where to go on, and how many there are."""
    filled = 0
    picked[:] = 0
    while start < len(wanted) and filled < ROWS:
        if wanted[start]:
            picked[filled] = start
            filled += 1
        start += 1
    return start, filled


@kernel
def _add_hits(fold: int, filled: int, design: Design, work: Workspace) -> None:
    """The weights sum to zero, so the largest class gets what the others leave."""
    hat, scores = work.hat, work.scores
    scales, handicaps = design.scales[fold], design.handicaps[fold]
    (labellings, classes), tie, is_unequal = scales.shape, get(work.tie, 0), design.unequal[fold]
    truths, picked = design.classes, work.picked
    t0, t1 = design.block_of[picked[0]], design.block_of[picked[1]]
    t2, t3 = design.block_of[picked[2]], design.block_of[picked[3]]
    for labelling in range(labellings):
        largest = design.largest[labelling]
        r0 = r1 = r2 = r3 = full(0)
        for code in range(classes):
            if code == largest:
                continue
            s0, s1, s2, s3 = _class_sums(hat, design, labelling, code, EVERY_BLOCK)
            r0, r1 = r0 - put(scores, code * ROWS, s0), r1 - put(scores, code * ROWS + 1, s1)
            r2, r3 = r2 - put(scores, code * ROWS + 2, s2), r3 - put(scores, code * ROWS + 3, s3)
        put(scores, largest * ROWS, r0)
        put(scores, largest * ROWS + 1, r1)
        put(scores, largest * ROWS + 2, r2)
        put(scores, largest * ROWS + 3, r3)
        b0 = b1 = b2 = b3 = full(-np.inf)
        for code in range(classes):
            scale, at = full(scales[labelling, code]), code * ROWS
            bar = tie * full(handicaps[labelling, code])
            if is_unequal:
                bar = bar + scale * get(work.offsets, labelling * classes + code)
            b0 = maximum(b0, put(scores, at, scale * get(scores, at) - bar))
            b1 = maximum(b1, put(scores, at + 1, scale * get(scores, at + 1) - bar))
            b2 = maximum(b2, put(scores, at + 2, scale * get(scores, at + 2) - bar))
            b3 = maximum(b3, put(scores, at + 3, scale * get(scores, at + 3) - bar))
        _tally(0, filled, b0, truths[t0, labelling], labelling * classes, work)
        _tally(1, filled, b1, truths[t1, labelling], labelling * classes, work)
        _tally(2, filled, b2, truths[t2, labelling], labelling * classes, work)
        _tally(3, filled, b3, truths[t3, labelling], labelling * classes, work)


@inlined
def _tally(row: int, filled: int, best: Any, truth: int, first: int, work: Workspace) -> None:
    if row < filled:
        own = get(work.scores, np.int64(truth) * ROWS + row)
        add(work.hits, first + np.int64(truth), if_above(best, own, full(0), full(1)))


@kernel
def _add_offsets(fold: int, filled: int, design: Design, work: Workspace) -> None:
    """Add the picked blocks' share of each class's score at the balanced mean.

    Two blocks weigh the same in each other's scores, so a pair is met once and counts both ways.
    """
    hat, picked, truths, pulls = work.hat, work.picked, design.classes, design.pulls[fold]
    (labellings, classes), last = pulls.shape, picked[filled - 1]
    for row in range(ROWS):
        for block in range(picked[row], last + 1):  # an unfilled row has picked 0
            share = 0.5 if row < filled and block == picked[row] else 0
            put(hat, block * ROWS + row, full(share) * get(hat, block * ROWS + row))
    for labelling in range(labellings):
        first = labelling * classes
        for code in range(classes):
            if code == design.largest[labelling]:
                continue
            sums, own = _class_sums(hat, design, labelling, code, last), full(0)
            for row in range(ROWS):
                other = np.int64(truths[picked[row], labelling])
                own = own + full(pulls[labelling, other]) * sums[row]
                add(work.offsets, first + other, full(pulls[labelling, code]) * sums[row])
            add(work.offsets, first + code, own)


@kernel
def _complete_offsets(design: Design, offsets: Floats) -> None:
    classes = design.pulls.shape[2]
    for labelling, largest in enumerate(design.largest):
        rest = put(offsets, labelling * classes + largest, full(0))
        for code in range(classes):
            rest = rest - get(offsets, labelling * classes + code)
        put(offsets, labelling * classes + largest, rest)


@inlined
def _class_sums(hat: Floats, design: Design, labelling: int, code: int, last: int) -> Any:
    """Sum each row's weights over a class's blocks, up to the block `last`."""
    s0 = s1 = s2 = s3 = full(0)
    blocks, ends = design.order[labelling], design.ends[labelling]
    for place in range(np.int64(ends[code]), np.int64(ends[code + 1])):
        cell = np.int64(blocks[np.uint64(place)])
        if cell > last * ROWS:
            break
        s0, s1 = s0 + get(hat, cell), s1 + get(hat, cell + 1)
        s2, s3 = s2 + get(hat, cell + 2), s3 + get(hat, cell + 3)
    return s0, s1, s2, s3
