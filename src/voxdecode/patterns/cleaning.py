"""Clean one run's time series. No step looks at another run, or at which condition is which."""

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints

CONSTANT = 1e-10  # a spread below this share of the values themselves is rounding error


def drifts(times: Floats, cutoff: float = 0) -> Floats:
    """Return (volume, term): a constant, a line, and cosines of up to `cutoff` Hz."""
    step = (times[-1] - times[0]) / (len(times) - 1)
    position = ((times - times[0]) / step + 0.5) / len(times)
    half_cycles = np.arange(min(int(2 * cutoff * step * len(times) + 1e-9), len(times) - 1) + 1)
    return np.column_stack([np.cos(np.pi * np.outer(position, half_cycles)), position])


def residuals(series: Floats, nuisance: Floats, usable: Bools | None = None) -> Floats:
    """Remove `nuisance` from `series`, both (volume, column), by least squares.

    Volumes that are not `usable` take no part in the fit, and come back as zeros.
    """
    weights = np.ones((len(series), 1)) if usable is None else usable[:, None].astype(float)
    series, nuisance = series * weights, nuisance * weights
    lengths = np.linalg.norm(nuisance, axis=0)
    basis, spread, _ = np.linalg.svd(nuisance / np.where(lengths, lengths, 1), full_matrices=False)
    basis = basis[:, spread > CONSTANT]
    left = series - basis @ (basis.T @ series)
    return left * (np.abs(left).max(axis=0) > CONSTANT * np.abs(series).max(axis=0))


def zscore(values: Floats) -> Floats:
    """Standardise each column of (sample, column). One that does not vary becomes zeros."""
    centred = values - values.mean(axis=0)
    spread = centred.std(axis=0)
    return centred / np.where(spread > CONSTANT * np.abs(values).max(axis=0), spread, np.inf)


def clean_volumes(
    series: Floats, kept: Ints, nuisance: Floats | None = None, usable: Bools | None = None
) -> Floats:
    """Detrend a run of (volume, voxel), take the volumes `kept`, and z-score them.

    `nuisance` replaces the linear trend; it must hold a constant, as `drifts` does.
    """
    nuisance = drifts(np.arange(float(len(series)))) if nuisance is None else nuisance
    return zscore(residuals(series, nuisance, usable)[kept])
