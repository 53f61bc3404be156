"""Score predictions that are pooled over the folds.

The deciding metric is tested in units of its standard error over people. Otherwise a small class
with noisy maps would make it vary more than under any shuffle, and so pass too often.
"""

from collections.abc import Callable

import numpy as np

from voxdecode.across.multilabel.metrics import midranks
from voxdecode.across.prediction.covariates import without
from voxdecode.arrays import Floats, defined_mean
from voxdecode.data.cohort import Cohort
from voxdecode.data.groups import group_sums
from voxdecode.data.target import Classes, Labellings, Target

ERRORS = ("mae",)  # the metrics in which lower is better


def measure(
    cohort: Cohort, labellings: Labellings, scores: Floats, axes: Floats | None = None
) -> Floats:
    """Return (labelling, metric + 1) for (labelling, column, sample) scores.

    After the target's `metrics` comes the t value of its `statistic`. With the covariates' `span`
    as `axes`, scores get no credit for following those.
    """
    target, weights = cohort.target, cohort.weights / cohort.weights.sum()
    if isinstance(target, Classes):
        if axes is not None:
            scores = (without(scores, axes) + scores.mean(-1, keepdims=True)).astype(np.float32)
        accuracies = _accuracies(target, labellings, scores, weights)
        effect, influences = _auc(target, labellings, scores, weights)
        metrics = [*accuracies, 0.5 + effect]
        if cohort.is_paired:
            return np.column_stack([*metrics, _paired_t(cohort, labellings, scores)])
        influence = influences()
    else:
        predicted, rounding = scores[:, 0], 1e-12 * np.abs(labellings).max()
        if axes is not None:
            labellings, predicted = without(labellings, axes), without(predicted, axes)
        metrics, influence = _of_numbers(labellings, predicted, weights, rounding)
        effect = metrics[0]
    if cohort.n_people < len(cohort):
        influence = group_sums(influence, cohort.people, axis=1)
    # The floor, far below any usual error, keeps perfect scores in the order of their effects.
    error = np.sqrt(np.vecdot(influence, influence) + 0.01 / len(cohort))
    return np.column_stack([*metrics, effect / error])


def tested(target: Target, measured: Floats) -> Floats:
    """Return (..., metric): what is compared with the null for each. Higher is better."""
    upwards = measured[..., :-1] * np.where(np.isin(target.metrics, ERRORS), -1, 1)
    upwards[..., target.metrics.index(target.statistic)] = measured[..., -1]
    return upwards


def _accuracies(
    target: Classes, truth: Labellings, scores: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    right, size = (target.decide(scores) == truth) * weights, len(truth) * len(target.names)
    places = (truth + len(target.names) * np.arange(len(truth))[:, None]).ravel()
    hits = np.bincount(places, right.ravel(), size)
    totals = np.bincount(places, np.broadcast_to(weights, truth.shape).ravel(), size)
    recalls = (hits / np.where(totals > 0, totals, np.nan)).reshape(len(truth), -1)
    return defined_mean(recalls, axis=1), right.sum(axis=1)


def _auc(
    target: Classes, truth: Labellings, scores: Floats, weights: Floats
) -> tuple[Floats, Callable[[], Floats]]:
    """Return the classes' mean AUC against the rest, less 0.5, and a way to its influences."""
    inside = target.columns(truth)
    ranks = midranks(scores, weights) if np.ptp(weights) else midranks(scores) / len(weights)
    share = inside @ weights
    defined = inside.any(axis=-1) & ~inside.all(axis=-1)
    share[~defined] = 0.5
    total = (inside * ranks) @ weights
    own, rest = total / share, (0.5 - total) / (1 - share)
    effect = defined_mean(np.where(defined, own - rest, np.nan), axis=1)

    def influences() -> Floats:
        parts = defined / np.maximum(defined.sum(axis=1, keepdims=True), 1)
        # Each sample counts as one of the rest in every column, and is then set right in its own.
        as_rest = np.vecdot(parts, rest / (1 - share))[:, None]
        as_rest = as_rest - np.vecmat(parts / (1 - share), ranks)
        shifts = np.vecmat(parts * (own / share + rest / (1 - share)), inside)
        as_own = np.vecmat(parts / (share * (1 - share)), inside * ranks) - shifts
        return (as_rest + as_own) * weights

    return effect, influences


def _paired_t(cohort: Cohort, truth: Labellings, scores: Floats) -> Floats:
    """Test how far each person's scores, about their own mean, favour the true classes.

    Across people, a quiet class's scores would all follow their fold's thresholds, as one.
    """
    people, weights = cohort.people, cohort.weights.astype(np.float32)
    means = group_sums(scores * weights, people, axis=-1) / np.bincount(people, weights)
    centred = scores - means.astype(np.float32).take(people, axis=-1)
    terms = np.einsum("lcs,lcs->ls", cohort.target.columns(truth), centred)
    gains = group_sums(terms * weights, people, axis=1)
    sizes = np.sqrt(
        group_sums(np.einsum("lcs,lcs->ls", centred, centred) * weights, people, axis=1)
    )
    # No one weighs more than the median person, however large their maps' values.
    gains /= np.maximum(sizes, np.median(sizes, axis=1, keepdims=True) + 1e-6)
    return gains.mean(axis=1) / np.sqrt((gains.var(axis=1) + 0.01) / cohort.n_people)


def _of_numbers(
    truth: Floats, predicted: Floats, weights: Floats, rounding: float
) -> tuple[list[Floats], Floats]:
    """Return the metrics, and each sample's influence on the covariance in r."""
    errors = truth - predicted
    truth, predicted = (each - (each @ weights)[:, None] for each in (truth, predicted))
    spread, other = (np.sqrt(each**2 @ weights) for each in (truth, predicted))
    spread[spread <= rounding] = np.nan
    products = truth * predicted / (spread * np.where(other > rounding, other, np.inf))[:, None]
    r = products @ weights
    metrics = [r, 1 - errors**2 @ weights / spread**2, abs(errors) @ weights]
    return metrics, (products - r[:, None]) * weights
