"""One logistic regression by Newton's method: slow, but indifferent to conditioning."""

import numpy as np

from voxdecode.arrays import Floats

MAX_STEPS = 200


def solve_logistic(signed: Floats, cost: float | Floats, *guesses: Floats) -> Floats:
    """Minimise ``sum(cost * log(1 + exp(-signed @ w))) + |w|^2 / 2``.

    ``signed`` is (sample, feature): each sample's features times its class, -1 or 1. The search
    starts from the best of zero and the ``guesses``.
    """

    def objective(weights: Floats) -> float:
        return (cost * np.logaddexp(0, -signed @ weights)).sum() + weights @ weights / 2

    finite = [guess.astype(float) for guess in guesses if np.isfinite(guess).all()]
    weights = min([np.zeros(signed.shape[1]), *finite], key=objective)
    for _ in range(MAX_STEPS):
        wrong = np.exp(-np.logaddexp(0, signed @ weights))
        descent = cost * wrong @ signed - weights
        scaled = signed * np.sqrt(cost * wrong * (1 - wrong))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.eye(len(weights)), descent)
        current = objective(weights)
        if step @ descent <= 1e-13 * current:
            return weights + step
        while objective(weights + step) > current - 1e-4 * (step @ descent) + 1e-15 * current:
            step /= 2
        weights += step
    raise ArithmeticError(f"Logistic regression did not converge at C = {np.mean(cost):g}.")


def logistic_gap(
    weights: Floats, margins: Floats, duals: Floats, penalty: Floats, costs: Floats
) -> Floats:
    """Return each row's duality gap over its objective. ``penalty`` is the dual's square term."""
    primal = (costs * np.logaddexp(0, -margins)).sum(axis=-1) + np.vecdot(weights, weights) / 2
    miss = np.clip(duals / costs, 1e-300, 1 - 1e-16)
    entropy = -miss * np.log(miss) - (1 - miss) * np.log1p(-miss)
    return 1 - ((costs * entropy).sum(axis=-1) - penalty) / primal
