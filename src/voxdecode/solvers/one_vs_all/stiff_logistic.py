"""Logistic regression along large values of C, by conjugate gradients in float32.

There the classes are barely separable, splitting takes hundreds of steps, and the weights move
smoothly with log C. So each C starts where the last ones point, and a Hessian serves as the
preconditioner for as long as it keeps the steps shrinking fast. All labels advance together.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.solvers.compiled.packed import multiply
from voxdecode.solvers.compiled.simd import LANES, aligned, full, load, spread, store
from voxdecode.solvers.compiled.single import ONE, ZERO, compiled, f32, inlined
from voxdecode.solvers.one_vs_all.pushes import miss_probability
from voxdecode.solvers.one_vs_all.splitting_steps import TOLERANCE, UNKNOWN
from voxdecode.solvers.one_vs_all.workspace import Workspace

MAX_STEPS = 60
ROUGH = 0.1  # at the first C, a step that moves the scores this far calls for a new Hessian
SLOW = 0.6  # so does a step that is this share of the last one


def follow(
    space: Workspace, signs: Floats, worth: Floats, costs: Floats, guess: Floats, signs_only: bool
) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Yield each rising C's (label, feature) weights, (label, sample) duals and scores' errors.

    With ``signs_only``, a fit stops once its error covers no held-out score. The error is 0 for a
    fit that converged, and UNKNOWN for one that failed.
    """
    rank, labels, scaled = guess.shape[1], np.arange(len(signs)), signs * space.lengths
    factors = aligned(len(signs), rank, rank + -rank % (2 * LANES))
    stale = np.ones(len(signs), bool)
    known: list[tuple[float, Floats]] = []
    for cost in costs:
        weights = _extrapolated(known, np.log(cost)) if known else np.nan_to_num(guess)
        margins = scaled * space.score.after(weights, labels)[:, : signs.shape[1]]
        limits, misses = f32(cost) * worth, _misses(margins)
        directions, solved = np.zeros((2, *weights.shape), f32)
        changes, errors, rows = np.full(len(signs), np.inf), np.full(len(signs), UNKNOWN), labels
        slopes = np.full(len(signs), np.inf, f32)
        for _ in range(MAX_STEPS):
            renewed = rows[stale[rows]]
            bends = limits[renewed] * misses[renewed] * (1 - misses[renewed]) * space.lengths**2
            _factorise(space.whitened_columns, space.project.panels, bends, renewed, factors)
            slopes[renewed] = np.inf
            descents = space.project.after(scaled * limits * misses, rows)
            _conjugate(rows, descents, factors, weights, solved, slopes, directions)
            moves = space.score.after(directions, rows)
            change = _search(rows, moves, scaled, limits, directions, weights, margins, misses)
            rate = change / changes[rows]
            stale[rows] = (rate > SLOW) & ~stale[rows] | (change > (np.inf if known else ROUGH))
            size = np.sqrt(weights[rows] ** 2 @ space.spectrum / signs.shape[1])
            error = np.where(
                np.isfinite(changes[rows]), 2 * change / (1.05 - rate.clip(0, 1)), UNKNOWN
            )
            error[error <= TOLERANCE * size] = 0
            changes[rows], errors[rows], done = change, error, error == 0
            if signs_only:
                held = abs(space.probe.after(weights, rows)[:, : len(space.blank)][:, ~space.blank])
                done |= error < np.minimum(held.min(axis=1, initial=np.inf), 0.03 * size)
            if not len(rows := rows[~done]):
                break
        errors[rows] = UNKNOWN
        known = [*known[-1:], (np.log(cost), weights)]
        yield weights, f32(cost) * misses, errors


def _extrapolated(known: list[tuple[float, Floats]], log_cost: float) -> Floats:
    (before, first), (last, second) = known[0], known[-1]
    return np.nan_to_num(second + f32((log_cost - last) / (last - before or 1)) * (second - first))


@inlined
def _miss(margin: Any) -> Any:
    miss = miss_probability(abs(margin))
    return miss if margin > ZERO else ONE - miss


@compiled
def _misses(margins: Floats) -> Floats:
    misses = np.empty_like(margins)
    for row in range(len(margins)):
        for i in range(margins.shape[1]):
            misses[row, i] = _miss(margins[row, i])
    return misses


@compiled
def _factorise(columns: Floats, panels: Floats, bends: Floats, rows: Ints, factors: Floats) -> None:
    """Set each row's factor to the lower triangle L for which its Hessian is ``L.T @ L``."""
    left, every = np.empty_like(columns), np.arange(len(columns))
    for at in range(len(rows)):
        lower = factors[rows[at]]
        for k in range(len(columns)):
            for i in range(columns.shape[1]):
                left[k, i] = columns[k, i] * bends[at, i]
        multiply(left, every, panels, lower, False, True)
        for j in range(len(lower) - 1, -1, -1):
            floor = ONE + f32(1e-6) * lower[j, j]  # the penalty, and what rounding may have taken
            for first in range(0, j + 1, 2 * LANES):
                a, b = load(lower, j, first), load(lower, j, first + LANES)
                for k in range(j + 1, len(lower)):
                    a = a - spread(lower, k, j) * load(lower, k, first)
                    b = b - spread(lower, k, j) * load(lower, k, first + LANES)
                store(lower, j, first, a)
                store(lower, j, first + LANES, b)
            pivot = np.sqrt(max(lower[j, j], ZERO) + floor)
            for first in range(0, j + 1, LANES):
                store(lower, j, first, load(lower, j, first) * full(ONE / pivot))
            lower[j, j], lower[j, j + 1 :] = pivot, 0


@compiled
def _conjugate(
    rows: Ints,
    descents: Floats,
    factors: Floats,
    weights: Floats,
    solved: Floats,
    slopes: Floats,
    directions: Floats,
) -> None:
    """Set the next directions by Polak and Ribière's rule; an infinite slope starts afresh."""
    rank = weights.shape[1]
    new = np.empty(rank, f32)
    for at in range(len(rows)):
        row, descent, lower = rows[at], descents[at], factors[rows[at]]
        for j in range(rank):
            new[j] = descent[j] = descent[j] - weights[row, j]
        for j in range(rank - 1, -1, -1):
            new[j] = value = new[j] / lower[j, j]
            for k in range(j):
                new[k] -= value * lower[j, k]
        slope = turn = ZERO
        for j in range(rank):
            value = new[j]
            for k in range(j):
                value -= lower[j, k] * new[k]
            new[j] = value / lower[j, j]
            slope += descent[j] * new[j]
            turn += descent[j] * (new[j] - solved[row, j])
        keep = max(turn, ZERO) / slopes[row] if ZERO < slopes[row] < f32(1e37) else ZERO
        slopes[row] = slope
        for j in range(rank):
            solved[row, j], directions[row, j] = new[j], new[j] + keep * directions[row, j]


@compiled
def _search(
    rows: Ints,
    moves: Floats,
    scaled: Floats,
    limits: Floats,
    directions: Floats,
    weights: Floats,
    margins: Floats,
    misses: Floats,
) -> Floats:
    """Go to the best point along each direction, and return the RMS change of the scores."""
    n, changes = margins.shape[1], np.empty(len(rows))
    for at in range(len(rows)):
        row, move = rows[at], moves[at]
        direction, margin, miss, limit = directions[row], margins[row], misses[row], limits[row]
        along = length = squares = ZERO
        for j in range(len(direction)):
            along += direction[j] * weights[row, j]
            length += direction[j] * direction[j]
        for i in range(n):
            squares += move[i] * move[i]
            move[i] *= scaled[row, i]
        low, high, step = ZERO, f32(16), ONE
        for tries in range(12):  # Newton's method, kept within a bracket
            slope, bend = along + step * length, length
            for i in range(n):
                miss[i] = _miss(margin[i] + step * move[i])
                slope -= limit[i] * miss[i] * move[i]
                bend += limit[i] * miss[i] * (ONE - miss[i]) * move[i] * move[i]
            if abs(slope) <= f32(0.02) * step * bend or tries == 11:
                break
            low, high = (low, step) if slope > 0 else (step, high)
            step -= slope / bend
            step = step if low < step < high else (low + high) * f32(0.5)
        for i in range(n):
            margin[i] += step * move[i]
        for j in range(len(direction)):
            weights[row, j] += step * direction[j]
        changes[at] = max(step, ONE) * np.sqrt(squares / n)
    return changes
