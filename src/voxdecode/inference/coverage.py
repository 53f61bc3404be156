"""Audit the gaps that had to be filled. Filled values vary less, which a decoder can learn."""

from enum import StrEnum

import numpy as np

from voxdecode.arrays import Bools, Floats
from voxdecode.patterns.coverage import Coverage


class Doubt(StrEnum):
    SPARSE = "the maps have values in different places"
    GAPS = "the number of missing values follows what is predicted"


def coverage_doubts(coverage: Coverage, truth: Bools | Floats, alpha: float) -> tuple[Doubt, ...]:
    """`truth` is what is predicted of the used samples, as (sample, column)."""
    return (Doubt.SPARSE,) if coverage.sparse else gap_doubts(coverage.filled, truth, alpha)


def gap_doubts(filled: Floats, truth: Bools | Floats, alpha: float) -> tuple[Doubt, ...]:
    """The same from the share of each sample's values that is missing."""
    varying = truth[:, truth.std(axis=0) > 0]
    if not np.ptp(filled) or not varying.size:
        return ()
    from scipy.stats import pearsonr  # slow to import, and seldom needed

    p = pearsonr(filled[:, None], varying.astype(float), axis=0).pvalue
    return (Doubt.GAPS,) if p.min() * len(p) <= alpha else ()
