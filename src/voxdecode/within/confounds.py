"""What could predict the conditions without any help from a region's pattern."""

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.data.dataset import Samples

CONFOUNDS = ("motion", "global_signal", "position")
# Beyond this many blocks or trials in a run, neighbours share a position's indicator.
MOST_POSITIONS = 64


def confound(samples: Samples, name: str) -> Floats:
    """Return (sample, feature) values with unit spread; no feature if it was not measured."""
    absent = np.empty((len(samples), 0))
    values = _position(samples) if name == "position" else samples.confounds.get(name, absent)
    values = np.asarray(values, np.float64)
    values = values[:, np.ptp(values, axis=0) > 0]
    return (values - values.mean(axis=0)) / values.std(axis=0)


def is_timed(samples: Samples) -> bool:
    """Whether the blocks' order is known. That of users' betas, for one, is not."""
    return not np.isnan(samples.times).any()


def _position(samples: Samples) -> Floats:
    """An indicator for each place in the run, and the place as a number, which finds trends."""
    if not is_timed(samples):
        return np.empty((len(samples.runs), 0))
    _, first, run = np.unique(samples.block_runs, return_index=True, return_inverse=True)
    place = (np.arange(len(run)) - first[run])[samples.blocks]
    stretch = place * MOST_POSITIONS // max(place.max() + 1, MOST_POSITIONS)
    return np.column_stack([stretch[:, None] == np.unique(stretch), place])
