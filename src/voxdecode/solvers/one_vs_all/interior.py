"""Many SVMs on few features, by an interior-point method in float32.

Near a linear programme, splitting takes hundreds of steps and this takes about five. All problems'
Hessians are one matrix product, and are factorised LANES at a time. Each objective is divided by C.
"""

from typing import Any

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.compiled.algebra import ROWS, solve
from voxdecode.solvers.compiled.packed import NO, WIDTH, multiply
from voxdecode.solvers.compiled.simd import LANES
from voxdecode.solvers.compiled.single import ONE, compiled, f32, is_finite, lean
from voxdecode.solvers.one_vs_all.hessians import Pairs, factorise_lanes, weigh
from voxdecode.solvers.one_vs_all.interior_steps import (
    DUAL,
    POINT_ROWS,
    aim,
    centre,
    correct,
    follow,
    stiffen,
    take,
)
from voxdecode.solvers.one_vs_all.splitting_steps import (
    ROUNDING,
    TOLERANCE,
    UNKNOWN,
    Space,
    State,
    score_sizes,
    unsettled,
)
from voxdecode.solvers.one_vs_all.workspace import Workspace

FEATURES = range(8, 140)  # with fewer, pivots are quicker; a step's cost grows with their square
LEAST_WORK = 1500  # labels times samples; with less, most lanes are idle and pivots are quicker
# C times a sample's squared length. Times GIVE, it caps that sample's weight in the Hessian at what
# float32 can add to the penalty. Past the limit, the cap would stall the steps.
MOST_LEVERAGE, GIVE = 1e3, 2e-6
CAUTION = 4  # the error over the last step's size, of which the worst held-out score's is about 1.5
MAX_STEPS = 20


def suits(space: Workspace, labels: int, costs: Floats) -> bool:
    """Whether this method is quick and precise enough for SVMs at these values of C."""
    leverage = costs.max(initial=0) * _squared_length(space.lengths, space.spectrum)
    n, rank = space.features.shape
    return rank in FEATURES and labels * n >= LEAST_WORK and leverage <= MOST_LEVERAGE


@compiled
def _squared_length(lengths: Floats, spectrum: Floats) -> Any:
    """A typical sample's, without the last feature: an intercept's length does no harm."""
    return (lengths**2).mean() * spectrum[: max(len(spectrum) - 1, 1)].sum() / len(lengths)


@compiled
def advance(
    points: Floats,
    pairs: Pairs,
    rows: Ints,
    steps: int,
    state: State,
    space: Space,
    positive: Bools,
    doubtful: Bools,
) -> Ints:
    """As splitting's `advance`, from where that left each row."""
    problems, _, _, duals, weights, signs, worth = state
    score, _, probe, lengths, spectrum, blank = space
    scaled, scale, n = signs * lengths, lengths.mean(), len(lengths)
    give = GIVE * _squared_length(lengths, spectrum)
    _begin(rows[problems["newtons"][rows] == 0], state, points, scaled, score, scale)
    stiffness = np.empty((len(rows), n), f32)
    hessians = np.zeros((len(pairs.cells) // WIDTH, len(rows) + -len(rows) % LANES, WIDTH), f32)
    ridges, every = np.ones(LANES, f32), np.arange(len(rows))
    room = _room(n, len(spectrum))
    rows, stuck, n_stuck = rows.copy(), np.empty_like(rows), 0
    for _ in range(steps):
        if not len(rows):
            break
        for at, row in enumerate(rows):
            stiffen(points[row], f32(give * problems[row].cost), stiffness[at])
        weigh(pairs, stiffness, every[: len(rows)], hessians)
        for first in range(0, len(rows), LANES):
            some = rows[first : first + LANES]
            for lane, row in enumerate(some):
                ridges[lane] = ONE / problems[row].cost
            factorise_lanes(pairs, hessians, first, ridges)
            _step(some, state, space, points, stiffness[first:], scaled, pairs.system, room)
        count = 0
        for row in rows:
            problem = problems[row]
            _judge(problem, weights[row], spectrum, n, scale)
            for i in range(n):
                duals[row, i] = problem.cost * points[row, DUAL, i] / worth[problem.label, i]
            if problem.newtons >= MAX_STEPS or not is_finite(problem.change):
                stuck[n_stuck], n_stuck = row, n_stuck + 1
            else:
                rows[count], count = row, count + 1
        rows = unsettled(rows[:count], problems, weights, probe, blank, positive, doubtful)
    return stuck[:n_stuck]


@compiled
def _room(n: int, rank: int) -> Any:
    """Return what `_step` works in. Counting references to its own arrays would slow it."""
    pulls, moves = np.empty((LANES, n), f32), np.empty((LANES, n + -n % WIDTH), f32)
    directions = np.empty((LANES, rank + -rank % WIDTH), f32)
    aims, changes = np.empty((LANES, 2, n), f32), np.empty((POINT_ROWS, n), f32)
    sides = np.empty((ROWS * (rank + 2), LANES), f32)
    return pulls, moves, directions, aims, changes, sides, np.arange(LANES)


@compiled
def _begin(
    rows: Ints, state: State, points: Floats, scaled: Floats, score: Floats, scale: Any
) -> None:
    problems, _, _, duals, weights, _, worth = state
    fitted = np.empty((len(rows), len(score) * WIDTH), f32)
    multiply(weights, rows, score, fitted, NO, NO)
    for at, row in enumerate(rows):
        problem = problems[row]
        problem.patience, problem.largest = 0, problem.cost
        margins = fitted[at, : scaled.shape[1]] * scaled[problem.label]
        barrier = f32(min(max(0.15 * problem.size * scale, 1e-5), 0.1))  # found by trial
        centre(points[row], margins, duals[row] / problem.cost, worth[problem.label], barrier)


@lean
def _step(
    rows: Ints,
    state: State,
    space: Space,
    points: Floats,
    stiffness: Floats,
    scaled: Floats,
    system: Floats,
    room: Any,
) -> None:
    """Move up to LANES problems, and record the larger of the two Newton steps' sizes."""
    (problems, _, _, _, weights, _, worth), (score, project, _, lengths, spectrum, _) = state, space
    pulls, moves, directions, aims, changes, sides, every = room
    n, rank, lanes = len(lengths), len(spectrum), every[: len(rows)]
    aims[:], sides[:] = 0, 0
    for predicting in (True, False):
        for lane, row in enumerate(rows):
            aim(points[row], stiffness[lane], aims[lane], scaled[problems[row].label], pulls[lane])
        multiply(pulls, lanes, project, directions, NO, NO)
        for lane, row in enumerate(rows):
            penalty = ONE / problems[row].cost
            for j in range(rank):
                sides[j, lane] = directions[lane, j] - penalty * weights[row, j]
        solve(system, rank + rank % 2, sides)
        for lane in lanes:
            for j in range(rank):
                directions[lane, j] = sides[j, lane]
        multiply(directions, lanes, score, moves, NO, NO)
        for lane, row in enumerate(rows):
            problem, point, direction = problems[row], points[row], directions[lane]
            signs = scaled[problem.label]
            steps = follow(point, stiffness[lane], aims[lane], signs, moves[lane], changes)
            size = np.hypot(*score_sizes(direction, spectrum, n))
            if predicting:
                problem.change = size
                correct(point, changes, steps, worth[problem.label], aims[lane])
            else:
                problem.change = max(size, problem.change)
                take(point, changes, steps)
                for j in range(rank):
                    weights[row, j] += steps[0] * direction[j]


@compiled
def _judge(problem: Any, weights: Floats, spectrum: Floats, n: int, scale: Any) -> None:
    """Estimate the error from the last step. The first one, and long ones, say less."""
    problem.newtons += 1
    problem.size, top = score_sizes(weights, spectrum, n)
    error = CAUTION * problem.change * (1 + 3 * problem.change * scale)
    noise = ROUNDING * (problem.size + top)
    converged = error <= TOLERANCE * problem.size or problem.change <= noise
    problem.error = UNKNOWN if problem.newtons == 1 else 0.0 if converged else error
