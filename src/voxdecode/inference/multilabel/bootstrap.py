"""Resample a split's groups, holding the trained decoders fixed.

That leaves out how decoders vary with their training data, so the intervals are descriptive.
"""

import numpy as np

from voxdecode.across.folds import TEST
from voxdecode.across.multilabel.metrics import METRICS, example_metrics
from voxdecode.arrays import Bools, Floats, Ints, defined_mean

RESAMPLES = 1000


def resample_groups(groups: Ints, rng: np.random.Generator) -> Ints:
    """Return (resample, sample): how often each sample's group was drawn."""
    count = groups.max() + 1
    return rng.multinomial(count, np.full(count, 1 / count), size=RESAMPLES)[:, groups]


def resampled_scores(truth: Bools, scores: Floats, folds: Ints, weights: Ints) -> Floats:
    """Return (resample, score) for the scores named in `SCORES`."""
    by_fold = [_in_fold(truth[test], scores[test], weights[:, test]) for test in folds == TEST]
    return defined_mean(np.stack(by_fold), axis=0)


def interval(values: Floats) -> tuple[float, float]:
    """The central 95% of the defined values."""
    defined = values[~np.isnan(values)]
    low, high = np.quantile(defined, [0.025, 0.975]) if defined.size else (np.nan, np.nan)
    return float(low), float(high)


def _in_fold(truth: Bools, scores: Floats, weights: Ints) -> Floats:
    per_sample = example_metrics(truth[:, None], scores[:, None] > 0)
    means = [_ratio(weights @ per_sample[name], weights.sum(axis=1)) for name in METRICS]
    aucs = [_weighted_auc(*label, weights) for label in zip(truth.T, scores.T, strict=True)]
    return np.column_stack([*means, defined_mean(np.stack(aucs), axis=0)])


def _weighted_auc(present: Bools, scores: Floats, weights: Ints) -> Floats:
    absent = np.flatnonzero(~present)[np.argsort(scores[~present])]
    below = np.pad(weights[:, absent].cumsum(axis=1), ((0, 0), (1, 0)))
    lower = np.searchsorted(scores[absent], scores[present], side="left")
    lower_or_tied = np.searchsorted(scores[absent], scores[present], side="right")
    wins = (weights[:, present] * (below[:, lower] + below[:, lower_or_tied])).sum(axis=1) / 2
    return _ratio(wins, weights[:, present].sum(axis=1) * below[:, -1])


def _ratio(total: Floats, count: Ints) -> Floats:
    return total / np.where(count, count, np.nan)
