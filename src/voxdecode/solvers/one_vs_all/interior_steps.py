"""What one step of Mehrotra's interior-point method does for each sample of one SVM.

A dual coefficient lies between 0 and its sample's worth, the weight of its loss. A step solves one
Newton system twice: `aim` at the optimum to predict, then at what `correct` makes of that. The
arrays are all float32, or all float64.
"""

from typing import Any

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.solvers.compiled.single import HALF, ONE, ZERO, bits, f32, lean

# The rows of a point, (row, sample). DUAL + SPARE is the worth. At the optimum, MARGIN is
# 1 + EXCESS - LOSS, and the products DUAL * EXCESS and SPARE * LOSS are 0.
POINT_ROWS = 5
DUAL, EXCESS, LOSS, SPARE, MARGIN = range(POINT_ROWS)
REACH = f32(0.97)  # how far a step goes towards the boundary


@lean
def centre(point: Floats, margins: Floats, shares: Floats, worth: Floats, barrier: Any) -> None:
    """Start near a rough fit, with all products at ``barrier``. ``shares`` are duals over worth."""
    for i in range(len(worth)):
        beyond = margins[i] - ONE - f32(4) * barrier * (shares[i] - HALF)
        larger = HALF * (np.sqrt(beyond * beyond + f32(4) * barrier * barrier) + abs(beyond))
        smaller = barrier * barrier / larger
        excess = barrier + (larger if beyond > ZERO else smaller)
        loss = barrier + (smaller if beyond > ZERO else larger)
        point[DUAL, i], point[SPARE, i] = worth[i] * barrier / excess, worth[i] * barrier / loss
        point[EXCESS, i], point[LOSS, i], point[MARGIN, i] = excess, loss, margins[i]


@lean
def stiffen(point: Floats, give: Any, stiffness: Floats) -> None:
    """Set each sample's weight in the Hessian. ``give`` keeps it within the precision at hand."""
    for i in range(len(stiffness)):
        dual, spare = point[DUAL, i], point[SPARE, i]
        both = dual * spare
        stiffness[i] = both / (point[EXCESS, i] * spare + point[LOSS, i] * dual + give * both)


@lean
def aim(point: Floats, stiffness: Floats, aims: Floats, signs: Floats, pulls: Floats) -> None:
    """Set each sample's pull on the weights, for (2, sample) ``aims`` of EXCESS and LOSS."""
    for i in range(len(pulls)):
        shortfall = ONE - point[MARGIN, i] + aims[0, i] - aims[1, i]
        pulls[i] = signs[i] * (point[DUAL, i] + stiffness[i] * shortfall)


@lean
def follow(
    point: Floats, stiffness: Floats, aims: Floats, signs: Floats, moves: Floats, changes: Floats
) -> tuple[Any, Any]:
    """Set the point's changes as its scores move. Return how much the slacks and duals can take."""
    slacks = duals = bits(REACH)
    for i in range(len(stiffness)):
        move = signs[i] * moves[i]
        change = stiffness[i] * (ONE - point[MARGIN, i] + aims[0, i] - aims[1, i] - move)
        rise, fall = change / point[DUAL, i], change / point[SPARE, i]
        excess = aims[0, i] - point[EXCESS, i] * (ONE + rise)
        loss = aims[1, i] - point[LOSS, i] * (ONE - fall)
        changes[DUAL, i], changes[MARGIN, i] = change, move
        changes[EXCESS, i], changes[LOSS, i] = excess, loss
        slacks = max(slacks, bits(max(-excess / point[EXCESS, i], -loss / point[LOSS, i])))
        duals = max(duals, bits(max(-rise, fall)))
    return REACH / np.int32(slacks).view(f32), REACH / np.int32(duals).view(f32)


@lean
def correct(point: Floats, changes: Floats, steps: Any, worth: Floats, aims: Floats) -> None:
    """Aim the lower the further the predicted ``steps`` got, and allow for their curvature."""
    now = then = ZERO
    for i in range(len(worth)):
        excess, loss, change = point[EXCESS, i], point[LOSS, i], steps[1] * changes[DUAL, i]
        now += point[DUAL, i] * excess + point[SPARE, i] * loss
        then += (point[DUAL, i] + change) * (excess + steps[0] * changes[EXCESS, i])
        then += (point[SPARE, i] - change) * (loss + steps[0] * changes[LOSS, i])
    barrier = then / f32(2 * len(worth)) * (then / now) * (then / now)
    for i in range(len(worth)):
        aims[0, i] = (barrier * worth[i] - changes[DUAL, i] * changes[EXCESS, i]) / point[DUAL, i]
        aims[1, i] = (barrier * worth[i] + changes[DUAL, i] * changes[LOSS, i]) / point[SPARE, i]


@lean
def take(point: Floats, changes: Floats, steps: Any) -> None:
    for i in range(point.shape[1]):
        point[DUAL, i] += steps[1] * changes[DUAL, i]
        point[SPARE, i] -= steps[1] * changes[DUAL, i]
    for row in EXCESS, LOSS, MARGIN:
        for i in range(point.shape[1]):
            point[row, i] += steps[0] * changes[row, i]
