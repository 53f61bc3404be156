"""From maps under the true labels and relabellings to family-wise p values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.space import Space

CLUSTER_FORMING_Z = 2.3  # about p = 0.01; the test is valid at any height
ROUNDING = 1e-5  # of float32 statistics, relative
BATCH_VALUES = 2_000_000
Enhancer = Callable[[Floats], Floats]  # from a map of z to a map of the statistic


@dataclass(frozen=True)
class Evidence:
    """One map against one batch of relabellings. Cross-decoding shows its weakest null."""

    score: Floats  # (centre,)
    z: Floats  # (centre,); -inf where no relabelling moves the score
    statistic: Floats  # (centre,); z itself, in the voxelwise test
    largest_z: Floats  # (permutation,) anywhere in the map
    largest: Floats  # (permutation,) of the statistic


@dataclass(frozen=True)
class MapTest:
    """One map against all relabellings."""

    score: Floats
    z: Floats
    statistic: Floats
    p_corrected: Floats  # NaN without permutations

    def peak(self, among: Ints) -> int:
        """The centre with the strongest evidence; without a null, with the highest score."""
        keys = self.score, self.z, self.statistic, -np.nan_to_num(self.p_corrected)
        return among[np.lexsort([key[among] for key in keys])[-1]]


def enhancer(space: Space, correction: str) -> Enhancer | None:
    """Return what a value of the key `correction` does to a map on this space."""
    if correction == "voxel":
        return None
    from voxdecode.solvers.clusters.tree import cluster_mass, tfce

    touch = space.adjacency()
    links = {"starts": touch.indptr.astype(np.int64), "touching": touch.indices.astype(np.int32)}
    enhance = tfce if correction == "tfce" else partial(cluster_mass, threshold=CLUSTER_FORMING_Z)
    return partial(enhance, **links, areas=space.areas().astype(float))


def evidence(scores: Any, enhance: Enhancer | None = None) -> Evidence:
    """Weigh (centre, null, 1 + permutation) scores, of which the first is the observed one.

    Each centre is standardised by its own null. The observed score takes part in that, so that it
    stays exchangeable with the others.
    """
    n_centres, n_nulls, n_rows = scores.shape
    means, spreads = np.empty((2, n_centres, n_nulls, 1), np.float32)
    for part in _parts(n_centres, n_nulls * n_rows):
        values = scores[part].astype(np.float32) - scores[part, :, :1]
        means[part] = values.mean(axis=2, keepdims=True)
        values -= means[part]
        spreads[part, :, 0] = np.sqrt(np.vecdot(values, values) / n_rows)
    means += scores[..., :1]
    moves = spreads > 0
    scales, floors = 1 / np.where(moves, spreads, np.inf), np.where(moves, 0, np.float32(-np.inf))
    largest_z, largest = np.empty((2, n_rows))
    for part in _parts(n_rows, n_centres * n_nulls):
        z = (scores[..., part] - means) * scales + floors
        statistic = z if enhance is None else np.apply_along_axis(enhance, 0, z.copy(order="F"))
        largest_z[part] = largest[part] = z.max(axis=(0, 1), initial=-np.inf)
        if enhance is not None:
            largest[part] = statistic.max(axis=(0, 1))
        if part.start == 0:
            observed = z[..., 0].min(axis=1), statistic[..., 0].min(axis=1)
    return Evidence(scores[:, 0, 0].copy(), *observed, largest_z[1:], largest[1:])


def corrected(family: Sequence[Sequence[Evidence]]) -> list[MapTest]:
    """Test (map, batch) evidence, corrected over all centres of all the maps."""
    ceilings = [
        np.sort(np.max([each.largest for each in batch], axis=0))
        for batch in zip(*family, strict=True)
    ]
    total, tests = sum(map(len, ceilings)), []
    for batches in family:
        reached = sum(
            len(ceiling) - np.searchsorted(ceiling, _just_below(each.statistic))
            for each, ceiling in zip(batches, ceilings, strict=True)
        )
        first = batches[0]
        p = (1 + reached) / (1 + total) if total else np.full(len(first.score), np.nan)
        tests.append(MapTest(first.score, first.z, first.statistic, np.asarray(p)))
    return tests


def _just_below(statistic: Floats) -> Floats:
    """Ties count against the score."""
    return statistic - ROUNDING * np.abs(statistic)


def _parts(count: int, values_each: int) -> list[slice]:
    step = max(1, BATCH_VALUES // max(1, values_each))
    return [slice(start, start + step) for start in range(0, count, step)]
