"""What could predict the conditions without any help from a region's pattern."""

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.patterns.samples import Patterns

CONFOUNDS = ("motion", "global_signal", "position")
# Beyond this many blocks or trials in a run, neighbours share a position's indicator.
MOST_POSITIONS = 64


def confound(patterns: Patterns, name: str) -> Floats:
    """Return (sample, feature) values with unit spread; no feature if it was not measured."""
    values = _position(patterns) if name == "position" else getattr(patterns, name)
    values = np.asarray(values, np.float64)
    values = values[:, np.ptp(values, axis=0) > 0]
    return (values - values.mean(axis=0)) / values.std(axis=0)


def is_timed(patterns: Patterns) -> bool:
    """Whether the blocks' order is known. That of users' betas, for one, is not."""
    return not np.isnan(patterns.times).any()


def _position(patterns: Patterns) -> Floats:
    """An indicator for each place in the run, and the place as a number, which finds trends."""
    if not is_timed(patterns):
        return np.empty((len(patterns.runs), 0))
    _, first, run = np.unique(patterns.block_runs, return_index=True, return_inverse=True)
    place = (np.arange(len(run)) - first[run])[patterns.blocks]
    stretch = place * MOST_POSITIONS // max(place.max() + 1, MOST_POSITIONS)
    return np.column_stack([stretch[:, None] == np.unique(stretch), place])
