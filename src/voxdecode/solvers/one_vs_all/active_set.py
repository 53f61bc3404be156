"""One label's SVMs by pivoting, for where they are near a linear programme or badly conditioned.

The objective is quadratic between the kinks where a sample crosses its margin. Each pivot holds
some samples on the margin and descends as far as it pays, which ends at a kink (hold that sample
too) or at the best point for those held (release one whose dual coefficient is outside 0 to C).
Any weights are a valid start, so one C's solution is a few pivots from the next one's.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.solvers.compiled.jit import cached
from voxdecode.solvers.compiled.loops import add, add_rows, compiled, dot, dots, put
from voxdecode.solvers.one_vs_all.workspace import JITTER, Exact

PIVOTS_PER_FEATURE = 50
STRETCH = 128  # samples; after a crossing, only its own stretch is searched again
CANCELLED = 1e-6  # of a vector's squared length; what a projection leaves below this is rough


class State(NamedTuple):
    """A problem and a place in it. Vectors over features are padded as `Exact.features` is."""

    features: Floats  # (sample, feature)
    columns: Floats  # their transpose
    margins: Floats
    signs: Floats
    worth: Floats  # what multiplies each sample's C
    weights: Floats
    held: Ints  # the samples on the margin
    rows: Floats  # their features times their signs
    inverse: Floats  # the pseudo-inverse of those rows, transposed
    shortfall: Floats  # how far each sample is from its margin
    short: Floats  # 1 for a sample short of its margin, whose dual coefficient is C, or else 0
    pull: Floats  # those samples' signed features, summed: the gradient is weights - C * pull
    # Room to work in
    descent: Floats
    direction: Floats
    duals: Floats
    overlaps: Floats
    rates: Floats
    kinks: Floats
    firsts: Ints  # the first kink in each STRETCH of samples


def pivot(
    exact: Exact, signs: Floats, worth: Floats, costs: Floats, guess: Floats, held: Ints
) -> tuple[Floats, Floats]:
    """Solve at each C in turn, from the weights ``guess`` with the ``held`` samples on the margin.

    Returns the (C, feature) weights up to the first C that fails, and the last weights reached.
    """
    rank, width = len(exact.columns), exact.features.shape[1]
    weights, (rows, inverse), count = np.zeros(width), np.zeros((2, rank, width)), 0
    weights[:rank] = guess if np.isfinite(guess).all() else 0
    if len(held):
        signed, margins = signs[held, None] * exact.features[held], exact.margins[held]
        with suppress(np.linalg.LinAlgError):
            found = np.linalg.inv(signed @ signed.T) @ signed
            if abs(found @ (margins @ signed) - margins).max() < 1e-7:  # clearly independent
                rows[: len(held)], inverse[: len(held)], count = signed, found, len(held)
                weights += (margins - signed @ weights) @ found
    path = _path(*exact, signs, worth, weights, held[:count], rows, inverse, costs)
    return path, weights[:rank]


@cached(error_model="numpy")
def _path(
    features: Floats,
    columns: Floats,
    margins: Floats,
    signs: Floats,
    worth: Floats,
    weights: Floats,
    first_held: Ints,
    rows: Floats,
    inverse: Floats,
    costs: Floats,
) -> Floats:
    (rank, n), count = columns.shape, len(first_held)
    by_sample, by_feature = np.zeros((4, n)), np.zeros((5, len(weights)))
    held, path = np.zeros(rank, np.int64), np.empty((len(costs), rank))
    state = State(
        *(features, columns, margins, signs, worth, weights, held, rows, inverse),
        *(by_sample[0], by_sample[1], by_feature[0]),
        *(by_feature[1], by_feature[2], by_feature[3], by_feature[4], by_sample[2], by_sample[3]),
        np.empty(-(-n // STRETCH), np.int64),
    )
    _measure_shortfall(state)
    for i in range(n):
        state.short[i] = state.shortfall[i] > 0
    for k in range(count):
        held[k], state.short[first_held[k]] = first_held[k], 0
    _measure_pull(state)
    for at in range(len(costs)):
        count = _descend(state, count, costs[at], at > 0)
        if count < 0:
            return path[:at]
        for k in range(rank):
            path[at, k] = weights[k]
    return path


@compiled
def _descend(state: State, count: int, cost: float, from_optimum: bool) -> int:
    """Pivot to the optimum at ``cost``. Return how many samples are then held, or -1."""
    rank, descent, direction = len(state.columns), state.descent, state.direction
    settled = from_optimum and dot(state.short, state.short) == 0  # then C moves no weight
    for pivots in range(PIVOTS_PER_FEATURE * (rank + 10)):
        put(descent, cost, state.pull)
        add(descent, -1.0, state.weights)
        at_vertex = count == rank
        if settled or at_vertex:
            at = _worst(state, count, cost)
            if at < 0:
                unmoved = from_optimum and pivots == 0
                return count if unmoved or _is_optimal(state, count, cost) else -1
            if state.duals[at] < 0:  # the duals have the opposite sign here
                _set_short(state, state.held[at], 1.0)
                add(descent, cost * state.worth[state.held[at]], state.rows[at])
            count -= 1
            _release(state, count, at)
        if at_vertex:  # one way is open, which `_release` left in `direction`
            put(direction, dot(direction, descent) / dot(direction, direction), direction)
        else:
            put(direction, 1.0, descent)
            _project(state, count, direction)
        step, sample = _line_search(state, count, cost)
        add(state.weights, step, direction)
        add(state.shortfall, -step, state.rates)
        settled = sample < 0 and step == 1
        if sample >= 0:
            _hold(state, count, sample)
            count += 1
    return -1


@compiled
def _line_search(state: State, count: int, cost: float) -> tuple[float, int]:
    """Cross kinks while that pays. Return the step and the sample whose kink ends it, or -1."""
    short, rates, kinks, n = state.short, state.rates, state.kinks, len(state.rates)
    rates[:] = 0
    add_rows(rates, 1.0, state.direction[: len(state.columns)], state.columns)
    for k in range(count):
        rates[state.held[k]] = 0
    for i in range(n):
        rates[i] *= state.signs[i]
        kinks[i] = abs(state.shortfall[i] / rates[i]) if rates[i] * (short[i] - 0.5) > 0 else 2.0
    # Bits sort as the numbers do. With the sample in the lowest, one vector loop finds the first.
    keys, firsts, low, best = kinks.view(np.int64), state.firsts, 1, 1.0
    while low < n:
        low = 2 * low + 1
    for i in range(n):
        keys[i] = keys[i] & ~low | i
    for stretch in range(len(firsts)):
        firsts[stretch] = _least(keys[stretch * STRETCH : (stretch + 1) * STRETCH])
    bend = dot(state.direction, state.direction)
    while True:
        first = _least(firsts) & low
        if not kinks[first] < best:
            return best, -1
        kink = abs(state.shortfall[first] / rates[first])
        best -= cost * state.worth[first] * abs(rates[first]) / bend
        if best <= kink:
            _set_short(state, first, 0.0)
            return kink, first
        _set_short(state, first, 1 - short[first])
        kinks[first], stretch = 2.0, first // STRETCH
        keys[first] |= first
        firsts[stretch] = _least(keys[stretch * STRETCH : (stretch + 1) * STRETCH])


@compiled
def _least(keys: Ints) -> int:
    least = np.int64(2**63 - 1)
    for i in range(len(keys)):
        least = min(least, keys[i])
    return int(least)


@compiled
def _set_short(state: State, sample: int, short: float) -> None:
    change = (short - state.short[sample]) * state.worth[sample] * state.signs[sample]
    add(state.pull, change, state.features[sample])
    state.short[sample] = short


@compiled
def _worst(state: State, count: int, cost: float) -> int:
    """Return the place of the held sample whose release descends most steeply, or -1."""
    at, steepest, duals, inverse = -1, 0.0, state.duals, state.inverse
    dots(duals[:count], inverse, state.descent)
    for k in range(count):
        excess = max(duals[k], -duals[k] - cost * state.worth[state.held[k]])
        slope = excess**2 / dot(inverse[k], inverse[k]) if excess > 0 else 0.0
        if slope > steepest:
            at, steepest = k, slope
    return at


@compiled
def _hold(state: State, count: int, sample: int) -> None:
    """Put ``sample`` after the ``count`` held ones, by Greville's update of the pseudo-inverse."""
    row, novel = state.rows[count], state.inverse[count]
    state.held[count] = sample
    put(row, state.signs[sample], state.features[sample])
    if count + 1 == len(state.columns):  # all that is new in the row lies along the last step
        dots(state.duals[:count], state.inverse, row)
        put(novel, 1 / dot(state.direction, row), state.direction)
    else:
        put(novel, 1.0, row)
        _project(state, count, novel)
        put(novel, 1 / dot(novel, novel), novel)
    for k in range(count):
        add(state.inverse[k], -state.duals[k], novel)


@compiled
def _release(state: State, last: int, at: int) -> None:
    """Drop the held sample in place ``at``. The one in place ``last`` moves there."""
    inverse, leaving, overlaps = state.inverse, state.direction, state.overlaps[:last]
    put(leaving, 1.0, inverse[at])
    state.held[at] = state.held[last]
    put(state.rows[at], 1.0, state.rows[last])
    put(inverse[at], 1.0, inverse[last])
    dots(overlaps, inverse, leaving)
    size = dot(leaving, leaving)
    for k in range(last):
        add(inverse[k], -overlaps[k] / size, leaving)


@compiled
def _project(state: State, count: int, vector: Floats) -> None:
    """Take the held rows' part out of ``vector``, and leave their coefficients in ``duals``."""
    duals, overlaps, before = state.duals[:count], state.overlaps[:count], dot(vector, vector)
    dots(duals, state.inverse, vector)
    add_rows(vector, -1.0, duals, state.rows)
    if dot(vector, vector) < CANCELLED * before:  # a second pass removes the first one's rounding
        dots(overlaps, state.inverse, vector)
        add_rows(vector, -1.0, overlaps, state.rows)
        add(duals, 1.0, overlaps)


@compiled
def _is_optimal(state: State, count: int, cost: float) -> bool:
    """Check the Karush-Kuhn-Tucker conditions afresh, free of the pivots' rounding."""
    _measure_shortfall(state)
    _measure_pull(state)
    left, shares, rounding = state.descent, state.rates, 0.0
    put(left, cost, state.pull)
    add(left, -1.0, state.weights)
    put(state.direction, 1.0, left)
    _project(state, count, state.direction)
    put(shares, 1.0, state.short)
    for k in range(count):
        limit = cost * state.worth[state.held[k]]
        shares[state.held[k]] = min(max(-state.duals[k] / limit, 0.0), 1.0)
        add(left, limit * shares[state.held[k]], state.rows[k])
    for i in range(len(shares)):
        shortfall = state.shortfall[i]
        if (shares[i] < 1 and shortfall > JITTER) or (shares[i] > 0 and shortfall < -JITTER):
            return False
        rounding += 1e-13 * cost * shares[i]
    squares = 0.0
    for column in state.columns:
        squares += dot(column, column) / len(shares)
    return dot(left, left) <= 1e-14 * dot(state.weights, state.weights) + rounding**2 * squares


@compiled
def _measure_shortfall(state: State) -> None:
    shortfall = state.shortfall
    shortfall[:] = 0
    add_rows(shortfall, 1.0, state.weights[: len(state.columns)], state.columns)
    for i in range(len(shortfall)):
        shortfall[i] = state.margins[i] - state.signs[i] * shortfall[i]


@compiled
def _measure_pull(state: State) -> None:
    signed = state.kinks
    for i in range(len(signed)):
        signed[i] = state.short[i] * state.worth[i] * state.signs[i]
    dots(state.pull[: len(state.columns)], state.columns, signed)
