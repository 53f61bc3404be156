"""One pair of classes' SVM in every fold, by sequential minimal optimisation in float32.

With signs y, kernel K and cost C, the weights ``w = y * alpha / C`` maximise ``y.w - C w.K.w / 2``
with ``sum(w) = 0`` and ``y w`` between 0 and its class's room. Each step moves weight to the
steepest sample that may rise from the flattest that may fall, until their slopes are within a
tolerance. Every fold starts from zero, so none learns from another. They share the kernel and take
turns, which lets the CPU overlap their steps.

Reading memory bounds a step, so a slope's lowest bits do extra duty. In memory, two of them say
which ways its weight may move. In the search for the steepest, a few hold the sample's number.
Slopes are kept relative to a level that follows the leaders, which makes those bits negligible.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.compiled.jit import LEAN
from voxdecode.solvers.compiled.simd import (
    LANES,
    aligned,
    full,
    if_set,
    load,
    maximum,
    minimum,
    row_maxima,
    store,
    unrolled,
    with_bits,
)

SLACK = np.float32(1e-6)  # a weight this near a bound is on it
FAR = np.float32(1e30)
MAX_STEPS = 10_000_000  # libsvm's too; a pair takes about one step per sample
MAY_RISE, MAY_FALL, FREE = 1, 2, 3
HALF, ONE = np.float32(0.5), np.float32(1)
# One pair in one fold. Its state is kept, so that it can go on to a finer tolerance.
FIT = np.dtype(
    [
        ("start", np.uint64),  # its place in the weights and slopes
        ("cost", np.float32),
        ("above", np.float32),  # the room of a positive sample's weight, and of a negative one's
        ("below", np.float32),
        ("overshoot", np.float32),
        ("riser", np.uint32),  # the samples of the last step
        ("faller", np.uint32),
        ("step", np.float32),  # its size, times C
        ("shift", np.float32),  # the level's rise with it
        ("level", np.float32),
    ],
    align=True,
)
inlined = njit(forceinline=True, **LEAN)
summing = njit(fastmath={"reassoc"}, **LEAN)  # lets sums run in lanes


class Memory(NamedTuple):
    """The state of all fits, and room to work on one pair's. Lengths are whole vectors."""

    fits: np.ndarray  # (pair, fold) of FIT
    weights: Floats  # (1, fit * sample)
    slopes: Floats
    states: Ints  # the slopes' memory, as integers
    kernel: Floats  # (sample, sample), with the positive class first
    diagonal: Floats  # (sample,)
    positive: Floats  # (sample,): 1 in the positive class, or else 0
    numbers: Ints  # (1, sample): 0, 1, 2...
    leaders: Floats  # (2 * fold, LANES): each lane's steepest rise, and its steepest fall
    winners: Floats  # (1, 2 * fold): the steepest of each row's lanes
    unsolved: Ints  # (fold,): the first few are those still at work
    support: Ints  # (sample,): the Gram matrix's rows that have a weight in one fit
    supporting: Floats  # (1, sample): their weights


def allocate(sizes: Ints, folds: int) -> Memory:
    """Make room for pairs with these numbers of samples."""
    lengths, turns = (sizes + -sizes % LANES).repeat(folds), 2 * folds + -2 * folds % LANES
    fits, size = np.zeros(len(lengths), FIT), lengths.max(initial=0)
    fits["start"] = lengths.cumsum() - lengths
    weights, slopes = aligned(2, 1, lengths.sum())
    return Memory(
        fits=fits.reshape(len(sizes), folds),
        weights=weights,
        slopes=slopes,
        states=slopes.view(np.uint32),
        kernel=aligned(size, size + LANES),
        diagonal=np.zeros(size, np.float32),
        positive=np.zeros(size, np.float32),
        numbers=np.arange(size, dtype=np.uint32)[None],
        leaders=aligned(turns, LANES),
        winners=aligned(1, turns),
        unsolved=np.zeros(folds, np.uint32),
        support=np.zeros(size, np.uint32),
        supporting=aligned(1, size),
    )


@inlined
def balance(fit: Any, cost: float, positives: int, negatives: int) -> None:
    """Share a class's total `cost` among its training samples, whatever their number.

    Each room is the other class's count over a power of 2. Both classes then fill up together with
    no rounding, which would leave one weight free and give the intercept to its class.
    """
    fit.above = fit.below = unit = 1.0
    if positives != negatives and positives and negatives:
        while 2 * unit <= max(positives, negatives):
            unit *= 2
        fit.above, fit.below = negatives / unit, positives / unit
    fit.cost = cost / max(positives, 1) / fit.above


@inlined
def begin(memory: Memory, fit: Any, positive: Bools, negative: Bools) -> None:
    """Zero a fit's weights. The masks say which of each class's samples it trains on."""
    fit.riser, fit.faller, fit.step, fit.shift, fit.level = 0, 0, 0, 0, 0
    for k in range(0, len(positive) + len(negative), LANES):
        store(memory.weights, 0, fit.start + k, store(memory.slopes, 0, fit.start + k, full(0)))
    states = memory.states[0, fit.start :]
    for i in range(len(positive)):
        states[i] = (_bits(ONE) | MAY_RISE) * positive[i]
    states = states[len(positive) :]
    for i in range(len(negative)):
        states[i] = (_bits(-ONE) | MAY_FALL) * negative[i]
    fit.overshoot = _overshoot(memory, memory.states[0, fit.start :], len(positive) + len(negative))


@summing
def _overshoot(memory: Memory, states: Ints, count: int) -> float:
    """Stepping past each line's optimum saves up to a third of the steps, if samples are alike.

    This goes from 1.04 times the optimum for unrelated samples to 1.43, where trials took the
    fewest steps. One training sample's likeness to the others stands for all.
    """
    row = 0
    while row < count - 1 and not states[row]:
        row += 1
    own, squares = memory.kernel[row, row] ** 2, np.float32(0)
    for i in range(count):
        squares += memory.kernel[row, i] ** 2 * np.float32(states[i] > 0)
    return 1.43 - 0.27 * own / (max(squares, own) - 0.3 * own + 1e-30)


@inlined
def solve(
    memory: Memory, fits: Any, wanted: Bools, positives: int, count: int, tolerance: float
) -> None:
    """Take the wanted folds' fits of the pair in the kernel to a tolerance."""
    left, tags = 0, np.uint32(1)
    while tags < count:
        tags = np.uint32(2 * tags + 1)
    for i in range(count):
        memory.positive[i], memory.diagonal[i] = i < positives, memory.kernel[i, i]
    for fold in range(len(fits)):
        memory.unsolved[left] = fold
        left += wanted[fold]
    for _ in range(MAX_STEPS):
        unrolled(_update, -(-count // LANES), (memory, fits, left, tags))
        for row in range(0, 2 * left, LANES):
            store(memory.winners, 0, row, row_maxima(memory.leaders, row, 0))
        turns, left = left, 0
        for turn in range(turns):
            fold, at = memory.unsolved[turn], np.uint32(2 * turn)
            rise, fall = memory.winners[0, at], memory.winners[0, at + np.uint32(1)]
            fits[fold].shift = HALF * (rise - fall)
            if rise + fall >= tolerance:
                _step(memory, fits[fold], _bits(rise) & tags, _bits(fall) & tags, rise + fall)
                memory.unsolved[np.uint32(left)] = fold
                left += 1
            else:
                fits[fold].step = 0
        if not left:
            return
    raise ArithmeticError("The SVM did not converge.")


@summing
def intercept(memory: Memory, fit: Any, count: int) -> float:
    """As libsvm: the mean slope of the free weights, or the middle of the range left open.

    If the fold lacks a class, that is +-FAR / 2, in the other's favour.
    """
    slopes, states = memory.slopes[0, fit.start :], memory.states[0, fit.start :]
    total = found = np.float32(0)
    for i in range(count):
        free = np.float32(states[i] & FREE == FREE)
        total, found = total + free * slopes[i], found + free
    if found:
        return fit.level + total / found
    # With a large baseline, scores are too small to show in slopes near +-1: compute them afresh.
    weights, top, bottom = memory.weights[0, fit.start :], -np.float64(FAR), np.float64(FAR)
    for i in range(count):
        score = np.float32(0)
        for k in range(count):
            score += memory.kernel[i, k] * weights[k]
        slope = 2.0 * memory.positive[i] - 1 - np.float64(fit.cost * score)
        top = max(top, slope) if states[i] & MAY_RISE else top
        bottom = min(bottom, slope) if states[i] & MAY_FALL else bottom
    return (top + bottom) / 2


@inlined
def _update(vectors: int, memory: Memory, fits: Any, turns: int, tags: int) -> None:
    """Bring the unsolved fits' slopes up to date with their steps, and find each lane's leaders."""
    for turn in range(turns):
        fit, kernel = fits[memory.unsolved[turn]], memory.kernel
        i, j, step, shift = fit.riser, fit.faller, full(fit.step), full(fit.shift)
        start, top, bottom = np.int64(fit.start), full(-FAR), full(FAR)
        fit.level += fit.shift
        for k in range(0, vectors * LANES, LANES):
            old = load(memory.slopes, 0, start + k)
            new = old + (step * (load(kernel, j, k) - load(kernel, i, k)) - shift)
            store(memory.slopes, 0, start + k, with_bits(new, FREE, old))
            new = with_bits(new, tags, load(memory.numbers, 0, k))
            top = maximum(if_set(old, MAY_RISE, new, full(-FAR)), top)
            bottom = minimum(if_set(old, MAY_FALL, new, full(FAR)), bottom)
        store(memory.leaders, 2 * turn, 0, top)
        store(memory.leaders, 2 * turn + 1, 0, full(0) - bottom)


@inlined
def _step(memory: Memory, fit: Any, i: int, j: int, gap: float) -> None:
    weights, states, a, b = memory.weights[0], memory.states[0], fit.start + i, fit.start + j
    curvature = memory.diagonal[i] + memory.diagonal[j] - memory.kernel[i, j] - memory.kernel[i, j]
    rise = memory.positive[i] * fit.above - weights[a]
    fall = weights[b] - memory.positive[j] * fit.below + fit.below
    step = min(fit.overshoot * gap / max(fit.cost * curvature, SLACK * SLACK), rise, fall)
    weights[a] += step
    weights[b] -= step
    states[a] = (states[a] | FREE) - MAY_RISE * (rise - step < SLACK)
    states[b] = (states[b] | FREE) - MAY_FALL * (fall - step < SLACK)
    fit.riser, fit.faller, fit.step = i, j, fit.cost * step


@inlined
def _bits(number: float) -> Any:
    return np.float32(number).view(np.uint32)
