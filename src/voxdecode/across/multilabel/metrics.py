"""How well predicted label sets match the true ones."""

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints

METRICS = ("accuracy", "precision", "recall", "f1", "one_minus_hamming")


def example_metrics(truth: Bools, predicted: Bools) -> dict[str, Floats]:
    """Return each metric's mean over samples, for arrays shaped (..., sample, label).

    An empty prediction scores 0, unless the sample has no label either: then it scores 1.
    """
    hits = (truth & predicted).sum(axis=-1)
    n_true, n_predicted = truth.sum(axis=-1), predicted.sum(axis=-1)
    union = n_true + n_predicted - hits

    def share(part: Ints, whole: Ints) -> Floats:
        return np.where(union == 0, 1.0, part / np.maximum(whole, 1)).mean(axis=-1)

    return {
        "accuracy": share(hits, union),
        "precision": share(hits, n_predicted),
        "recall": share(hits, n_true),
        "f1": share(2 * hits, n_true + n_predicted),
        "one_minus_hamming": 1 - (union - hits).mean(axis=-1) / truth.shape[-1],
    }


def label_auc(truth: Bools, scores: Floats) -> Floats:
    """Return the area under each label's ROC curve: (..., sample, label) -> (..., label).

    Ties count half. A label with one class gives NaN.
    """
    truth, scores = (array.swapaxes(-1, -2) for array in np.broadcast_arrays(truth, scores))
    n, positives = truth.shape[-1], truth.sum(axis=-1)
    wins = np.vecdot(midranks(scores), truth) - positives**2 / 2
    pairs = positives * (n - positives)
    return np.where(pairs > 0, wins / np.maximum(pairs, 1), np.nan)


def midranks(scores: Floats, weights: Floats | None = None) -> Floats:
    """Return the weight of the (..., sample) scores below each, and half of those equal to it."""
    order, ordered, n = scores.argsort(axis=-1), np.sort(scores, axis=-1), scores.shape[-1]
    worth = np.ones(n) if weights is None else weights[order]
    through = np.cumsum(worth, axis=-1)
    below = through - worth
    if (ordered[..., 1:] == ordered[..., :-1]).any():
        below, through = (np.broadcast_to(each, scores.shape) for each in (below, through))
        last = n - 1 - _first_of_ties(ordered[..., ::-1])[..., ::-1]
        below = np.take_along_axis(below, _first_of_ties(ordered), -1)
        through = np.take_along_axis(through, last, -1)
    ranks = np.empty(scores.shape)
    np.put_along_axis(ranks, order, (below + through) / 2, -1)
    return ranks


def _first_of_ties(ordered: Floats) -> Ints:
    """Return the position at which each value's run of equal values starts."""
    starts = ordered != np.roll(ordered, 1, axis=-1)
    return np.maximum.accumulate(starts * np.arange(ordered.shape[-1]), axis=-1)
