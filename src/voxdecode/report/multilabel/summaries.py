"""The per-label numbers behind the paper's Figs. 2 and 3, from one model's predictions."""

import numpy as np
import pandas as pd

from voxdecode.arrays import Floats, defined_mean


def label_metrics(predictions: pd.DataFrame) -> pd.DataFrame:
    """Return label x metric, each from that label's counts over all held-out maps."""
    truth, predicted = predictions["truth"], predictions["predicted"]
    counts = pd.DataFrame(
        {"hits": truth & predicted, "true": truth, "predicted": predicted, "maps": 1}
    ).groupby(predictions["label"], sort=False)
    hits, true, predicted, maps = (column for _, column in counts.sum().items())
    metrics = {
        "accuracy": hits / (true + predicted - hits),
        "precision": hits / predicted,
        "recall": hits / true,
        "f1": 2 * hits / (true + predicted),
        "one_minus_hamming": 1 - (true + predicted - 2 * hits) / maps,
    }
    return pd.DataFrame(metrics).fillna(0)


def confusion(predictions: pd.DataFrame) -> Floats:
    """Count maps with true label i and predicted label j; scale rows to 100; average over folds.

    A fold in which a label's maps got no prediction at all has no row to scale, and is left out.
    """
    labels, by_fold = predictions["label"].unique(), []
    for _, fold in predictions.groupby("outer"):
        wide = fold.pivot(index="id", columns="label", values=["truth", "predicted"])
        counts = wide["truth"][labels].to_numpy().T @ wide["predicted"][labels].to_numpy()
        totals = counts.sum(axis=1, keepdims=True)
        by_fold.append(100 * counts / np.where(totals, totals, np.nan))
    return defined_mean(np.stack(by_fold), axis=0)
