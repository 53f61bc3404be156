"""One label's SVM by pivoting, for where it is close to a linear programme or badly conditioned.

The objective is quadratic between the kinks where a sample crosses its margin. Each pivot holds
some samples on the margin and descends as far as it pays, which ends at a kink (hold that sample
too) or at the best point for those held (release one whose dual coefficient is outside 0 to C).
Any weights are a valid start, so one C's solution is a few pivots from the next one's.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.solvers.compiled.loops import add, combine, compiled, dot, dots

# With a rare label, a whole class can lie on the margin. Margins that differ a little cannot tie.
JITTER = 1e-8
PIVOTS_PER_FEATURE = 50


class ActiveSet(NamedTuple):
    """A problem and a place in it, which `descend` moves."""

    features: Floats  # (sample, feature)
    columns: Floats  # their contiguous transpose
    signs: Floats
    worth: Floats  # what multiplies each sample's C
    margins: Floats
    weights: Floats
    short: Floats  # 1 for a sample short of its margin, whose dual coefficient is C, or else 0
    held: Ints  # the samples on the margin, then -1s
    rows: Floats  # their features times their signs
    inverse: Floats  # the pseudo-inverse of those rows, transposed


def begin(
    features: Floats,
    columns: Floats,
    signs: Floats,
    guess: Floats,
    held: Ints,
    worth: Floats | float = 1.0,
) -> ActiveSet:
    """Start from the weights ``guess``, moved so that the ``held`` samples lie on their margins.

    Holds none if their features are not clearly independent.
    """
    n, rank = features.shape
    weights = guess.astype(float) if np.isfinite(guess).all() else np.zeros(rank)
    margins = 1 + JITTER * np.sin(np.arange(n) ** 2)
    places, (rows, inverse) = np.full(rank, -1), np.zeros((2, rank, rank))
    signed = signs[held, None] * features[held]
    with suppress(np.linalg.LinAlgError):
        found = np.linalg.inv(signed @ signed.T) @ signed
        if np.allclose(found @ (margins[held] @ signed), margins[held], rtol=1e-7):
            places[: len(held)], rows[: len(held)], inverse[: len(held)] = held, signed, found
            weights += (margins[held] - signed @ weights) @ found
    short = 1.0 * (signs * (features @ weights) < margins)
    short[places[places >= 0]] = 0
    problem = features, columns, signs.astype(float), worth * np.ones(n), margins
    return ActiveSet(*problem, weights, short, places, rows, inverse)


@compiled
def descend(state: ActiveSet, cost: float) -> bool:
    """Pivot to the optimum at ``cost``. Return False, and spoil ``state``, if that fails."""
    count, rank, settled = (state.held >= 0).sum(), len(state.weights), False
    shortfall, descent = _shortfall(state), _descent(state, state.short, cost)
    for _ in range(PIVOTS_PER_FEATURE * (rank + 10)):
        if settled or count == rank:
            duals = dots(state.inverse[:count], -descent)
            at = _worst(duals, state, cost)
            if at < 0:
                return _is_optimal(state, -_project(state, count, descent)[1], cost)
            if duals[at] > 0:
                state.short[state.held[at]] = 1
                add(descent, cost * state.worth[state.held[at]], state.rows[at])
            count -= 1
            _release(state, count, at)
        direction = _project(state, count, descent)[0]
        rates = state.signs * combine(direction, state.columns)
        for sample in state.held[:count]:
            rates[sample] = 0
        step, sample = _line_search(
            state, shortfall, rates, descent, dot(direction, direction), cost
        )
        add(state.weights, step, direction)
        add(descent, -step, direction)
        add(shortfall, -step, rates)
        settled = sample < 0 and step == 1
        if sample >= 0:
            _hold(state, count, sample)
            count += 1
    return False


@compiled
def _line_search(
    state: ActiveSet, shortfall: Floats, rates: Floats, descent: Floats, bend: float, cost: float
) -> tuple[float, int]:
    """Cross kinks while that pays. Return the step and the sample whose kink ends it, or -1."""
    short, kinks, best = state.short, np.empty(len(rates)), 1.0
    for i in range(len(rates)):
        approaching = rates[i] * (short[i] - 0.5) > 0
        kinks[i] = abs(shortfall[i] / rates[i]) if approaching else np.inf
    while True:
        i = int(np.argmin(kinks.view(np.int64)))  # in the same order, and quicker to compare
        if not kinks[i] < best:
            return best, -1
        best -= cost * state.worth[i] * abs(rates[i]) / bend
        now = 0.0 if best <= kinks[i] else 1 - short[i]
        add(descent, cost * state.worth[i] * (now - short[i]) * state.signs[i], state.features[i])
        short[i] = now
        if best <= kinks[i]:
            return kinks[i], i
        kinks[i] = np.inf


@compiled
def _worst(duals: Floats, state: ActiveSet, cost: float) -> int:
    """Return the place of the held sample whose release descends most steeply, or -1."""
    at, steepest, inverse = -1, 0.0, state.inverse
    for k in range(len(duals)):
        excess = max(-duals[k], duals[k] - cost * state.worth[state.held[k]])
        slope = excess**2 / dot(inverse[k], inverse[k]) if excess > 0 else 0.0
        if slope > steepest:
            at, steepest = k, slope
    return at


@compiled
def _hold(state: ActiveSet, count: int, sample: int) -> None:
    """Put ``sample`` after the ``count`` held ones, by Greville's update of the pseudo-inverse."""
    inverse, row = state.inverse, state.signs[sample] * state.features[sample]
    novel, overlaps = _project(state, count, row)
    state.held[count], size = sample, dot(novel, novel)
    for k in range(len(row)):
        state.rows[count, k], inverse[count, k] = row[k], novel[k] / size
    for k in range(count):
        add(inverse[k], -overlaps[k], inverse[count])


@compiled
def _release(state: ActiveSet, last: int, at: int) -> None:
    """Drop the held sample in place ``at``. The one in place ``last`` moves there."""
    inverse, leaving = state.inverse, state.inverse[at].copy()
    state.held[at], state.held[last] = state.held[last], -1
    for k in range(len(leaving)):
        state.rows[at, k], inverse[at, k] = state.rows[last, k], inverse[last, k]
    size = dot(leaving, leaving)
    for k in range(last):
        add(inverse[k], -dot(inverse[k], leaving) / size, leaving)


@compiled
def _project(state: ActiveSet, count: int, vector: Floats) -> tuple[Floats, Floats]:
    """Split ``vector`` into a part orthogonal to the held rows, and coefficients of them."""
    rest, total = vector.copy(), np.zeros(count)
    for _ in range(2):  # the second pass removes the first one's rounding
        overlaps = dots(state.inverse[:count], rest)
        add(rest, -1.0, combine(overlaps, state.rows[:count]))
        add(total, 1.0, overlaps)
    return rest, total


@compiled
def _is_optimal(state: ActiveSet, duals: Floats, cost: float) -> bool:
    """Check the Karush-Kuhn-Tucker conditions afresh, free of the pivots' rounding."""
    shares, shortfall = state.short.copy(), _shortfall(state)
    for k in range(len(duals)):
        shares[state.held[k]] = min(max(duals[k] / (cost * state.worth[state.held[k]]), 0.0), 1.0)
    for i in range(len(shares)):
        if (shares[i] < 1 and shortfall[i] > JITTER) or (shares[i] > 0 and shortfall[i] < -JITTER):
            return False
    left, flat = _descent(state, shares, cost), state.features.ravel()
    rounding = (1e-13 * cost * shares.sum()) ** 2 * dot(flat, flat) / len(shares)
    return dot(left, left) <= 1e-14 * dot(state.weights, state.weights) + rounding


@compiled
def _shortfall(state: ActiveSet) -> Floats:
    return state.margins - state.signs * combine(state.weights, state.columns)


@compiled
def _descent(state: ActiveSet, shares: Floats, cost: float) -> Floats:
    """Return minus the gradient, given each sample's dual coefficient as a share of C."""
    return cost * combine(shares * state.worth * state.signs, state.features) - state.weights
