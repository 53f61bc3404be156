"""Which labels' weights can be published without giving away a participant's map.

A label's weights are roughly the maps with it less those without. If one person makes that
difference, or the difference between two labels, the weights are that person's map.
"""

import numpy as np

from voxdecode.arrays import Bools, Ints, Strings
from voxdecode.data.groups import codes

FEWEST_PEOPLE = 3  # with a label, and without it
MOST_LEVERAGE = 0.8  # one person's share of any combination of labels


def shareable_labels(truth: Bools, subjects: Strings) -> Bools:
    """Mark the labels of (sample, label) truth that are summaries of several people."""
    people = codes(subjects)
    sides = [[len(set(people[side])) for side in (label, ~label)] for label in truth.T]
    kept = np.array([n >= FEWEST_PEOPLE and not 0 < m < FEWEST_PEOPLE for n, m in sides], bool)
    while kept.any() and len(telling := _telling(truth[:, kept], people)):
        kept[np.flatnonzero(kept)[telling[-1]]] = False  # the rarest
    return kept


def _telling(truth: Bools, people: Ints) -> Ints:
    """Return the labels that combine to single out one person, if any do."""
    columns = np.column_stack([truth, np.ones(len(truth))])
    samples, sizes, labels = np.linalg.svd(columns, full_matrices=False)
    rank = np.count_nonzero(sizes > 1e-9 * sizes[0])
    samples, sizes, labels = samples[:, :rank], sizes[:rank], labels[:rank]
    for person in np.flatnonzero(np.bincount(people, np.vecdot(samples, samples)) > MOST_LEVERAGE):
        _, shares, directions = np.linalg.svd(samples[people == person], full_matrices=False)
        if shares[0] ** 2 > MOST_LEVERAGE:
            mixture = np.abs(directions[0] / sizes @ labels[:, :-1])
            return np.flatnonzero(mixture >= mixture.max() / 2)
    return np.empty(0, int)
