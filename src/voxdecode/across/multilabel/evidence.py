"""The joint model's evidence for each label set and each label, and its weights before tuning.

The constant factors bring each kind to about the scale of a log likelihood ratio, which is the
scale on which the weights are penalised.
"""

from dataclasses import dataclass

import numpy as np

from voxdecode.across.multilabel.whitening import TINY, Sight, Whitener
from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.one_vs_all.pooling import softmax

# The most common sets are weighed. These bound the cost when most maps have a set of their own.
MAX_SETS, MAX_LONE_SETS = 256, 48
DOUBT = 1e-3  # the least probability that the label sets give a label, or its absence

# In the order of the kinds that `_for_sets` and `for_labels` return.
SET_PRIOR = np.array([0, 0.5, *np.zeros(11)])
# Either a label adds a pattern of its own to the map, or it only says where the map is strong.
LABEL_PRIORS = np.array([[0.5, 0, 6, 0, 0, 1, 0], [0.5, 0, 0, 0, 1, 1, 0]])


@dataclass(frozen=True)
class Evidence:
    """What some training maps and their labels say about new maps."""

    codes: Ints  # (set,): the codes of the sets that are weighed
    sets: Floats  # (set, label), 0 or 1
    for_sets: Floats  # (kind, map, set)
    by_ridge: Floats  # (shrinkage, map, label): predicted departures from the prevalence
    by_energy: Floats  # (map, label): the same, from the squared cosines
    prevalence: Floats  # (label,)

    def for_labels(self, set_weights: Floats) -> Floats:
        """Return (kind, map, label): what the sets, ridges and energy say; the prior odds; 1."""
        by_sets = softmax(np.tensordot(set_weights, self.for_sets, 1)) @ self.sets
        evidence = np.ones((LABEL_PRIORS.shape[1], *by_sets.shape))
        evidence[0] = _log_odds(by_sets) - _log_odds(self.prevalence)
        evidence[1:-3] = self.by_ridge
        evidence[-3] = 3 * self.by_energy
        evidence[-2] = _log_odds(self.prevalence)
        return evidence


def set_codes(truth: Bools) -> Ints:
    """Number the distinct rows of a (sample, label) table."""
    packed = np.ascontiguousarray(np.packbits(truth, axis=1))
    return np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]


def gather(whitener: Whitener, sight: Sight, truth: Bools, codes: Ints) -> Evidence:
    """Weigh new maps against the training maps, whose labels and set codes are given."""
    known, first, counts = np.unique(codes, return_index=True, return_counts=True)
    kept = np.argsort(-counts, kind="stable")[: min(MAX_SETS, (counts > 1).sum() + MAX_LONE_SETS)]
    labels = truth.astype(float)
    return Evidence(
        known[kept],
        labels[first[kept]],
        _for_sets(whitener, sight, known[kept, None] == codes),
        sight.whitened @ (whitener.basis.features.T @ labels),
        sight.energy @ (labels - labels.mean(axis=0)),
        labels.mean(axis=0),
    )


def _for_sets(whitener: Whitener, sight: Sight, members: Bools) -> Floats:
    """Return (kind, map, set) evidence, given each set's members among the training maps."""
    counts = members.sum(axis=1)
    average = members.T / counts
    means = average.T @ whitener.basis.features
    products = sight.whitened @ means.T
    mean_sizes = (whitener.precisions @ (means**2).T)[:, None]
    distances = np.maximum(sight.sizes[..., None] - 2 * products + mean_sizes, TINY)
    # Each set's scatter about its mean, drawn towards the usual one as if by two more members.
    scatter = counts * ((whitener.sizes @ average)[:, None] - mean_sizes)
    scatter = (scatter + 2 * whitener.sizes.mean(axis=1)[:, None, None]) / (counts + 1)
    ones = np.ones(products.shape[1:])
    return np.stack(
        [
            *(-50 * np.log(distances)),  # a heavy-tailed likelihood about the set's mean
            *(-10 * distances / scatter),  # a Gaussian one, with the set's own scatter
            *(10 * counts * products),  # ridge regression on the set
            3 * np.log(sight.alignment @ average + TINY),  # lying along its members
            10 * counts * (sight.peers @ (average - 1 / len(average))),
            np.log(counts) * ones,  # its prior
            10 / counts * ones,  # the noise in its mean
        ]
    )


def _log_odds(chance: Floats) -> Floats:
    return np.log((chance + DOUBT) / (1 - chance + DOUBT))
