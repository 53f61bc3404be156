"""A model's fit is its Pearson correlation with the distances, over the pairs that both have."""

import numpy as np

from voxdecode.arrays import Floats, defined_mean


def correlations(distances: Floats, models: Floats) -> Floats:
    """Return (row, model) from (row, pair) and (model, pair); NaN where either does not vary."""
    a, b = _standardised(distances), _standardised(models)
    has_a, has_b = ~np.isnan(a), ~np.isnan(b)
    a, b = np.where(has_a, a, 0), np.where(has_b, b, 0)
    usable = np.outer(has_a.any(axis=1), has_b.any(axis=1))
    if has_a[has_a.any(axis=1)].all() and has_b.all():
        return np.where(usable, a @ b.T / a.shape[1], np.nan)
    in_a, in_b = has_a.astype(a.dtype), has_b.astype(b.dtype)
    count = np.maximum(in_a @ in_b.T, 1)
    mean_a, mean_b = a @ in_b.T / count, in_a @ b.T / count
    spread_a, spread_b = a**2 @ in_b.T / count - mean_a**2, in_a @ (b**2).T / count - mean_b**2
    usable &= (count > 2) & (np.minimum(spread_a, spread_b) > 1e-6)
    spreads = np.sqrt(np.where(usable, spread_a * spread_b, np.nan))
    return (a @ b.T / count - mean_a * mean_b) / spreads


def noise_ceiling(distances: Floats) -> tuple[float, float]:
    """Bound the mean fit of the true model, from (subject, pair) distances (Nili et al. 2014).

    Each subject is predicted by the others' mean, which is too noisy, and by everyone's, which
    holds their own noise.
    """
    own = _standardised(distances)
    own = own[~np.isnan(own).all(axis=1)]
    if len(own) < 2:
        return np.nan, np.nan
    has = ~np.isnan(own)
    sums, counts = np.nansum(own, axis=0), has.sum(axis=0)
    with np.errstate(invalid="ignore"):
        others, everyone = (sums - np.nan_to_num(own)) / (counts - has), sums / counts
    lower, upper = correlations(own, others).diagonal(), correlations(own, everyone[None])[:, 0]
    return float(defined_mean(lower)), float(defined_mean(upper))


def _standardised(rows: Floats) -> Floats:
    deviations = rows - defined_mean(rows, 1)[:, None]
    spread = np.sqrt(defined_mean(deviations**2, 1))[:, None]
    return deviations / np.where(spread > 0, spread, np.nan)


def square(pairs: Floats) -> Floats:
    """Unfold (..., pair) values into symmetric matrices, with zeros on their diagonals."""
    size = n_conditions(pairs)
    first, second = np.triu_indices(size, 1)
    matrices = np.zeros((*pairs.shape[:-1], size, size), pairs.dtype)
    matrices[..., first, second] = matrices[..., second, first] = pairs
    return matrices


def n_conditions(pairs: Floats) -> int:
    return int(np.sqrt(2 * pairs.shape[-1])) + 1
