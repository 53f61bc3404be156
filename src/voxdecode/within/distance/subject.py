"""The distances of one subject's category set, in regions or in spheres."""

from collections.abc import Iterator

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.within.categories import CategorySet
from voxdecode.within.distance.pairs import PairDistances

# Spheres in a batch, times runs and classes. Small batches would share few stencils.
BATCH_CELLS = 1_500_000


def region_distances(category: CategorySet, regions: Neighbourhoods, normalisation: str) -> Floats:
    """Return (region, pair) distances; NaN in an empty region."""
    pairs, values = _pairs(category), category.dataset.values
    distances = np.full((len(regions), len(pairs.first)), np.nan)
    for row in np.flatnonzero(regions.sizes).tolist():
        distances[row] = pairs.in_region(values[:, regions[row]], normalisation)
    return distances


def sphere_distances(
    category: CategorySet, centres: Ints, radius: float, normalisation: str
) -> Iterator[Floats]:
    """Yield (centre, pair) distances, a few centres at a time."""
    pairs, values, space = _pairs(category), category.dataset.values, category.dataset.space
    cells = len(centres) * max(len(pairs.folds) * pairs.classes, len(values) // 4)
    for part in np.array_split(centres, 1 + cells // BATCH_CELLS):
        yield from pairs.in_spheres(values, space.within(part, radius), space, normalisation)


def _pairs(category: CategorySet) -> PairDistances:
    runs, blocks = category.samples.runs, category.samples.blocks
    sides = category.trained[blocks], category.tested[blocks]
    return PairDistances(category.labels, runs, blocks, *sides)
