"""Pool a few kinds of evidence into probabilities, with one weight for each kind.

Both fits minimise ``log loss + |weights - prior|^2 / 2``, so that without data the
weights are the prior.
"""

from collections.abc import Callable

import numpy as np

from voxdecode.arrays import Bools, Floats

TOLERANCE = 0.02  # in nats over all samples: far inside the weights' sampling error
MAX_STEPS = 50

Derivatives = Callable[[], tuple[Floats, Floats]]
Loss = Callable[[Floats], tuple[float, Derivatives]]


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def sigmoid(scores: Floats) -> Floats:
    return (1 + np.tanh(scores / 2)) / 2


def pool_choices(groups: list[tuple[Floats, Bools]], prior: Floats) -> Floats:
    """Fit ``P(option) = softmax(weights @ evidence)``, a conditional logit.

    Each group has (kind, sample, option) evidence, and marks each sample's one right option.
    """
    sizes = np.array([chosen.shape[1] for _, chosen in groups for _ in chosen], int)
    if not len(sizes):
        return prior
    flat = np.hstack([evidence.reshape(len(prior), -1) for evidence, _ in groups])
    right = flat[:, np.concatenate([chosen.ravel() for _, chosen in groups])].sum(axis=1)
    starts = np.cumsum(sizes) - sizes

    def loss(weights: Floats) -> tuple[float, Derivatives]:
        scores = weights @ flat
        peaks = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - np.repeat(peaks, sizes))
        totals = np.add.reduceat(odds, starts)

        def derivatives() -> tuple[Floats, Floats]:
            weighted = flat * (odds / np.repeat(totals, sizes))
            means = np.add.reduceat(weighted, starts, axis=1)
            return means.sum(axis=1) - right, weighted @ flat.T - means @ means.T

        return (peaks + np.log(totals)).sum() - weights @ right, derivatives

    return _newton(loss, prior)[0]


def pool_answers(evidence: Floats, truth: Bools, worth: Floats, priors: Floats) -> Floats:
    """Fit ``P(truth) = sigmoid(weights @ evidence)`` to (kind, case) evidence.

    Each case's loss counts ``worth`` times. Of the (prior, kind) priors, the best-fitting is used.
    """
    right = evidence @ (worth * truth)

    def loss(weights: Floats) -> tuple[float, Derivatives]:
        scores = weights @ evidence

        def derivatives() -> tuple[Floats, Floats]:
            chance = sigmoid(scores)
            curvature = worth * chance * (1 - chance)
            return evidence @ (worth * chance) - right, (evidence * curvature) @ evidence.T

        softplus = np.maximum(scores, 0) + np.log(1 + np.exp(-abs(scores)))
        return worth @ softplus - weights @ right, derivatives

    return min((_newton(loss, prior) for prior in priors), key=lambda fit: fit[1])[0]


def _newton(loss: Loss, prior: Floats) -> tuple[Floats, float]:
    """Return the best weights and their penalised loss."""

    def penalised(weights: Floats) -> tuple[float, Derivatives]:
        value, derivatives = loss(weights)
        return value + ((weights - prior) ** 2).sum() / 2, derivatives

    weights = np.zeros_like(prior)
    current, derivatives = penalised(weights)
    for _ in range(MAX_STEPS):
        gradient, hessian = derivatives()
        gradient += weights - prior
        step = np.linalg.solve(hessian + np.eye(len(prior)), gradient)
        if step @ gradient < TOLERANCE:
            return weights - step, current
        while (trial := penalised(weights - step))[0] > current:
            step /= 2
        weights, (current, derivatives) = weights - step, trial
    return weights, current
