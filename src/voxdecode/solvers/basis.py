"""Few features that carry all that a linear model can learn from a Gram matrix."""

from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import Floats

RANK_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Basis:
    """Training features with ``features @ features.T == gram``, no more of them than samples.

    They are orthogonal once samples are weighted by ``1 / metric``, with squared lengths
    ``spectrum``, so a ridge system of any strength costs two matrix products.
    """

    features: Floats  # (sample, feature)
    spectrum: Floats  # (feature,)
    metric: Floats  # (sample,)

    @property
    def dual(self) -> Floats:
        """The (sample, feature) map from weights to dual coefficients.

        It also gives new samples their features: ``kernel(new, training) @ dual``.
        """
        return self.features / self.metric[:, None] / self.spectrum


def factorise(gram: Floats, metric: Floats) -> Basis:
    """Return the basis of a (sample, sample) Gram matrix, without its null space."""
    root = np.sqrt(metric)[:, None]
    values, vectors = np.linalg.eigh(gram / root / root.T)
    keep = values > RANK_TOLERANCE * max(values[-1], 0)
    features = root * vectors[:, keep] * np.sqrt(values[keep])
    return Basis(np.ascontiguousarray(features), values[keep], metric)
