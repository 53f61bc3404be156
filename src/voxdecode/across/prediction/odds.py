"""How well each value of the target suits each person's covariates. Features play no part."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.target import Classes, Target
from voxdecode.solvers.one_vs_all.logistic import solve_logistic

# The priors' SDs on each column's effect. Too loose a prior costs power, and too tight, validity.
MEAN_PRIOR, VARIANCE_PRIOR = 3.0, 0.3
VARIANCE_STEPS = 12


@dataclass(frozen=True)
class Odds:
    # Given (pair,) units on two sides and their (pair, walk) levels: the log odds of a swap
    gain: Callable[[Ints, Ints, Ints, Ints], Floats]
    places: Floats  # (axis, unit): units that are within about 1 on every axis swap freely


def fit_odds(target: Target, levels: Ints, basis: Floats) -> Odds:
    """Fit each unit's place among the distinct values to a (unit, column) `covariate_basis`."""
    if isinstance(target, Classes):
        return _of_classes(levels, MEAN_PRIOR * basis)
    return _of_numbers(levels, basis)


def _of_classes(levels: Ints, basis: Floats) -> Odds:
    count = levels.max() + 1
    signs = np.where(levels == np.arange(1 if count == 2 else 0, count)[:, None], 1.0, -1.0)
    logits = np.array([basis @ solve_logistic(sign[:, None] * basis, 1.0) for sign in signs])
    both = np.vstack([-logits, logits]) if count == 2 else logits
    chances = -np.logaddexp(0, -both).T.astype(np.float32)

    def gain(here: Ints, there: Ints, left: Ints, right: Ints) -> Floats:
        leads, starts = chances[here] - chances[there], count * np.arange(len(here))[:, None]
        return leads.take(starts + right) - leads.take(starts + left)

    return Odds(gain, logits)


def _of_numbers(levels: Ints, basis: Floats) -> Odds:
    """The values' normal scores are Gaussian, with a mean and a variance that both may vary."""
    counts, (n, columns) = np.bincount(levels), basis.shape
    normal = np.array([NormalDist().inv_cdf(p) for p in (np.cumsum(counts) - counts / 2) / n])
    scores = normal[levels]
    square = basis.T @ basis
    inverse = np.linalg.inv(square + np.eye(columns) / MEAN_PRIOR**2)
    means = basis @ (inverse @ (scores @ basis))
    errors = (scores - means) ** 2 * n / max(n - np.vdot(inverse, square), 1) + 1e-4
    penalty, effects = np.eye(columns) / VARIANCE_PRIOR**2, np.zeros(columns)
    penalty[0, 0] = 0
    effects[0], inverse = np.log(errors.mean()), np.linalg.inv(square / 2 + penalty)
    for _ in range(VARIANCE_STEPS):  # Fisher scoring, with no outlier allowed to overshoot
        excess = np.minimum(errors * np.exp(-basis @ effects) - 1, 10)
        effects += inverse @ (excess @ basis / 2 - penalty @ effects)
    precisions = np.exp(-basis @ effects)
    pulls = np.array([means * precisions, -precisions / 2])[..., None]

    def gain(here: Ints, there: Ints, left: Ints, right: Ints) -> Floats:
        (line, square), old, new = pulls[:, here] - pulls[:, there], normal[left], normal[right]
        return (new - old) * (line + square * (new + old))

    return Odds(gain, means[None] / np.sqrt(errors.mean()))
