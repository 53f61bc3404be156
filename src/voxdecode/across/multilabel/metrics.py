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


def label_auc(truth: Bools, scores: Floats, weights: Floats | None = None) -> Floats:
    """Return the area under each label's ROC curve: (..., sample, label) -> (..., label).

    Ties count half, and samples count by their `weights`. A label with one class gives NaN.
    """
    truth, scores = (array.swapaxes(-1, -2) for array in np.broadcast_arrays(truth, scores))
    order, n = scores.argsort(axis=-1), truth.shape[-1]
    truth, scores = np.take_along_axis(truth, order, -1), np.sort(scores, axis=-1)
    worth = np.ones(n) if weights is None else weights[order]
    through = np.cumsum(worth, axis=-1)
    below, total = through - worth, through[..., -1]
    if (scores[..., 1:] == scores[..., :-1]).any():
        below, through = (np.broadcast_to(each, scores.shape) for each in (below, through))
        last = n - 1 - _first_of_ties(scores[..., ::-1])[..., ::-1]
        below = np.take_along_axis(below, _first_of_ties(scores), -1)
        through = np.take_along_axis(through, last, -1)
    held = truth * worth
    positives = held.sum(axis=-1)
    wins = (np.vecdot(held, below + through) - positives**2) / 2
    defined = truth.any(axis=-1) & ~truth.all(axis=-1)
    return wins / np.where(defined, positives * (total - positives), np.nan)


def _first_of_ties(ordered: Floats) -> Ints:
    """Return the position at which each value's run of equal values starts."""
    starts = ordered != np.roll(ordered, 1, axis=-1)
    return np.maximum.accumulate(starts * np.arange(ordered.shape[-1]), axis=-1)
