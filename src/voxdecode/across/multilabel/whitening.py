"""How the joint model sees maps: of unit length, centred and whitened. No label enters here.

Whitening divides by the training maps' total covariance plus a ridge. Unlike the covariance
within classes, that is the same for all labellings, so one factorisation serves a whole null.
"""

from dataclasses import dataclass

import numpy as np

from voxdecode.across.kernels import map_lengths
from voxdecode.arrays import Floats
from voxdecode.solvers.one_vs_all.basis import factorise

SHRINKAGES = np.array([0.1, 1.0, 10.0])  # the ridges, in units of the mean eigenvalue
MIDDLE = 1
ENERGY_RIDGE = 3.0
TINY = 1e-9
# A Gaussian over log lengths, in units of their SD. Lengths within 5% of each other are alike.
LENGTH_BANDWIDTH, LEAST_LENGTH_SD = 1.8, 0.05


@dataclass(frozen=True)
class Sight:
    """New maps, as the training maps' space sees them."""

    whitened: Floats  # (shrinkage, map, feature); times training features, whitened products
    sizes: Floats  # (shrinkage, map): squared whitened lengths
    alignment: Floats  # (map, training map): squared whitened cosines
    peers: Floats  # (map, training map): a kernel regression that favours maps of like length
    energy: Floats  # (map, training map): a kernel regression on squared cosines, blind to sign


class Whitener:
    """The space of the training maps, from their raw Gram matrix."""

    def __init__(self, gram: Floats):
        self.lengths = map_lengths(gram.diagonal())
        unit = gram / self.lengths / self.lengths[:, None]
        self.mean_products = unit.mean(axis=1)
        centred = self._centre(unit)
        if centred.trace() < TINY:  # all the maps are the same, but for rounding
            centred[:] = 0
        self.basis = factorise(centred, np.ones(len(gram)))
        spectrum = self.basis.spectrum
        self.ridges = SHRINKAGES * (spectrum.mean() if len(spectrum) else 1.0)
        self.precisions = 1 / (spectrum + self.ridges[:, None])  # (shrinkage, feature)
        self.sizes = self.precisions @ (self.basis.features**2).T + TINY
        self._peer_kernel = unit * self._likeness(self.lengths) + np.eye(len(gram)) / 2
        self._energy_kernel = unit**2 + ENERGY_RIDGE * np.eye(len(gram))

    def see(self, products: Floats, squared_lengths: Floats) -> Sight:
        """Place new maps, given their raw (map, training map) inner products."""
        lengths = map_lengths(squared_lengths)
        unit = products / lengths[:, None] / self.lengths
        features = self.basis.new_features(self._centre(unit))
        from_mean = (squared_lengths > 0) - 2 * unit.mean(axis=1) + self.mean_products.mean()
        outside = np.maximum(from_mean - (features**2).sum(axis=1), 0)
        whitened = features * self.precisions[:, None]
        sizes = (whitened * features).sum(axis=2) + outside / self.ridges[:, None] + TINY
        alignment = (whitened[MIDDLE] @ self.basis.features.T) ** 2
        alignment /= sizes[MIDDLE, :, None] * self.sizes[MIDDLE]
        peers = np.linalg.solve(self._peer_kernel, (unit * self._likeness(lengths)).T).T
        energy = np.linalg.solve(self._energy_kernel, unit.T**2).T
        return Sight(whitened, sizes, alignment, peers, energy)

    def _centre(self, unit: Floats) -> Floats:
        means = self.mean_products
        return unit - unit.mean(axis=1, keepdims=True) - means + means.mean()

    def _likeness(self, lengths: Floats) -> Floats:
        known = np.log(self.lengths)
        width = LENGTH_BANDWIDTH * max(known.std(), LEAST_LENGTH_SD)
        return np.exp(-(((np.log(lengths)[:, None] - known) / width) ** 2) / 2)
