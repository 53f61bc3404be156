"""How a searchlight's scores are kept on disk: (centre, null, permutation) arrays of int16."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from voxdecode.arrays import Floats, Ints

STEPS = 10080  # an accuracy of 1; the usual counts of samples divide it, so their ties stay exact


@dataclass(frozen=True)
class StoredMap:
    """One subject's scores for one category set."""

    chunks: list[list[str]]  # per chunk of centres: the observed file, then the null's blocks

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum([0, *(len(np.load(files[0], mmap_mode="r")) for files in self.chunks)])

    def read(self, centres: Ints) -> Floats:
        """Return (1 + permutation, centre, null) accuracies, the observed one first."""
        owners = np.searchsorted(self.starts, centres, side="right") - 1
        parts = []
        for chunk in np.unique(owners):
            rows = centres[owners == chunk] - self.starts[chunk]
            observed, *nulls = (np.load(path, mmap_mode="r")[rows] for path in self.chunks[chunk])
            observed = observed.repeat(nulls[0].shape[1] if nulls else 1, axis=1)
            parts.append(np.concatenate([observed, *nulls], axis=2))
        in_order = np.concatenate(parts)[owners.argsort(kind="stable").argsort()]
        return np.moveaxis(in_order, 2, 0) / STEPS
