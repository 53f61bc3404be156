"""Score predictions within each outer fold, then across the folds."""

import numpy as np

from voxdecode.across.multilabel.metrics import METRICS, example_metrics, label_auc
from voxdecode.arrays import Bools, Floats, defined_mean

SCORES = (*METRICS, "auc")


def fold_scores(truth: Bools, scores: Floats) -> Floats:
    """Score one fold's (..., sample, label) arrays: `SCORES`, then each label's AUC.

    AUC is never pooled over folds, whose decoders and prevalences differ.
    """
    metrics, aucs = example_metrics(truth, scores > 0), label_auc(truth, scores)
    overall = [*(metrics[name] for name in METRICS), defined_mean(aucs, axis=-1)]
    return np.concatenate([np.stack(overall, axis=-1), aucs], axis=-1)
