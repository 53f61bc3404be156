"""One linear SVM by an interior-point method: slow, but indifferent to conditioning."""

import numpy as np

from voxdecode.arrays import Floats

MAX_STEPS = 200


def solve_hinge(signed: Floats, cost: float | Floats) -> Floats:
    """Minimise ``sum(cost * max(0, 1 - signed @ w)) + |w|^2 / 2``, by Mehrotra's method.

    ``signed`` is (sample, feature): each sample's features times its class, -1 or 1.
    """
    n, rank = signed.shape
    weights = np.zeros(rank)
    # Row 0 belongs to the constraint margin + loss >= 1, and row 1 to loss >= 0.
    slack, dual = np.full((2, n), [[1.0], [2.0]]), np.full((2, n), cost / 2)
    for _ in range(MAX_STEPS):
        gap = (slack * dual).sum()
        if gap <= 1e-11 * (weights @ weights) + 1e-15 * (cost * slack[1]).sum():
            return weights
        # The floor keeps the system solvable as the margin's samples become exact constraints.
        stiffness = 1 / ((slack / dual).sum(axis=0) + 1e-13 * (signed**2).sum(axis=1))
        scaled = signed * np.sqrt(stiffness)[:, None]
        system = scaled.T @ scaled + np.eye(rank)
        wanted = -slack * dual
        for predicting in (True, False):
            shortfall = 1 + slack[0] - slack[1] - signed @ weights
            shortfall += wanted[0] / dual[0] - wanted[1] / dual[1]
            pull = (dual[0] + stiffness * shortfall) @ signed - weights
            d_weights = np.linalg.solve(system, pull)
            d_dual = np.outer([1, -1], stiffness * (shortfall - signed @ d_weights))
            d_slack = (wanted - slack * d_dual) / dual
            step = 1 / max(1, -(d_slack / slack).min() / 0.99, -(d_dual / dual).min() / 0.99)
            if predicting:
                shrink = ((slack + step * d_slack) * (dual + step * d_dual)).sum() / gap
                wanted += shrink**3 * gap / (2 * n) - step * d_slack * d_dual
        weights += step * d_weights
        slack += step * d_slack
        dual += step * d_dual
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
