"""One pair of classes' SVM in every fold, by sequential minimal optimisation in float32.

With signs y, kernel K and cost C, the weights ``w = y * alpha / C`` maximise ``y.w - C w.K.w / 2``
with ``sum(w) = 0`` and ``0 <= y w <= 1``. Each step moves weight to the steepest sample that may
rise from the flattest that may fall, until their slopes are within libsvm's tolerance. Every fold
starts from zero, so none learns from another. They share the kernel and take turns, which lets the
CPU overlap their steps.

Reading memory bounds a step, so a slope's lowest bits do extra duty. In memory, two of them say
which ways its weight may move. In the search for the steepest, a few hold the sample's number.
Slopes are kept relative to a level that follows the leaders, which makes those bits negligible.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.jit import LEAN
from voxdecode.solvers.simd import (
    LANES,
    aligned,
    full,
    if_set,
    load,
    maximum,
    minimum,
    row_maxima,
    store,
    with_bits,
)

TOLERANCE = np.float32(1e-3)
OVERSHOOT = np.float32(1.45)  # stepping past each line's optimum saves a third of the steps
SLACK = np.float32(1e-6)  # a weight this near a bound is on it
FAR = np.float32(1e30)
MAX_STEPS = 10_000_000  # libsvm's too; a pair takes about one step per sample
MAY_RISE, MAY_FALL, FREE = 1, 2, 3
HALF, ONE = np.float32(0.5), np.float32(1)
FOLD = np.dtype(
    [
        ("cost", np.float32),
        ("riser", np.uint32),  # the samples of the last step
        ("faller", np.uint32),
        ("step", np.float32),  # its size, times C
        ("shift", np.float32),  # the level's rise with it
        ("level", np.float32),
    ],
    align=True,
)
inlined = njit(forceinline=True, **LEAN)


class Pair(NamedTuple):
    """Memory for one pair of classes at a time. Rows are padded to whole vectors."""

    kernel: Floats  # (sample, sample), with the positive class first
    trained: Bools  # (fold, sample)
    weights: Floats  # (fold, sample)
    diagonal: Floats  # (sample,)
    ceilings: Floats  # (sample,): a weight's upper bound; the lower is 1 less
    numbers: Ints  # (1, sample): 0, 1, 2...
    slopes: Floats  # (fold, sample)
    states: Ints  # the slopes' memory, as integers
    leaders: Floats  # (2 * fold, LANES): each lane's steepest rise, and its steepest fall
    winners: Floats  # (1, 2 * fold): the steepest of each row's lanes
    folds: np.ndarray  # of FOLD
    unsolved: Ints  # (fold,): the first few are those still at work


def pair_memory(samples: int, folds: int) -> Pair:
    """Allocate for pairs of up to so many samples."""
    size, turns = samples + -samples % LANES, 2 * folds + -2 * folds % LANES
    weights, slopes = aligned(2, folds, size)
    return Pair(
        kernel=aligned(samples, size + LANES),
        trained=np.zeros((folds, size), bool),
        weights=weights,
        diagonal=np.zeros(size, np.float32),
        ceilings=np.zeros(size, np.float32),
        numbers=np.arange(size, dtype=np.uint32)[None],
        slopes=slopes,
        states=slopes.view(np.uint32),
        leaders=aligned(turns, LANES),
        winners=aligned(1, turns),
        folds=np.zeros(folds, FOLD),
        unsolved=np.zeros(folds, np.uint32),
    )


@inlined
def solve(pair: Pair, costs: Floats, positives: int, count: int) -> None:
    """Fit the first ``count`` samples of the kernel, in each fold that trains on them."""
    _begin(pair, costs, positives, count)
    left, tags = len(costs), np.uint32(1)
    while tags < count:
        tags = np.uint32(2 * tags + 1)
    for _ in range(MAX_STEPS):
        for turn in range(left):
            _update(pair, pair.unsolved[turn], turn, count, tags)
        for row in range(0, 2 * left, LANES):
            store(pair.winners, 0, row, row_maxima(pair.leaders, row, 0))
        turns, left = left, 0
        for turn in range(turns):
            fold, at = pair.unsolved[turn], np.uint32(2 * turn)
            rise, fall = pair.winners[0, at], pair.winners[0, at + np.uint32(1)]
            pair.folds[fold].shift = HALF * (rise - fall)
            if rise + fall >= TOLERANCE:
                _step(pair, fold, _bits(rise) & tags, _bits(fall) & tags, rise + fall)
                pair.unsolved[np.uint32(left)] = fold
                left += 1
        if not left:
            return


@inlined
def _begin(pair: Pair, costs: Floats, positives: int, count: int) -> None:
    """Zero all weights, and pin those of samples that a fold does not train on."""
    for i in range(count):
        pair.ceilings[i], pair.diagonal[i] = i < positives, pair.kernel[i, i]
    for fold in range(len(costs)):
        state, states = pair.folds[fold], pair.states[fold]
        state.cost, pair.unsolved[fold] = costs[fold], fold
        state.riser = state.faller = state.step = state.shift = state.level = 0
        for i in range(len(states)):
            slope = _bits(ONE) | MAY_RISE if i < positives else _bits(-ONE) | MAY_FALL
            states[i], pair.weights[fold, i] = slope * (pair.trained[fold, i] & (i < count)), 0


@njit(fastmath={"reassoc"}, **LEAN)
def intercept(pair: Pair, fold: int) -> float:
    """As libsvm: the mean slope of the free weights, or the middle of the range left open.

    If the fold lacks a class, that is +-FAR / 2, in the other's favour.
    """
    total = count = np.float32(0)
    for i in range(pair.slopes.shape[1]):
        free = np.float32(pair.states[fold, i] & FREE == FREE)
        total, count = total + free * pair.slopes[fold, i], count + free
    return pair.folds[fold].level + (total / count if count else pair.folds[fold].shift)


@inlined
def _update(pair: Pair, fold: int, turn: int, count: int, tags: int) -> None:
    """Bring the slopes up to date with the last step, and find each lane's leaders."""
    state, kernel = pair.folds[fold], pair.kernel
    i, j, step, shift = state.riser, state.faller, full(state.step), full(state.shift)
    state.level += state.shift
    top, bottom = full(-FAR), full(FAR)
    for k in range(0, count, LANES):
        old = load(pair.slopes, fold, k)
        new = old + (step * (load(kernel, j, k) - load(kernel, i, k)) - shift)
        store(pair.slopes, fold, k, with_bits(new, FREE, old))
        new = with_bits(new, tags, load(pair.numbers, 0, k))
        top = maximum(if_set(old, MAY_RISE, new, full(-FAR)), top)
        bottom = minimum(if_set(old, MAY_FALL, new, full(FAR)), bottom)
    store(pair.leaders, 2 * turn, 0, top)
    store(pair.leaders, 2 * turn + 1, 0, full(0) - bottom)


@inlined
def _step(pair: Pair, fold: int, i: int, j: int, gap: float) -> None:
    state, weights, states = pair.folds[fold], pair.weights[fold], pair.states[fold]
    curvature = pair.diagonal[i] + pair.diagonal[j] - pair.kernel[i, j] - pair.kernel[i, j]
    rise, fall = pair.ceilings[i] - weights[i], weights[j] - pair.ceilings[j] + ONE
    step = min(OVERSHOOT * gap / max(state.cost * curvature, SLACK * SLACK), rise, fall)
    weights[i] += step
    weights[j] -= step
    states[i] = (states[i] | FREE) - MAY_RISE * (rise - step < SLACK)
    states[j] = (states[j] | FREE) - MAY_FALL * (fall - step < SLACK)
    state.riser, state.faller, state.step = i, j, state.cost * step


@inlined
def _bits(number: float) -> Any:
    return np.float32(number).view(np.uint32)
