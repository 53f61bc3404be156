"""What could predict the conditions without any help from a region's pattern."""

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.data.dataset import Samples

CONFOUNDS = ("motion", "global_signal", "position")  # those that a variant can regress out
# Beyond this many blocks or trials in a run, neighbours share a position's indicator.
MOST_POSITIONS = 64


def audited(samples: Samples) -> list[str]:
    """Name all that the audit decodes from. An analysis's subjects all have the same list."""
    return list(dict.fromkeys([*CONFOUNDS, *samples.confounds]))


def confound(samples: Samples, name: str) -> Floats:
    """Return (sample, feature) values with unit spread; no feature if it was not measured."""
    absent = np.empty((len(samples), 0))
    values = _position(samples) if name == "position" else samples.confounds.get(name, absent)
    values = np.asarray(values, np.float64)
    values = values[:, np.ptp(values, axis=0) > 0]
    return (values - values.mean(axis=0)) / values.std(axis=0)


def is_timed(samples: Samples) -> bool:
    """Whether the blocks' order is known. That of users' betas may not be."""
    return not np.isnan(samples.times).any()


def _position(samples: Samples) -> Floats:
    """An indicator for each place in the run, and the place as a number, which finds trends.

    A block at several places has their mean.
    """
    if not is_timed(samples):
        return np.empty((len(samples.runs), 0))
    runs, places = np.nonzero(samples.slots >= 0)
    blocks = samples.slots[runs, places]
    stretch = places * MOST_POSITIONS // max(places.max() + 1, MOST_POSITIONS)
    sums = np.zeros((len(samples.block_runs), len(np.unique(stretch)) + 1))
    np.add.at(sums, blocks, np.column_stack([stretch[:, None] == np.unique(stretch), places]))
    return sums[samples.blocks] / np.bincount(blocks)[samples.blocks, None]
