"""Multinomial regression with an intercept, ``sum(loss) + |W|^2 / 2``, for many labellings.

The loss weighs the classes equally, as scikit-learn's ``class_weight="balanced"``.

Only the best class of each test sample is wanted. The penalty keeps the optimum within the
gradient's length of any weights, so a fit stops once no such move could change a prediction. The
unpenalised intercepts are held to the same bound, as their curvature grows with a class's size.
"""

from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import Bools, Floats
from voxdecode.solvers.multiclass.training_sets import batches, times

ROUGH_STEPS, EXACT_STEPS = 40, 2000  # in float32, then in float64
MEMORY = 20  # steps at most; most fits end sooner, and a long memory would only slow them
HALVINGS = 30
TOLERANCE = 1e-10  # a gradient this short ends a fit whose best classes tie
ABSENT = -1e6  # the intercept of a class with no training sample


def multinomial(train: Floats, indicators: Bools, test: Floats, scatter: Floats) -> Floats:
    """Return (labelling, class, test sample) scores from (labelling, class, sample) indicators.

    The training values must be centred, with a scatter matrix near ``diag(scatter)``.
    """
    train, test = (np.column_stack([x, np.ones(len(x))]) for x in (train, test))
    parts = train, test, np.append(scatter, len(train)), np.append(np.ones(len(scatter)), 0)
    counts = np.count_nonzero(indicators, axis=2, keepdims=True)
    classes = np.count_nonzero(counts, axis=1, keepdims=True)
    weighted = bool(((counts > 0) & (counts * classes != len(train))).any())
    shares = len(train) / classes / np.maximum(counts, 1)
    exact = _Problem(weighted, *parts)
    rough = _Problem(weighted, *(part.astype(np.float32) for part in parts))
    scores = []
    for rows in batches(len(indicators), indicators.size):
        members = indicators[rows] * shares[rows] if weighted else indicators[rows]
        weights, error = _fit(rough, members, None, ROUGH_STEPS)
        weights, unsure = weights.astype(np.float64), error > 0
        if unsure.any():
            weights[unsure], error = _fit(exact, members[unsure], weights[unsure], EXACT_STEPS)
            if not error.max() <= TOLERANCE:
                raise ArithmeticError("Logistic regression did not converge.")
        scores.append(times(weights, test.T))
    return np.concatenate(scores)


@dataclass(frozen=True)
class _Problem:
    """Weights are (labelling, class, axis). The last axis is the intercept's."""

    weighted: bool  # whether indicators hold samples' weights, or only ones
    train: Floats
    test: Floats
    scatter: Floats
    penalty: Floats

    @property
    def rounding(self) -> float:
        """About the error in a computed gradient's length."""
        return float(np.finfo(self.train.dtype).eps) * (len(self.train) + 100)

    def shares(self, indicators: Floats) -> Floats | float:
        return indicators.sum(axis=1, keepdims=True) if self.weighted else 1.0

    def evaluate(self, weights: Floats, indicators: Floats) -> tuple[Floats, Floats]:
        """Return each labelling's objective and its gradient."""
        scores, pull = times(weights, self.train.T), self.penalty * weights
        scores -= scores.max(axis=1, keepdims=True)
        objective = _dot(pull, weights) / 2 - _dot(scores, indicators)
        errors = np.exp(scores, out=scores)
        totals = errors.sum(axis=1, keepdims=True)
        shares = self.shares(indicators)
        errors *= shares / totals
        errors -= indicators
        objective += (shares * np.log(totals)).sum(axis=2, keepdims=True)
        return objective, times(errors, self.train) + pull

    def is_settled(self, weights: Floats, error: Floats) -> Bools:
        """Whether a labelling's predictions hold for all weights within `error` of these."""
        scores = times(weights, self.test.T)
        reach = (error + self.rounding) * np.sqrt(2 * np.vecdot(self.test, self.test))
        rivals = scores >= scores.max(axis=1, keepdims=True) - reach
        return np.count_nonzero(rivals, axis=(1, 2)) == len(self.test)


def _fit(
    problem: _Problem, members: Floats | Bools, start: Floats | None, steps: int
) -> tuple[Floats, Floats]:
    """Run L-BFGS, with a growing memory, from the Hessian of the fit by priors alone.

    Returns the weights and each gradient's length, or 0 where the predictions are settled.
    """
    indicators = members.astype(problem.train.dtype)
    priors = indicators.mean(axis=2, keepdims=True)
    # On each axis that Hessian is a diagonal, inverted here, less a rank-one term over the classes.
    inverse = 1 / (np.where(priors > 0, priors, 1) * problem.scatter + problem.penalty)
    balance = priors * inverse / (priors * inverse).sum(axis=1, keepdims=True)
    if start is None:
        weights = np.zeros_like(inverse)
        weights[..., -1:] = np.log(priors, out=np.full_like(priors, ABSENT), where=priors > 0)
        objective = -len(problem.train) * _dot(priors, weights[..., -1:])
        gradient = times(priors * problem.shares(indicators) - indicators, problem.train)
    else:
        # What all classes share changes no score, and no step would remove rounding's share of it.
        present = priors > 0
        weights = start - present * start.mean(axis=1, keepdims=True, where=present)
        objective, gradient = problem.evaluate(weights, indicators)
    fitted, errors, rows = weights.copy(), np.empty(len(weights)), np.arange(len(weights))
    history: list[tuple[Floats, Floats]] = []
    for step in range(steps):
        move = -_direction(gradient, history, inverse, balance)
        move, objective, after = _backtrack(problem, indicators, weights, move, objective, gradient)
        history = [(move, after - gradient), *history][: min(1 + step // 4, MEMORY)]
        weights, gradient = weights + move, after
        error = np.sqrt(_dot(gradient, gradient))
        fitted[rows], errors[rows] = weights, error.ravel() * ~problem.is_settled(weights, error)
        going = errors[rows] > max(problem.rounding, TOLERANCE)
        if not going.any():
            break
        if not going.all():
            history = [(move[going], change[going]) for move, change in history]
            rows, indicators = rows[going], indicators[going]
            inverse, balance = inverse[going], balance[going]
            weights, objective, gradient = weights[going], objective[going], gradient[going]
    return fitted, errors


def _direction(
    gradient: Floats, history: list[tuple[Floats, Floats]], inverse: Floats, balance: Floats
) -> Floats:
    """Apply the inverse Hessian, corrected by past (move, change of gradient), newest first."""
    if not history:
        scaled = inverse * gradient
        return scaled - balance * scaled.sum(axis=1, keepdims=True)
    (move, change), *older = history
    curvature = _dot(move, change)
    curvature[curvature <= 0] = np.inf
    share = _dot(move, gradient) / curvature
    direction = _direction(gradient - share * change, older, inverse, balance)
    return direction + (share - _dot(change, direction) / curvature) * move


def _backtrack(
    problem: _Problem,
    indicators: Floats,
    weights: Floats,
    move: Floats,
    objective: Floats,
    gradient: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Halve each move until it goes downhill; return it, with its objective and gradient.

    Near the optimum rounding hides the objective's fall, and only the slope shows an overshoot.
    """
    limit = objective + 100 * problem.rounding
    reached, after = problem.evaluate(weights + move, indicators)
    for _ in range(HALVINGS):
        climbs = _dot(after, move) > 0.9 * np.abs(_dot(gradient, move))
        far = ((reached > limit) | climbs).ravel()
        if not far.any():
            break
        move[far] /= 2
        reached[far], after[far] = problem.evaluate(weights[far] + move[far], indicators[far])
    return move, reached, after


def _dot(first: Floats, second: Floats) -> Floats:
    return np.vecdot(first.reshape(len(first), -1), second.reshape(len(first), -1))[:, None, None]
