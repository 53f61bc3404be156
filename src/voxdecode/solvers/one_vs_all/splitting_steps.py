"""The compiled halves of one step of ``splitting.Batch``, which explains the method.

Everything is float32, constants included: one float64 would halve the vector width. Arrays named
after the batch's own hold every problem; the others hold the problems in ``rows``, in that order.
"""

from typing import Any

import numpy as np
from numba import njit

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.compiled.jit import cached
from voxdecode.solvers.compiled.packed import WIDTH, multiply

TOLERANCE = 1e-4  # on a converged problem's estimated error, relative to its size
ROUNDING = 1e-6  # the relative change that float32 can keep up for ever at a fixed point
UNKNOWN = 1e30  # the error before there is a trend to judge it by

# Scores here are whitened: each sample's is divided by the root of its metric.
PROBLEM = np.dtype(
    [
        ("label", np.int32),
        ("steps", np.int32),
        ("cost", np.float32),
        ("ridge", np.float32),  # the strength of the linear half
        ("floor", np.float32),  # a weaker ridge would freeze the duals, which looks converged
        ("give", np.float32),  # how far a sample's own dual coefficient moves its margin
        ("damping", np.float32),
        ("mismatch", np.float32),  # RMS disagreement of the two halves
        ("change", np.float32),  # the mismatch, together with the scores' last move
        ("size", np.float32),  # RMS training score, without the top direction or intercept
        ("largest", np.float32),  # of the dual coefficients
        ("error", np.float32),  # a generous estimate of the scores' RMS error; 0 once converged
    ]
)
f32 = np.float32
ZERO, HALF, ONE, TWO, TINY = f32(0), f32(0.5), f32(1), f32(2), f32(1e-36)
compiled = cached(fastmath=True, error_model="numpy")
inlined = njit(inline="always", fastmath=True, error_model="numpy")


@inlined
def _rough_log(x: Any) -> Any:
    """Read the logarithm, within 0.03, off the bits. Library calls would not vectorise."""
    return f32(f32(x).view(np.int32)) * f32(np.log(2) / 2**23) - f32(88.0)


@inlined
def miss_probability(margin: Any) -> Any:
    """Return ``1 / (1 + exp(margin))`` for margins above -1, by Padé's approximant and squaring."""
    x = min(margin, f32(48)) * f32(1 / 32)
    even, odd = f32(120) + f32(12) * x * x, x * (f32(60) + x * x)
    up, down = (even + odd) * f32(1 / 128), (even - odd) * f32(1 / 128)
    for _ in range(5):
        up, down = up * up, down * down
    return down / (up + down)


@inlined
def _logistic_push(start: Any, limit: Any) -> Any:
    """Solve ``push = limit / (1 + exp(start + push))``; return it and ``-d push / d start``."""
    mirrored = start + HALF * limit < ZERO
    start = -start - limit if mirrored else start
    log_limit = _rough_log(limit)
    margin = max(max(start, ZERO), log_limit - _rough_log(max(log_limit - start, ONE)))
    for _ in range(2):  # Halley's method, from within 0.7 of the root
        miss = miss_probability(margin)
        push, slope = limit * miss, limit * miss * (ONE - miss)
        excess, bend = start + push - margin, slope * (HALF - miss)
        change = excess * (ONE + slope) / ((ONE + slope) * (ONE + slope) - excess * bend)
        margin += change
    push += change * (bend * change - slope)
    return (limit - push if mirrored else push), slope / (ONE + slope)


@inlined
def _hinge_push(start: Any, limit: Any, blur: Any) -> Any:
    """Return the push towards margin 1, and its slope averaged over ``start`` +- ``blur``."""
    need = ONE - start
    overlap = min(need + blur, limit) - max(need - blur, ZERO)
    return min(max(need, ZERO), limit), max(overlap, ZERO) / (TWO * blur)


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
    n = len(lengths)
    inverse = ONE / lengths
    for at in range(len(rows)):
        row = rows[at]
        problem, fit = problems[row], fitted[at]
        target, gap, dual = targets[row], gaps[row], duals[row]
        sign, ridge, give = signs[problem.label], problem.ridge, problem.give
        weight = worth[problem.label]
        ratio, reach, to_dual = give / ridge, give * problem.cost, ONE / give
        blur = problem.mismatch * (ONE + ratio) + TINY
        slopes = squares = turned = changed = ZERO
        for i in range(n):
            own = ratio * (target[i] - fit[i])  # the part of its score that is its own dual's
            start = sign[i] * lengths[i] * (fit[i] - own)
            limit = reach * weight[i] * lengths[i] * lengths[i]
            if hinge:
                push, slope = _hinge_push(start, limit, blur * lengths[i] + f32(1e-6))
            else:
                push, slope = _logistic_push(start, limit)
            new = sign[i] * push * inverse[i] - own
            slopes += slope
            squares += new * new
            turned += gap[i] * (gap[i] - new)
            changed += (gap[i] - new) * (gap[i] - new)
            gap[i], dual[i] = new, push * inverse[i] * inverse[i] * to_dual / weight[i]
        bits, largest = dual.view(np.int32), np.int32(0)  # in the same order, and they vectorise
        for i in range(n):
            largest = max(largest, bits[i])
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
        fitted = unfitted = moved = size = ZERO
        for k in range(rank):
            shrink = ONE / (spectrum[k] + ridge)
            weight = new[k] * shrink
            fitted += spectrum[k] * shrink
            unfitted += ridge * shrink
            moved += spectrum[k] * (weight - old[k]) * (weight - old[k])
            new[k] = old[k] = weight
        for k in range(rank - 1):
            size += spectrum[k] * new[k] * new[k]
        problem.give = ridge * fitted / (unfitted + (n - rank))
        problem.steps += 1
        change = np.sqrt(moved / n / problem.damping**2 + problem.mismatch**2)
        change *= max(1, 30 * problem.floor / ridge)  # near the floor, steps understate the error
        problem.size, top = np.sqrt(size / n), np.sqrt(spectrum[-1] / n) * abs(old[-1])
        error = _distance_left(change, problem.change, problem.size + top / 30, problem.steps, n)
        error *= 2 if hinge else 1  # its errors fall on a few samples, as they leave the margin
        # Rounding grows with the length of the sums. It shows as overshoot, so damping is strong.
        length = max(n / 300, 1)
        patience = min(problem.steps / 40, 1 / problem.damping, length) * np.sqrt(length)
        noise = ROUNDING * patience * (problem.size + top)
        converged = error <= TOLERANCE * problem.size or change <= noise
        problem.change, problem.error = change, 0.0 if converged else error


@compiled
def judge_signs(
    rows: Ints, scores: Floats, blank: Bools, problems: Any, positive: Bools, doubtful: Bools
) -> Ints:
    """Record each score's sign and whether the error covers it. Return the rows left in doubt."""
    left, count = np.empty_like(rows), 0
    for at in range(len(rows)):
        row, error, doubts = rows[at], problems[rows[at]].error, 0
        for i in range(len(blank)):
            score = scores[at, i]
            doubt = (abs(score) < error) & ~blank[i]
            positive[row, i], doubtful[row, i] = score > ZERO, doubt
            doubts += doubt
        left[count] = row
        count += doubts > 0
    return left[:count]


@compiled
def advance(
    hinge: bool,
    rows: Ints,
    steps: int,
    patience: int,
    state: tuple[Any, Floats, Floats, Floats, Floats, Floats],
    classes: tuple[Floats, Floats],
    space: tuple[Floats, Floats, Floats, Floats, Floats, Bools],
    positive: Bools,
    doubtful: Bools,
) -> Ints:
    """Step each row up to ``steps`` times, and return those that got stuck.

    A row stops when no held-out sign is in doubt, or if ``doubtful`` is empty, when it converges.
    """
    problems, targets, gaps, duals, weights, suspect_duals = state
    (signs, worth), (score, project, probe, lengths, spectrum, blank) = classes, space
    fitted = np.empty((len(rows), len(score) * WIDTH), f32)
    projected = np.empty((len(rows), len(project) * WIDTH), f32)
    held = np.empty((len(rows), len(probe) * WIDTH), f32)
    rows, stuck, n_stuck = rows.copy(), np.empty_like(rows), 0
    for _ in range(steps):
        if not len(rows):
            break
        multiply(weights, rows, score, fitted, np.bool_(False), np.bool_(False))
        loss_half(hinge, rows, fitted, problems, targets, gaps, duals, signs, worth, lengths)
        multiply(targets, rows, project, projected, np.bool_(False), np.bool_(False))
        linear_half(hinge, rows, projected, problems, weights, spectrum, len(lengths))
        count = 0
        for row in rows:
            problem = problems[row]
            is_finite = f32(problem.change).view(np.uint32) & 0x7FFFFFFF < 0x7F800000  # in fastmath
            creeps = problem.largest > suspect_duals[row] and problem.error <= problem.size
            if problem.steps >= patience or creeps or not is_finite:
                stuck[n_stuck], n_stuck = row, n_stuck + 1
            elif len(doubtful) or problem.error:
                rows[count], count = row, count + 1
        rows = rows[:count]
        if len(doubtful):
            multiply(weights, rows, probe, held, np.bool_(False), np.bool_(False))
            rows = judge_signs(rows, held, blank, problems, positive, doubtful)
    return stuck[:n_stuck]
