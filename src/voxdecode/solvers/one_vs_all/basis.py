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

    def new_features(self, kernel: Floats) -> Floats:
        """Return the features of new samples, from their (new, training sample) inner products."""
        return (kernel / self.metric) @ self.features / self.spectrum

    def dual(self, weights: Floats) -> Floats:
        """Return the (..., sample) coefficients that sum the features to (..., feature) weights."""
        return (weights / self.spectrum) @ self.features.T / self.metric


def factorise(gram: Floats, metric: Floats) -> Basis:
    """Return the basis of a (sample, sample) Gram matrix, without its null space."""
    root = np.sqrt(metric)[:, None]
    values, vectors = np.linalg.eigh(gram / root / root.T)
    keep = values > RANK_TOLERANCE * max(values[-1], 0)
    features = root * vectors[:, keep] * np.sqrt(values[keep])
    return Basis(np.ascontiguousarray(features), values[keep], metric)


def novelty(gram: Floats, constant: float) -> Floats:
    """Return how much of each sample the others leave unexplained, under a light ridge.

    As a metric it evens out long and short maps, which halves the iterative solvers' steps.
    ``gram`` includes the square of a constant feature, ``constant``.
    """
    sizes = gram.diagonal() - constant
    usual = gram.diagonal().mean() or 1.0
    ridge = np.where(sizes > 1e-9 * usual, sizes, usual) / 10
    return 1 / np.linalg.inv(gram + np.diag(ridge)).diagonal()
