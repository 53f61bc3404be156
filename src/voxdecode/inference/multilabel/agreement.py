"""Do people agree on how their maps differ with the labels?

Shuffling labels assumes that a person's maps are exchangeable. They are not if some share a
baseline, or have more noise than others, and labels that follow that structure then score both
higher and lower than shuffled ones. Turning whole people upside down needs no such assumption.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from voxdecode.across.kernels import Rows
from voxdecode.arrays import Floats, Ints
from voxdecode.data.groups import codes, group_sums
from voxdecode.inference.permutation import p_values
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.inputs.matrices import spans
from voxdecode.seeds import generator

FLIPS = 4999
WITHIN = 0.25  # the test applies if this share of every label's variance is within people


@dataclass(frozen=True)
class Agreement:
    people: int = 0  # whose labels vary; 0 where the test does not apply
    p: float = np.nan

    @property
    def smallest_p(self) -> float:
        """Flipping everyone changes nothing, so n people allow 2 ** (n - 1) outcomes."""
        return max(0.5 ** (self.people - 1), 1 / (1 + FLIPS))

    def can_pass(self, alpha: float) -> bool:
        return self.smallest_p <= alpha


def people_compared(samples: LabelledSamples) -> int:
    """Count the people that `agreement` tests, from the design alone."""
    labels = _centred(samples.truth.astype(float), _sessions(samples))
    if (labels.var(axis=0) < WITHIN * samples.truth.var(axis=0)).any():
        return 0
    return len(set(samples.subjects[labels.any(axis=1)]))


def agreement(samples: LabelledSamples, gram: Floats | Rows, seed: int) -> Agreement:
    """Test how well one ridge regression fits everyone's departures from their own mean map.

    It is exact if those departures are as likely to have one sign as the other.
    """
    count = people_compared(samples)
    if not count:
        return Agreement()
    sessions, people = _sessions(samples), codes(samples.subjects)
    labels = _centred(samples.truth.astype(float), sessions)
    labels /= np.where(labels.any(axis=0), labels.std(axis=0), 1)
    if isinstance(gram, Rows):
        totals = _flipped_by_rows(gram.values, labels, sessions, people, seed)
    else:
        totals = _flipped_by_gram(gram, labels, sessions, people, seed)
    return Agreement(count, float(p_values(totals[0], totals[1:])))


def _flipped_by_gram(
    gram: Floats, labels: Floats, sessions: Ints, people: Ints, seed: int
) -> Floats:
    kernel = _centred(_centred(gram, sessions).T, sessions)
    sizes = _sizes(kernel.diagonal(), people, gram.diagonal().max())
    kernel /= sizes * sizes[:, None]
    # The hat matrix is the identity less this inverse, and a person's own part never changes.
    fits = -np.linalg.inv(kernel + np.eye(len(kernel))) * (labels @ labels.T)
    pairs = group_sums(group_sums(fits, people).T, people)
    return np.concatenate([np.vecdot(signs @ pairs, signs) for signs in _signs(len(pairs), seed)])


def _flipped_by_rows(
    rows: Floats, labels: Floats, sessions: Ints, people: Ints, seed: int
) -> Floats:
    """The same but for a constant, without a matrix of all pairs."""
    maps = _centred(np.asarray(rows, float), sessions)
    maps /= _sizes(np.vecdot(maps, maps), people, np.vecdot(rows, rows).max())[:, None]
    values, axes = np.linalg.eigh(maps.T @ maps)
    maps, totals = maps @ (axes / np.sqrt(values + 1)), np.zeros(1 + FLIPS)
    for label in labels.T:
        own = group_sums(maps * label[:, None], people)
        totals += np.concatenate([((s @ own) ** 2).sum(axis=1) for s in _signs(len(own), seed)])
    return totals


def _signs(count: int, seed: int) -> Iterator[Floats]:
    """Yield (flip, person) signs in batches, with the observed ones first."""
    rng = generator(seed, "agreement")
    yield np.ones((1, count))
    for span in spans(FLIPS, 500):
        yield rng.choice([-1.0, 1.0], (len(span), count))


def _sizes(squared: Floats, people: Ints, largest: float) -> Floats:
    """Each sample's person's root mean square, so that everyone weighs the same."""
    means = (np.bincount(people, squared) / np.bincount(people))[people]
    return np.sqrt(np.where(means > 1e-12 * largest, means, np.inf))


def _sessions(samples: LabelledSamples) -> Ints:
    return codes(samples.subjects, samples.sites)


def _centred(rows: Floats, groups: Ints) -> Floats:
    return rows - (group_sums(rows, groups) / np.bincount(groups)[:, None])[groups]
