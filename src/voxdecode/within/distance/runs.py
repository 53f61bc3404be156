"""A set's samples by run. Conditions are only ever compared within a run."""

import numpy as np

from voxdecode.arrays import Floats, Ints


def indicators(codes: Ints, count: int) -> Floats:
    """Return (sample, code) zeros and ones."""
    return (codes[:, None] == np.arange(count)).astype(float)


def centred(values: Floats, runs: Ints) -> Floats:
    """Subtract from (column, sample) values each run's mean, in their own precision."""
    values = np.array(values, order="C")
    for run in np.unique(runs):
        own = values[:, runs == run]
        own -= own[:, :1].copy()  # so that a baseline costs no digits, and a constant becomes 0
        values[:, runs == run] = own - own.mean(axis=1, keepdims=True)
    return values
