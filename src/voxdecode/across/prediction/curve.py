"""A gentle, rising curve from a linear score to a number, for targets that are skewed."""

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.groups import group_sums

REACH = 3.0  # SDs of the scores, beyond which the curve goes on straight
EVIDENCE = 4.0  # a bend is shrunk by this over its F statistic, so noise seldom gives one
TINY = 1e-9


def curved(scores: Floats, curve: Floats) -> Floats:
    """Add a parabola's bend. Its ends are held beyond `low` and `high`, so scores keep rising."""
    low, high, first_root, second_root, bend = curve
    inside = np.clip(scores, low, high)
    return scores + bend * (inside - first_root) * (inside - second_root)


def fit_curve(scores: Floats, targets: Floats, people: Ints) -> Floats:
    """Fit the bend of `curved` to (labelling, sample) held-out scores, whose mean is near 0."""
    spread = np.sqrt(np.mean(scores**2, axis=1, keepdims=True))
    spread[spread == 0] = 1
    inside = np.clip(scores / spread, -REACH, REACH)
    # The parabola that neither shifts nor tilts the scores
    size = np.maximum(np.mean(inside**2, axis=1), TINY)
    tilt = np.mean(inside**2 * inside, axis=1) / size
    parabola = inside * (inside - tilt[:, None]) - size[:, None]
    misses, length = targets - scores, np.vecdot(parabola, parabola) + TINY
    slope = np.vecdot(parabola, misses) / length
    pulls = parabola * (misses - slope[:, None] * parabola)
    if people.max() + 1 < len(people):
        pulls = group_sums(pulls, people, axis=1)
    noise = np.vecdot(pulls, pulls) / length**2
    slope *= np.maximum(1 - EVIDENCE * noise / np.where(slope == 0, 1, slope**2), 0)
    spread = spread[:, 0]
    turn = tilt / 2 - spread / np.where(slope == 0, 1, 2 * slope)  # where the curve would fall
    low = np.where(slope > 0, np.maximum(turn, -REACH), -REACH)
    high = np.where(slope < 0, np.minimum(turn, REACH), REACH)
    half = np.sqrt(tilt**2 / 4 + size)
    places = spread * np.array([low, high, tilt / 2 - half, tilt / 2 + half])
    return np.column_stack([*places, slope / spread**2])
