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
    order = scores.argsort(axis=-1)
    truth, scores = np.take_along_axis(truth, order, -1), np.take_along_axis(scores, order, -1)
    n = truth.shape[-1]
    ranks = (_first_of_ties(scores) + n - 1 - _first_of_ties(scores[..., ::-1])[..., ::-1]) / 2
    positives = truth.sum(axis=-1)
    wins = (ranks * truth).sum(axis=-1) - positives * (positives - 1) / 2
    pairs = positives * (n - positives)
    return np.where(pairs > 0, wins / np.maximum(pairs, 1), np.nan)


def _first_of_ties(ordered: Floats) -> Ints:
    """Return the position at which each value's run of equal values starts."""
    starts = ordered != np.roll(ordered, 1, axis=-1)
    return np.maximum.accumulate(starts * np.arange(ordered.shape[-1]), axis=-1)
