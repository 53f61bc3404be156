"""Do people agree on how their maps differ with the labels?

Shuffling labels assumes that a person's maps are exchangeable. They are not if some share a
baseline, or have more noise than others, and labels that follow that structure then score both
higher and lower than shuffled ones. Turning whole people upside down needs no such assumption.
"""

from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.groups import codes
from voxdecode.inference.permutation import p_values
from voxdecode.inputs.maps.labelled import LabelledSamples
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


def agreement(samples: LabelledSamples, gram: Floats, seed: int) -> Agreement:
    """Test how well one ridge regression fits everyone's departures from their own mean map.

    It is exact if those departures are as likely to have one sign as the other.
    """
    count = people_compared(samples)
    if not count:
        return Agreement()
    sessions, people = _sessions(samples), codes(samples.subjects)
    labels = _centred(samples.truth.astype(float), sessions)
    labels /= np.where(labels.any(axis=0), labels.std(axis=0), 1)
    kernel = _centred(_centred(gram, sessions).T, sessions)
    sizes = (np.bincount(people, kernel.diagonal()) / np.bincount(people))[people]
    sizes = np.sqrt(np.where(sizes > 1e-12 * gram.diagonal().max(), sizes, np.inf))
    kernel /= sizes * sizes[:, None]
    # The hat matrix is the identity less this inverse, and a person's own part never changes.
    fits = -np.linalg.inv(kernel + np.eye(len(kernel))) * (labels @ labels.T)
    pairs = _sums(_sums(fits, people).T, people)
    signs = generator(seed, "agreement").choice([-1.0, 1.0], (FLIPS, len(pairs)))
    return Agreement(count, float(p_values(pairs.sum(), np.vecdot(signs @ pairs, signs))))


def _sessions(samples: LabelledSamples) -> Ints:
    return codes(samples.subjects, samples.sites)


def _sums(rows: Floats, groups: Ints) -> Floats:
    order = np.argsort(groups, kind="stable")
    return np.add.reduceat(rows[order], np.unique(groups[order], return_index=True)[1])


def _centred(rows: Floats, groups: Ints) -> Floats:
    return rows - (_sums(rows, groups) / np.bincount(groups)[:, None])[groups]
