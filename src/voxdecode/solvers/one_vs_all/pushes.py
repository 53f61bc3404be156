"""How far each sample's own loss pushes its margin from a start, and at most by a limit."""

from typing import Any

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.solvers.compiled.single import HALF, ONE, TWO, ZERO, f32, inlined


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
def _mirrored(start: Any, limit: Any) -> Any:
    """The logistic curve is symmetric, so one half of it serves for both."""
    return max(start, -start - limit)


@inlined
def _halley(start: Any, limit: Any, margin: Any) -> Any:
    """Return the step towards ``margin = start + push``, the push after it, and its slope."""
    miss = miss_probability(margin)
    push, slope = limit * miss, limit * miss * (ONE - miss)
    excess, bend = start + push - margin, slope * (HALF - miss)
    change = excess * (ONE + slope) / ((ONE + slope) * (ONE + slope) - excess * bend)
    return change, push + change * (bend * change - slope), slope


@inlined
def logistic_pushes(starts: Floats, limits: Floats, pushes: Floats) -> Any:
    """Solve ``push = limit / (1 + exp(start + push))``. Return the sum of ``-d push / d start``.

    In one loop, each sample's long chain of operations would keep the next one waiting.
    """
    margins, slopes = pushes, ZERO
    for i in range(len(starts)):  # within 0.7 of the root
        start, log_limit = _mirrored(starts[i], limits[i]), _rough_log(limits[i])
        margins[i] = max(max(start, ZERO), log_limit - _rough_log(max(log_limit - start, ONE)))
    for i in range(len(starts)):
        margins[i] += _halley(_mirrored(starts[i], limits[i]), limits[i], margins[i])[0]
    for i in range(len(starts)):
        start = _mirrored(starts[i], limits[i])
        _, push, slope = _halley(start, limits[i], margins[i])
        pushes[i] = limits[i] - push if start > starts[i] else push
        slopes += slope / (ONE + slope)
    return slopes


@inlined
def hinge_pushes(starts: Floats, limits: Floats, pushes: Floats, blur: Any, lengths: Floats) -> Any:
    """Push towards margin 1. Return the sum of the slopes, each averaged over start +- blur."""
    slopes = ZERO
    for i in range(len(starts)):
        need, reach = ONE - starts[i], blur * lengths[i] + f32(1e-6)
        overlap = min(need + reach, limits[i]) - max(need - reach, ZERO)
        pushes[i] = min(max(need, ZERO), limits[i])
        slopes += max(overlap, ZERO) / (TWO * reach)
    return slopes
