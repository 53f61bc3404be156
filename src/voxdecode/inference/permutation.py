"""P values from permutation nulls, alone and corrected over a family."""

import numpy as np

from voxdecode.arrays import Floats

TIE = 1e-9


def p_values(observed: Floats | float, null: Floats) -> Floats:
    """One-sided p for scores shaped (...), given a null shaped (permutation, ...).

    Ties and undefined null values count against the score. An undefined score has no p, and
    neither has any score without permutations.
    """
    reached = ~(null < np.asarray(observed) - TIE)
    p = (1 + reached.sum(axis=0)) / (1 + len(null))
    return np.where(np.isnan(observed) | (len(null) == 0), np.nan, p)


def standardise(scores: Floats) -> Floats:
    """Z-score each test along the first axis, which holds the observed score and its null.

    The observed score takes part so that it stays exchangeable with the null ones. A test
    that no permutation moves, or that is undefined, gets -inf: it is never the maximum.
    """
    defined = ~np.isnan(scores)
    count = np.maximum(defined.sum(axis=0), 1)
    deviations = scores - np.nansum(scores, axis=0) / count
    spread = np.sqrt(np.nansum(deviations**2, axis=0) / count)
    usable = defined & (spread > TIE)
    return np.divide(deviations, spread, out=np.full(scores.shape, -np.inf), where=usable)


def corrected_p_values(observed: Floats, null: Floats) -> Floats:
    """Family-wise p by the maximum statistic; row i of `null` is one shared permutation."""
    z = standardise(np.concatenate([observed[None], null]))
    largest = z[1:].max(axis=tuple(range(1, z.ndim)), keepdims=True, initial=-np.inf)
    # Undefined null values count against a score, so correction can only raise its own p.
    return np.maximum(p_values(z[0], largest), p_values(observed, null))


def too_few(permutations: int, alpha: float) -> bool:
    """Whether even the smallest possible p is above alpha."""
    return 1 / (1 + permutations) > alpha
