"""The paired sign-flip test, and the interval that inverts it (Hartigan 1969)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.inference.permutation import TIE, p_values
from voxdecode.seeds import generator

MOST_ENUMERATED = 20  # subjects; beyond them the flips are sampled
SAMPLED_FLIPS = 2**17
FEWEST_SUBJECTS = 5


@dataclass(frozen=True)
class PairedTest:
    """All but the difference are NaN if there are too few subjects to reach alpha."""

    difference: float
    p: float  # one-sided: the differences are symmetric about zero or less
    low: float  # each end is a one-sided bound at alpha
    high: float


def fewest_subjects(alpha: float) -> int:
    """The smallest p of n subjects is 2^-n."""
    return max(FEWEST_SUBJECTS, int(np.ceil(-np.log2(alpha))))


def sign_flip_test(differences: Floats, alpha: float, seed: int = 0) -> PairedTest:
    """Test whether the subjects' mean difference is above zero.

    Flipping a subset's signs lowers the mean exactly when the subset's own mean is positive. So
    the subsets' means give the p value at every shift, and their quantiles give the interval.
    """
    mean = float(differences.mean())
    if len(differences) < fewest_subjects(alpha):
        return PairedTest(mean, np.nan, np.nan, np.nan)
    means = np.sort(_subset_means(differences, seed))
    p = float(p_values(0.0, -means))
    outside = int(alpha * (len(means) + 1) + TIE)
    low, high = (means[outside - 1], means[-outside]) if outside else (-np.inf, np.inf)
    return PairedTest(mean, p, float(low), float(high))


def sign_flips(subjects: int, most: int, seed: int) -> Floats:
    """Return (flip, subject) signs, for tests that are corrected together.

    They are all the flips that change something, or a sample if those are more than `most`.
    """
    if 2**subjects - 1 > most:
        return 1.0 - 2 * (generator(seed, "shared sign flips").random((most, subjects)) < 0.5)
    return 1.0 - 2 * (np.arange(1, 2**subjects)[:, None] >> np.arange(subjects) & 1)


def _subset_means(differences: Floats, seed: int) -> Floats:
    """The mean of every non-empty subset, or of a sample of them."""
    if len(differences) > MOST_ENUMERATED:
        return _sampled_shares(len(differences), seed) @ differences
    sums = np.zeros(1)
    for difference in differences:
        sums = np.concatenate([sums, sums + difference])
    return sums[1:] / np.bitwise_count(np.arange(1, len(sums)))


@lru_cache(1)
def _sampled_shares(subjects: int, seed: int) -> Floats:
    """Each subject's share in each subset's mean. All the parcels of an atlas use the same."""
    chosen = generator(seed, "sign flips").integers(2, size=(subjects, SAMPLED_FLIPS)).T
    chosen = chosen[chosen.any(axis=1)]
    return chosen / chosen.sum(axis=1, keepdims=True)
