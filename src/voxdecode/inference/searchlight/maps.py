"""Maximum-statistic tests of accuracy maps, reading the null a few centres at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.inference.permutation import p_values, standardise

BATCH_VALUES = 500_000
# From centres to their (1 + permutation, centre, null) accuracies, the observed one first.
Reader = Callable[[Ints], Floats]


@dataclass(frozen=True)
class MapTest:
    """Arrays are (set, centre). Cross-decoding shows the weakest of its three nulls."""

    accuracy: Floats
    z: Floats  # -inf where no permutation moves the accuracy
    p_corrected: Floats  # over all centres and sets; NaN without permutations
    largest: Floats  # (permutation,): the largest z anywhere


def mean_reader(readers: list[Reader], rows: Sequence[Ints]) -> Reader:
    """The subjects' mean; `rows` gives each subject's own number for each shared centre."""

    def read(centres: Ints) -> Floats:
        own = (reader(where[centres]) for reader, where in zip(readers, rows, strict=True))
        return sum(own, np.zeros(1)) / len(readers)

    return read


def corrected_maps(sets: list[Reader], n_centres: int, permutations: int) -> MapTest:
    """Equal to `Scores.corrected_p`, with centres for regions, in bounded memory."""
    accuracy, z, p = np.empty((3, len(sets), n_centres))
    largest = np.full(permutations, -np.inf)
    n_batches = min(n_centres, 1 + n_centres * (1 + permutations) // BATCH_VALUES)
    batches = np.array_split(np.arange(n_centres), n_batches)
    for index, read in enumerate(sets):
        for batch in batches:
            scores = read(batch)
            standard = standardise(scores)
            accuracy[index, batch], z[index, batch] = scores[0, :, 0], standard[0].min(axis=1)
            largest = np.maximum(largest, standard[1:].max(axis=(1, 2)))
    for batch in batches:
        p[:, batch] = p_values(z[:, batch], largest[:, None, None])
    return MapTest(accuracy, z, p, largest)
