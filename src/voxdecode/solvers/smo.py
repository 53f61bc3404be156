"""The compiled core of the one-vs-one SVM: sequential minimal optimisation, in float32.

For a pair of classes with signs y, kernel K and cost C, the weights ``w = y * alpha / C`` maximise
``y.w - C w.K.w / 2`` with ``sum(w) = 0`` and ``0 <= y w <= 1``. Each step moves weight to the
steepest sample that may rise from the flattest that may fall, until their slopes are within
libsvm's tolerance. Every fold starts from zero, so none learns from another. They share the
kernel and take turns, which lets the CPU overlap their steps.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.jit import cached
from voxdecode.solvers.simd import (
    LANES,
    argmax,
    full,
    if_above,
    load,
    maximum,
    minimum,
    spread,
    store,
    total,
)

TOLERANCE = np.float32(1e-3)
OVERSHOOT = np.float32(1.45)  # stepping past each line's optimum saves a third of the steps
SLACK = np.float32(1e-6)  # a weight this near a bound is on it
FAR = np.float32(1e30)
MAX_STEPS = 10_000_000  # libsvm's too; a pair takes about one step per sample

# Nothing here allocates, and counting references to arrays would cost more than a step.
_LEAN: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_compiled = cached(**_LEAN)
_inlined = njit(forceinline=True, **_LEAN)


class Workspace(NamedTuple):
    """Memory for one pair of classes at a time. Rows are padded to whole vectors."""

    samples: Ints  # (sample,): the pair's places in the Gram matrix
    stretches: Ints  # (sample,): where each run of neighbours starts in `samples`
    kernel: Floats  # (sample, sample)
    weights: Floats  # (fold, sample)
    rising: Floats  # (fold, sample): the objective's slope, or -FAR where a weight cannot rise
    falling: Floats  # (fold, sample): the same, or FAR where it cannot fall
    ceilings: Floats  # (1, sample): the upper bound; the lower is 1 less
    moves: Ints  # (fold, 2): the samples that rise and fall next
    extremes: Floats  # (fold, 2): their slopes
    steps: Floats  # (fold, 1): C times the last step
    unsolved: Ints  # (fold,)
    decisions: Floats  # (tile, LANES)


def workspace(samples: int, folds: int, tiles: int) -> Workspace:
    """Allocate for pairs of up to so many samples."""
    size = -(-samples // LANES) * LANES
    weights, rising, falling = _aligned(3 * folds, size).reshape(3, folds, size)
    return Workspace(
        samples=np.zeros(size, np.uint32),
        stretches=np.zeros(size, np.uint32),
        kernel=_aligned(size, size + LANES),
        weights=weights,
        rising=rising,
        falling=falling,
        ceilings=np.zeros((1, size), np.float32),
        moves=np.zeros((folds, 2), np.uint32),
        extremes=np.zeros((folds, 2), np.float32),
        steps=np.zeros((folds, 1), np.float32),
        unsolved=np.zeros(folds, np.uint32),
        decisions=_aligned(tiles, LANES),
    )


def _aligned(rows: int, columns: int) -> Floats:
    memory = np.zeros(rows * columns + LANES, np.float32)
    start = -memory.ctypes.data // memory.itemsize % LANES
    return memory[start : start + rows * columns].reshape(rows, columns)


@_compiled
def vote(
    gram: Floats,
    members: Bools,
    train: Bools,
    costs: Floats,
    tiles: Ints,
    votes: Floats,
    work: Workspace,
) -> None:
    """Fit every pair of classes in every fold, and add its votes to (class, tile * LANES).

    ``members`` is (class, sample), ``train`` (fold, sample) and ``costs`` (fold,). A tile is a
    fold and the first of LANES neighbouring samples to predict. A class that a fold lacks loses
    to all that it has, through an intercept of +-FAR / 2.
    """
    for first in range(len(members)):
        for second in range(first + 1, len(members)):
            count = _gather(gram, members[first], members[second], work)
            _reset(members[first], train, count, work)
            _solve(costs, count, work)
            _decide(gram, costs, tiles, count, work)
            for tile in range(len(tiles)):
                won = if_above(load(work.decisions, tile, 0), full(0), full(1), full(0))
                at = tile * LANES
                store(votes, first, at, load(votes, first, at) + won)
                store(votes, second, at, load(votes, second, at) + full(1) - won)


@_inlined
def _gather(gram: Floats, first: Bools, second: Bools, work: Workspace) -> int:
    """Copy out two classes' kernel, a stretch of neighbours at a time; count their samples."""
    samples, stretches = work.samples, work.stretches
    count = found = 0
    for sample in range(len(first)):
        if first[sample] or second[sample]:
            follows = count > 0 and sample == samples[count - 1] + 1
            if not follows or count == stretches[found - 1] + LANES:
                stretches[found] = count
                found += 1
            samples[count] = sample
            count += 1
    for i in range(count):
        row = samples[i]
        for j in stretches[:found]:
            store(work.kernel, i, j, load(gram, row, samples[j]))
    return count


@_inlined
def _reset(first: Bools, train: Bools, count: int, work: Workspace) -> None:
    """Zero all weights, and pin those of samples that a fold does not train on."""
    for i in range(count):
        work.ceilings[0, i] = first[work.samples[i]]
    for fold in range(len(train)):
        trained = work.weights  # borrowed until the weights are set below
        for i in range(work.weights.shape[1]):
            trained[fold, i] = 0
        for i in range(count):
            trained[fold, i] = train[fold, work.samples[i]]
        for k in range(0, count, LANES):
            used, ceiling = load(trained, fold, k), load(work.ceilings, 0, k)
            store(work.rising, fold, k, if_above(used * ceiling, full(0), full(1), full(-FAR)))
            store(work.falling, fold, k, if_above(used, ceiling, full(-1), full(FAR)))
            store(work.weights, fold, k, full(0))
        work.unsolved[fold] = fold
        work.moves[fold, 0] = work.moves[fold, 1] = 0
        work.steps[fold, 0] = 0


@_inlined
def _solve(costs: Floats, count: int, work: Workspace) -> None:
    left = len(costs)
    for _ in range(MAX_STEPS):
        for fold in work.unsolved[:left]:
            _choose(fold, count, work)
        unsolved, left = work.unsolved[:left], 0
        for fold in unsolved:
            gap = work.extremes[fold, 0] - work.extremes[fold, 1]
            if gap >= TOLERANCE:
                _step(fold, gap, costs[fold], work)
                work.unsolved[left] = fold
                left += 1
        if not left:
            return


@_inlined
def _choose(fold: int, count: int, work: Workspace) -> None:
    """Bring the slopes up to date with the last step, and find the pair for the next."""
    i, j, step = work.moves[fold, 0], work.moves[fold, 1], spread(work.steps, fold, 0)
    top, bottom = full(-FAR), full(FAR)
    top_at = bottom_at = here = full(0)
    for k in range(0, count, LANES):
        change = load(work.kernel, j, k) - load(work.kernel, i, k)
        rise = store(work.rising, fold, k, load(work.rising, fold, k) + step * change)
        fall = store(work.falling, fold, k, load(work.falling, fold, k) + step * change)
        top_at, top = if_above(rise, top, here, top_at), maximum(rise, top)
        bottom_at, bottom = if_above(bottom, fall, here, bottom_at), minimum(fall, bottom)
        here = here + full(LANES)
    work.extremes[fold, 0], work.moves[fold, 0] = argmax(top, top_at)
    lowest, work.moves[fold, 1] = argmax(full(0) - bottom, bottom_at)
    work.extremes[fold, 1] = -lowest


@_inlined
def _step(fold: int, gap: float, cost: float, work: Workspace) -> None:
    i, j, kernel = work.moves[fold, 0], work.moves[fold, 1], work.kernel
    curvature = cost * (kernel[i, i] + kernel[j, j] - kernel[i, j] - kernel[i, j])
    rise = work.ceilings[0, i] - work.weights[fold, i]
    fall = work.weights[fold, j] - work.ceilings[0, j] + np.float32(1)
    step = min(OVERSHOOT * gap / max(curvature, SLACK * SLACK), rise, fall)
    work.weights[fold, i] += step
    work.weights[fold, j] -= step
    work.falling[fold, i], work.rising[fold, j] = work.extremes[fold, 0], work.extremes[fold, 1]
    work.rising[fold, i] -= FAR * np.float32(rise - step < SLACK)
    work.falling[fold, j] += FAR * np.float32(fall - step < SLACK)
    work.steps[fold, 0] = cost * step


@_inlined
def _intercept(fold: int, count: int, work: Workspace) -> float:
    """As libsvm: the mean slope of the free weights, or the middle of the range left open."""
    slopes = free = full(0)
    for k in range(0, count, LANES):
        slope = load(work.rising, fold, k)
        inside = if_above(load(work.falling, fold, k) - slope, full(1), full(0), full(1))
        slopes, free = slopes + inside * slope, free + inside
    if total(free):
        return total(slopes) / total(free)
    return (work.extremes[fold, 0] + work.extremes[fold, 1]) / np.float32(2)


@_inlined
def _decide(gram: Floats, costs: Floats, tiles: Ints, count: int, work: Workspace) -> None:
    """Set each tile's decision values over C, reading the Gram matrix row by row."""
    for tile in range(len(tiles)):
        fold = tiles[tile, 0]
        if not tile or fold != tiles[tile - 1, 0]:
            intercept = full(_intercept(fold, count, work) / costs[fold])
        store(work.decisions, tile, 0, intercept)
    for i in range(0, count, 4):  # weights past the count are 0
        for tile in range(len(tiles)):
            fold, start = tiles[tile, 0], tiles[tile, 1]
            part = load(work.decisions, tile, 0)
            for k in range(4):
                row = work.samples[np.uint64(i + k)]
                part = part + spread(work.weights, fold, i + k) * load(gram, row, start)
            store(work.decisions, tile, 0, part)
