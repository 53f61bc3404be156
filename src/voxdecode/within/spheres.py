"""A searchlight's neighbourhoods: where one subject's spheres are, and their scores."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from voxdecode.arrays import Ints
from voxdecode.config.settings import Category
from voxdecode.data.dataset import Dataset
from voxdecode.data.space import Space
from voxdecode.within.scoring import Scoring, load_sets

AT_ONCE = 4000  # spheres


def sphere_sizes(space: Space, centres: Ints, radius: float) -> Ints:
    parts = np.array_split(centres, 1 + len(centres) // AT_ONCE)
    return np.concatenate([space.within(part, radius).sizes for part in parts])


def sphere_scores(
    patterns: str | Path,
    subject: str,
    places: Ints,
    category: Category,
    radius: float,
    scoring: Scoring,
    permutations: range,
) -> Any:
    """Return (centre, null, 1 + permutation) scores as they are stored, at some places."""
    space = Space.load(patterns)
    if not len(places):  # more chunks than centres
        return np.empty((0, 1, 1 + len(permutations)))
    columns, spheres = space.within(space.columns_at(places), radius).compact()
    [own] = load_sets(Dataset.load(patterns, columns), [category], subject)
    scoring = replace(scoring, method=replace(scoring.method, space=own.dataset.space))
    return scoring.stored(own.dataset.values, own, spheres, permutations)


def stored_scores(chunks: Sequence[Sequence[str]], centres: Ints) -> Any:
    """Read ascending centres of `sphere_scores` from (chunk, batch) files."""
    parts, first = [], 0
    for paths in chunks:
        batches = [np.load(path, mmap_mode="r") for path in paths]
        rows = centres[(centres >= first) & (centres < first + len(batches[0]))] - first
        later = (batch[rows][..., 1:] for batch in batches[1:])
        parts += [np.concatenate([batches[0][rows], *later], axis=2)] if len(rows) else []
        first += len(batches[0])
    return np.concatenate(parts)
