"""The tests of Zhang et al. (2017). They are shown for comparison and decide no verdict."""

import numpy as np
from scipy import stats

from voxdecode.arrays import Floats, Ints


def binomial_trials(labels: Ints) -> int:
    """The number of tested samples; with unequal classes, the balanced number as precise."""
    counts = np.unique(labels, return_counts=True)[1]
    return round(len(counts) ** 2 / (1 / counts).sum())


def binomial_p(accuracy: Floats, trials: Ints | int, chance: Floats | float) -> Floats:
    """The chance of this accuracy or more. A mean of accuracies need not be a whole count."""
    return stats.binom.sf(np.ceil(accuracy * trials - 1e-6) - 1, trials, chance)


def critical_accuracy(trials: Ints | int, chance: Floats | float, alpha: float) -> Floats:
    """The binomial's 1 - alpha quantile. Significant means strictly above it."""
    return stats.binom.ppf(1 - alpha, trials, chance) / trials


def slope(sizes: Ints, accuracies: Floats) -> float:
    """The least-squares gain in accuracy per voxel; NaN for a single size."""
    centred = sizes - sizes.mean()
    return float(centred @ accuracies / (centred @ centred)) if centred.any() else np.nan


def slope_test(slopes: Floats) -> tuple[float, float]:
    """Return t and the one-sided p for a mean slope above zero; NaN if the slopes do not vary."""
    if not np.ptp(slopes) > 1e-15:
        return np.nan, np.nan
    result = stats.ttest_1samp(slopes, 0, alternative="greater")
    return float(result.statistic), float(result.pvalue)


def bonferroni(p: Floats, tests: int) -> Floats:
    return np.minimum(p * tests, 1)
