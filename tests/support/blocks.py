"""Small block-design subjects, as patterns in memory."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from voxdecode.arrays import Floats, Ints
from voxdecode.data.dataset import Dataset, Samples, in_turn
from voxdecode.data.volume import Volume
from voxdecode.patterns.cleaning import clean_volumes

CONDITIONS = np.array(list("abcd"))
RUNS, BLOCK, REST, VOXELS = 6, 4, 1, 20


@dataclass(frozen=True)
class Truth:
    """Effects are standard deviations across voxels, in units of the noise."""

    autocorrelation: float = 0.6
    pattern: Floats | float = 0.0  # of the conditions; an array gives each voxel's
    position: float = 0.0  # a pattern for each place in the run
    motion: float = 0.0  # how far the conditions move the head
    censored: float = 0.0  # the share of volumes lost, and of blocks
    voxels: int = VOXELS


def random_orders(rng: np.random.Generator) -> Ints:
    """Return the (run, place) indices of the conditions."""
    return rng.random((RUNS, len(CONDITIONS))).argsort(axis=1)


def simulate_subject(rng: np.random.Generator, orders: Ints, truth: Truth) -> Dataset:
    """Simulate time series, and clean each run as the workflow does."""
    # Each volume's place among the run's blocks, or -1 at rest.
    places = np.array(
        [p for place in range(orders.shape[1]) for p in [place] * BLOCK + [-1] * REST]
    )
    size = (len(CONDITIONS), truth.voxels + 7)  # the last columns are motion and global signal
    strength = np.r_[np.broadcast_to(truth.pattern, truth.voxels), [truth.motion] * 6, 0]
    patterns, drift = (
        strength * rng.standard_normal(size),
        rng.standard_normal((orders.shape[1], size[1])),
    )
    series = rng.standard_normal((len(orders), len(places), size[1]))
    series = lfilter(
        [np.sqrt(1 - truth.autocorrelation**2)], [1, -truth.autocorrelation], series, 1
    )
    series += (patterns[orders[:, places]] + truth.position * drift[places]) * (places >= 0)[
        :, None
    ]

    kept = (places >= 0) & (rng.random(series.shape[:2]) >= truth.censored)
    kept &= (rng.random(orders.shape) >= truth.censored)[:, places]
    kept[:2] = places >= 0  # so that every condition can be trained and tested
    kept[~kept.any(axis=1)] = places >= 0
    values = np.vstack(list(map(clean_volumes, series, map(np.flatnonzero, kept))))
    runs, volumes = np.nonzero(kept)
    blocks, planned = runs * orders.shape[1] + places[volumes], CONDITIONS[orders.ravel()]
    samples = Samples(
        conditions=planned[blocks],
        runs=runs,
        blocks=blocks,
        block_conditions=planned,
        block_runs=np.repeat(np.arange(len(orders)), orders.shape[1]),
        slots=in_turn(np.repeat(np.arange(len(orders)), orders.shape[1])),
        sessions=np.where(runs < len(orders) / 2, "1", "2"),
        tasks=np.full(len(runs), "task"),
        times=2.0 * volumes,
        noise=np.ones(len(runs)),
        confounds={"motion": values[:, -7:-1], "global_signal": values[:, -1:]},
    )
    space = Volume.of(np.ones((truth.voxels, 1, 1), bool), np.eye(4))
    return Dataset(values[:, :-7].astype(np.float32), samples, space)
