"""The compiled halves of one step of ``splitting.Batch``, which explains the method.

Everything is float32. Arrays named after the batch's own hold every problem; the others hold the
problems in ``rows``, in that order.
"""

from typing import Any

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.compiled.packed import NO, WIDTH, multiply
from voxdecode.solvers.compiled.single import (
    ONE,
    TINY,
    ZERO,
    bits,
    compiled,
    f32,
    inlined,
    is_finite,
)
from voxdecode.solvers.one_vs_all.pushes import hinge_pushes, logistic_pushes

TOLERANCE = 1e-4  # on a converged problem's estimated error, relative to its size
ROUNDING = 1e-6  # the relative change that float32 can keep up for ever at a fixed point
UNKNOWN = 1e30  # the error before there is a trend to judge it by

# Scores here are whitened: each sample's is divided by the root of its metric.
PROBLEM = np.dtype(
    [
        ("label", np.int32),
        ("steps", np.int32),
        ("patience", np.int32),  # the steps after which another method takes over
        ("newtons", np.int32),  # the interior-point method's steps
        ("cost", np.float32),
        ("ridge", np.float32),  # the strength of the linear half
        ("floor", np.float32),  # a weaker ridge would freeze the duals, which looks converged
        ("give", np.float32),  # how far a sample's own dual coefficient moves its margin
        ("damping", np.float32),
        ("mismatch", np.float32),  # RMS disagreement of the two halves
        ("change", np.float32),  # the mismatch, together with the scores' last move
        ("size", np.float32),  # RMS training score, without the top direction or intercept
        ("largest", np.float32),  # of the dual coefficients
        ("suspect", np.float32),  # past this, the largest may hide a creep
        ("error", np.float32),  # a generous estimate of the scores' RMS error; 0 once converged
        ("settled", np.bool_),  # whether that error covers no held-out score
    ],
    align=True,
)
# A batch's problems, targets, gaps, duals, weights, signs and worth
State = tuple[Any, Floats, Floats, Floats, Floats, Floats, Floats]
# A workspace's score, project and probe panels, lengths, spectrum and blank
Space = tuple[Floats, Floats, Floats, Floats, Floats, Bools]


@inlined
def _adapt(problem: Any, hinge: bool, free: Any, secant: Any) -> None:
    """Match the ridge to the share of samples on the margin, and damp steps that overshoot."""
    free = min(max(free, 0.005 if hinge else 1e-9), 0.98)
    ridge = max(problem.give * (1 - free) / free, problem.floor)
    if problem.steps > 1:
        problem.damping = min(max(problem.damping * min(secant, 1.3), 0.2), 1.0)
        if hinge:  # its share jumps about, so go half way
            ridge = np.sqrt(ridge * problem.ridge)
    problem.ridge = ridge


@inlined
def _distance_left(change: Any, previous: Any, size: Any, steps: Any, n: int) -> Any:
    """Estimate a problem's error from its last two changes, typically five times too high.

    It is the larger of a geometric series and half as many changes again as there have been steps.
    It grows while changes are large, and for small problems, whose changes are noisy.
    """
    rate = min(change / (previous + TINY), 0.99)
    steps_left = max(3 * rate / (1 - rate), (steps + 2) / 2)
    caution = (1 + (20 * change / (size + TINY)) ** 2) * max(1, 250 / n)
    return min(change * steps_left * caution, UNKNOWN) if steps > 2 else UNKNOWN


@inlined
def score_sizes(weights: Floats, spectrum: Floats, n: int) -> tuple[Any, Any]:
    """Return the RMS training score without the top direction, and that direction's."""
    squares = ZERO
    for k in range(len(spectrum) - 1):
        squares += spectrum[k] * weights[k] * weights[k]
    return np.sqrt(squares / n), np.sqrt(spectrum[-1] / n) * abs(weights[len(spectrum) - 1])


@compiled
def loss_half(
    hinge: bool,
    rows: Ints,
    fitted: Floats,
    problems: Any,
    targets: Floats,
    gaps: Floats,
    duals: Floats,
    signs: Floats,
    worth: Floats,
    lengths: Floats,
) -> None:
    """Apply each sample's loss to ``fitted``, and set the next ridge targets."""
    n, inverse = len(lengths), ONE / lengths
    starts, limits, pushes = np.empty(n, f32), np.empty(n, f32), np.empty(n, f32)
    for at in range(len(rows)):
        row = rows[at]
        problem, fit = problems[row], fitted[at]
        target, gap, dual = targets[row], gaps[row], duals[row]
        sign, ridge, give = signs[problem.label], problem.ridge, problem.give
        weight = worth[problem.label]
        ratio, reach, to_dual = give / ridge, give * problem.cost, ONE / give
        for i in range(n):
            own = ratio * (target[i] - fit[i])  # the part of its score that is its own dual's
            starts[i] = sign[i] * lengths[i] * (fit[i] - own)
            limits[i] = reach * weight[i] * lengths[i] * lengths[i]
        if hinge:
            blur = problem.mismatch * (ONE + ratio) + TINY
            slopes = hinge_pushes(starts, limits, pushes, blur, lengths)
        else:
            slopes = logistic_pushes(starts, limits, pushes)
        squares = turned = changed = ZERO
        for i in range(n):
            new = sign[i] * pushes[i] * inverse[i] - ratio * (target[i] - fit[i])
            squares += new * new
            turned += gap[i] * (gap[i] - new)
            changed += (gap[i] - new) * (gap[i] - new)
            gap[i], dual[i] = new, pushes[i] * inverse[i] * inverse[i] * to_dual / weight[i]
        largest = np.int32(0)
        for i in range(n):
            largest = max(largest, bits(dual[i]))
        problem.largest, problem.mismatch = np.int32(largest).view(f32), np.sqrt(squares / n)
        _adapt(problem, hinge, slopes / n, turned / (changed + TINY))
        keep, advance = problem.ridge / ridge, problem.damping * (ONE + problem.ridge * to_dual)
        for i in range(n):
            target[i] = fit[i] + keep * (target[i] - fit[i]) + advance * gap[i]


@compiled
def linear_half(
    hinge: bool,
    rows: Ints,
    projected: Floats,
    problems: Any,
    weights: Floats,
    spectrum: Floats,
    n: int,
) -> None:
    """Turn ``projected`` targets, in place, into ridge weights, and judge their progress."""
    rank = len(spectrum)
    for at in range(len(rows)):
        problem, new, old = problems[rows[at]], projected[at], weights[rows[at]]
        ridge = problem.ridge
        fitted = unfitted = moved = ZERO
        for k in range(rank):
            shrink = ONE / (spectrum[k] + ridge)
            weight = new[k] * shrink
            fitted += spectrum[k] * shrink
            unfitted += ridge * shrink
            moved += spectrum[k] * (weight - old[k]) * (weight - old[k])
            new[k] = old[k] = weight
        problem.give = ridge * fitted / (unfitted + (n - rank))
        problem.steps += 1
        change = np.sqrt(moved / n / problem.damping**2 + problem.mismatch**2)
        change *= max(1, 30 * problem.floor / ridge)  # near the floor, steps understate the error
        problem.size, top = score_sizes(old, spectrum, n)
        error = _distance_left(change, problem.change, problem.size + top / 30, problem.steps, n)
        error *= 2 if hinge else 1  # its errors fall on a few samples, as they leave the margin
        # Rounding grows with the length of the sums. It shows as overshoot, so damping is strong.
        length = max(n / 300, 1)
        patience = min(problem.steps / 40, 1 / problem.damping, length) * np.sqrt(length)
        noise = ROUNDING * patience * (problem.size + top)
        converged = error <= TOLERANCE * problem.size or change <= noise
        problem.change, problem.error = change, 0.0 if converged else error


@compiled
def unsettled(
    rows: Ints,
    problems: Any,
    weights: Floats,
    probe: Floats,
    blank: Bools,
    positive: Bools,
    doubtful: Bools,
) -> Ints:
    """Record each held-out score's sign and whether the error covers it. Return the rows in doubt.

    If ``doubtful`` is empty, return the rows that have not converged.
    """
    if not len(doubtful):
        return rows[problems["error"][rows] > 0]
    scores, left, count = np.empty((len(rows), len(probe) * WIDTH), f32), np.empty_like(rows), 0
    multiply(weights, rows, probe, scores, NO, NO)
    for at in range(len(rows)):
        row, error, doubts = rows[at], problems[rows[at]].error, 0
        for i in range(len(blank)):
            score = scores[at, i]
            doubt = (abs(score) < error) & ~blank[i]
            positive[row, i], doubtful[row, i] = score > ZERO, doubt
            doubts += doubt
        problems[row].settled = doubts == 0
        left[count] = row
        count += doubts > 0
    return left[:count]


@compiled
def advance(
    hinge: bool,
    rows: Ints,
    steps: int,
    state: State,
    space: Space,
    positive: Bools,
    doubtful: Bools,
) -> Ints:
    """Step each row up to ``steps`` times, while it is `unsettled`. Return those that got stuck."""
    problems, targets, gaps, duals, weights, signs, worth = state
    score, project, probe, lengths, spectrum, blank = space
    if len(doubtful):
        rows = rows[~problems["settled"][rows]]
    exact = problems["error"][rows] == 0
    unsettled(rows[exact], problems, weights, probe, blank, positive, doubtful)
    rows = rows[~exact]
    fitted = np.empty((len(rows), len(score) * WIDTH), f32)
    projected = np.empty((len(rows), len(project) * WIDTH), f32)
    stuck, n_stuck = np.empty_like(rows), 0
    for step in range(steps + 1):
        count = 0
        for row in rows:
            if _is_stuck(problems[row]):
                stuck[n_stuck], n_stuck = row, n_stuck + 1
            else:
                rows[count], count = row, count + 1
        rows = rows[:count]
        if step:
            rows = unsettled(rows, problems, weights, probe, blank, positive, doubtful)
        if step == steps or not len(rows):
            break
        multiply(weights, rows, score, fitted, NO, NO)
        loss_half(hinge, rows, fitted, problems, targets, gaps, duals, signs, worth, lengths)
        multiply(targets, rows, project, projected, NO, NO)
        linear_half(hinge, rows, projected, problems, weights, spectrum, len(lengths))
    return stuck[:n_stuck]


@inlined
def _is_stuck(problem: Any) -> Any:
    creeps = problem.largest > problem.suspect and problem.error <= problem.size
    return problem.steps >= problem.patience or creeps or not is_finite(problem.change)


@compiled
def unbounded(problems: Any, grid: Ints) -> Ints:
    """Put each label's last row in place of those whose C is well above its largest dual."""
    sources = grid.copy()
    for label, last in enumerate(grid[-1]):
        top = problems[last]
        slack = 1.2 + np.float64(top.error) / (top.size + 1 / UNKNOWN) / 4
        for at in range(len(grid)):
            if is_finite(top.change) and problems[grid[at, label]].cost > slack * top.largest:
                sources[at, label] = last
    return sources
