"""One label's fits in float64, from one C's solution to the next, where steps have stalled."""

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.solvers.one_vs_all.active_set import pivot
from voxdecode.solvers.one_vs_all.hinge import solve_hinge
from voxdecode.solvers.one_vs_all.logistic import solve_logistic
from voxdecode.solvers.one_vs_all.workspace import Workspace

MOST_UNHELD = 64  # features; up to here, pivots find the margin sooner than a guess is inverted
TRIES = 3


def sure_svms(
    space: Workspace, signs: Floats, worth: Floats, costs: Floats, guess: Floats, duals: Floats
) -> list[Floats]:
    """Pivot from the weights and the margin that the steps found at the first C."""
    held = np.arange(0)
    if len(guess) > MOST_UNHELD:
        inside = np.minimum(duals, (1 - 1e-5) * costs[0] - duals)
        held = np.argsort(-inside)[: min(np.count_nonzero(inside > 0), len(guess))]
    found: list[Floats] = []
    tries = 0
    while len(found) < len(costs):
        path, guess = pivot(space.exact, signs, worth, costs[len(found) :], guess, held)
        found += list(path)
        # A fresh start where the last one ended sheds its rounding.
        held, tries = held[:0], 1 if len(path) else tries + 1
        if tries == TRIES:
            guess, tries = (
                solve_hinge(signs[:, None] * space.features, costs[len(found)] * worth),
                0,
            )
            found.append(guess)
    return found


def sure_regressions(
    space: Workspace,
    signs: Floats,
    worth: Floats,
    costs: Floats,
    guesses: Floats,
    others: list[Floats],
) -> list[Floats]:
    """Newton's method, from the best of each C's own guess and the solutions at other Cs."""
    signed = signs[:, None] * space.features
    found: list[Floats] = []
    for cost, guess in zip(costs, guesses, strict=True):
        found.append(solve_logistic(signed, cost * worth, guess, *others, *found))
    return found
