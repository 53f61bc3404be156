"""One linear SVM by `interior_steps` in float64: slow, but indifferent to conditioning."""

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.solvers.one_vs_all.interior_steps import (
    DUAL,
    EXCESS,
    LOSS,
    MARGIN,
    POINT_ROWS,
    SPARE,
    aim,
    centre,
    correct,
    follow,
    stiffen,
    take,
)

MAX_STEPS = 200


def solve_hinge(signed: Floats, cost: float | Floats) -> Floats:
    """Minimise ``sum(cost * max(0, 1 - signed @ w)) + |w|^2 / 2``.

    ``signed`` is (sample, feature): each sample's features times its class, -1 or 1.
    """
    n, rank = signed.shape
    weights, worth, ones = np.zeros(rank), np.full(n, cost, float), np.ones(n)
    (point, changes), (stiffness, pulls) = np.zeros((2, POINT_ROWS, n)), np.empty((2, n))
    centre(point, 0 * ones, ones / 2, worth, 1.0)
    give = 1e-13 * (signed**2).sum(axis=1).max()
    for _ in range(MAX_STEPS):
        gap = point[DUAL] @ point[EXCESS] + point[SPARE] @ point[LOSS]
        if gap <= 1e-11 * (weights @ weights) + 1e-15 * (worth @ point[LOSS]):
            return weights
        stiffen(point, give, stiffness)
        system = (signed.T * stiffness) @ signed + np.eye(rank)
        point[MARGIN], aims = signed @ weights, np.zeros((2, n))
        for predicting in (True, False):
            aim(point, stiffness, aims, ones, pulls)
            direction = np.linalg.solve(system, pulls @ signed - weights)
            steps = 2 * (min(follow(point, stiffness, aims, ones, signed @ direction, changes)),)
            if predicting:
                correct(point, changes, steps, worth / worth.mean(), aims)
        take(point, changes, steps)
        weights += steps[0] * direction
    raise ArithmeticError(f"The SVM did not converge at C = {np.mean(cost):g}.")


def hinge_gap(
    weights: Floats, margins: Floats, duals: Floats, penalty: Floats, costs: Floats
) -> Floats:
    """Return each row's duality gap over its objective. ``penalty`` is the dual's square term."""
    # Margins that rounding left just short of 1 would cost dearly at a large C: stretch them.
    stretch = 1 + np.array([0, 1e-5, 1e-4, 4e-4])[:, None, None]
    losses = costs * np.maximum(1 - stretch * margins, 0)
    objectives = losses.sum(axis=-1) + stretch[:, 0] ** 2 * np.vecdot(weights, weights) / 2
    return 1 - (duals.sum(axis=-1) - penalty) / objectives.min(axis=0)
