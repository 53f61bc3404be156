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
    values, vectors = _eigen(gram / root / root.T)
    return Basis(np.ascontiguousarray(root * vectors * np.sqrt(values)), values, metric)


def factorise_rows(rows: Floats, metric: Floats | None = None) -> tuple[Basis, Floats]:
    """Return the basis of (sample, column) rows, and its (column, feature) orthonormal axes.

    ``rows @ axes`` are the features, of these samples or of new ones. Only the smaller of the two
    square matrices is formed, so with few columns the cost is in proportion to the samples.
    """
    metric = np.ones(len(rows)) if metric is None else metric
    if rows.shape[1] > len(rows):
        basis = factorise(rows @ rows.T, metric)
        return basis, basis.new_features(rows.T)
    whitened = rows / np.sqrt(metric)[:, None]
    values, axes = _eigen(whitened.T @ whitened)
    return Basis(rows @ axes, values, metric), axes


def _eigen(matrix: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(matrix)
    keep = values > RANK_TOLERANCE * values.max(initial=0)
    return values[keep], vectors[:, keep]


def novelty(gram: Floats, constant: float) -> Floats:
    """Return how much of each sample the others leave unexplained, under a light ridge.

    As a metric it evens out long and short maps, which halves the iterative solvers' steps.
    ``gram`` includes the square of a constant feature, ``constant``.
    """
    return 1 / np.linalg.inv(gram + np.diag(_light_ridge(gram.diagonal(), constant))).diagonal()


def row_novelty(rows: Floats, constant: float) -> Floats:
    """Return the `novelty` of ``rows @ rows.T``, by Woodbury's identity if that is larger."""
    if rows.shape[1] > len(rows):
        return novelty(rows @ rows.T, constant)
    ridge = _light_ridge(np.vecdot(rows, rows), constant)
    whitened = rows / np.sqrt(ridge)[:, None]
    inverse = np.linalg.inv(whitened.T @ whitened + np.eye(rows.shape[1]))
    return ridge / (1 - np.vecdot(whitened @ inverse, whitened))


def _light_ridge(squared_lengths: Floats, constant: float) -> Floats:
    sizes, usual = squared_lengths - constant, squared_lengths.mean() or 1.0
    return np.where(sizes > 1e-9 * usual, sizes, usual) / 10
