"""Which values of a mask mean "inside"."""

import numpy as np

from voxdecode.arrays import Bools, Floats
from voxdecode.errors import InputError

NOISE = 1e-4  # of the largest value: what resampling or a scale factor leaves in place of zero
ROUNDING = 1e-2  # how far a scaled integer may be from its label
FEW_LABELS = 8
LEAST_STATISTIC = 1.5  # no probability is this large, and no usual z or t threshold is smaller


def marked(values: Floats, threshold: float | None, name: str) -> Bools:
    """Mark the values that are not zero or, with a threshold, those that also reach it.

    A graded map is refused without one, because its tail would swell the mask.
    """
    values = without_noise(values)
    inside = values != 0
    if threshold is not None:
        if not (reached := inside & (values >= np.float32(threshold))).any():
            raise InputError(
                f"{name}: no value reaches the 'threshold' of {threshold:g}. Its largest is "
                f"{values.max():.3g}; lower the threshold."
            )
        return reached
    if inside.any() and _is_graded(values, values[inside]):
        raise InputError(
            f"{name}: this is a graded map, with values from {values[inside].min():.3g} to "
            f"{values[inside].max():.3g}, and not a mask. Add the least value that counts as "
            f"inside, as in `threshold: {max(values.max() / 2, 0):.2g}`."
        )
    return inside


def without_noise(values: Floats) -> Floats:
    """Set NaN, infinities and rounding noise to zero."""
    values = np.where(np.isfinite(values), values, 0)
    size = np.abs(values)
    return np.where(size > min(NOISE * size.max(), ROUNDING), values, 0)


def _is_graded(values: Floats, filled: Floats) -> bool:
    """Binary masks, atlases and statistical maps that were thresholded already are not."""
    low, high = filled.min(), filled.max()
    if high - low <= ROUNDING * abs(high):
        return False
    if low < 0:
        return True
    labels = np.rint(filled)
    if labels.min() > 0 and np.abs(filled - labels).max() <= ROUNDING:
        return len(np.unique(labels)) > FEW_LABELS and _fades(np.rint(values))
    return bool(filled.size == values.size or low < max(LEAST_STATISTIC, high / 20))


def _fades(values: Floats) -> bool:
    """Percentages are whole numbers too. Unlike an atlas's labels, they dwindle to the edge."""
    if values.ndim != 3:
        return False
    inside, padded = values > 0, np.pad(values > 0, 1, constant_values=True)
    beside = [
        np.roll(padded, step, axis)[1:-1, 1:-1, 1:-1] for axis in range(3) for step in (-1, 1)
    ]
    edge = inside & ~np.logical_and.reduce(beside)
    outermost = values[edge] if edge.any() else values[inside]
    return bool(np.percentile(outermost, 75) <= 0.15 * values.max() and _changes(values) > 0.4)


def _changes(values: Floats) -> float:
    """The share of neighbouring voxels whose values differ, among those that have one."""
    views = [np.moveaxis(values, axis, 0) for axis in range(3)]
    pairs = [(view[1:] != view[:-1])[(view[1:] > 0) & (view[:-1] > 0)] for view in views]
    return sum(map(np.count_nonzero, pairs)) / max(sum(map(len, pairs)), 1)
