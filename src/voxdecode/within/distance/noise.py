"""Noise normalisation: all of a region's columns together, or a sphere's by their neighbours."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from voxdecode.arrays import Floats, Ints
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.data.space import Space

NORMALISATIONS = ("multivariate", "univariate", "none")
MOST_EARLIER = 8  # a voxel has three, and a vertex three on average


@dataclass(frozen=True)
class Noise:
    """What is left of some samples once their means are taken out."""

    residuals: Floats  # (column, sample)
    variances: Floats  # (column,)
    dof: int  # at least 1
    independent: float  # how many independent samples those are worth

    @classmethod
    def of(cls, residuals: Floats, dof: int, within_blocks: int, total: Floats | float = 0) -> Self:
        """`within_blocks` of the degrees of freedom lie between neighbours in time, and count half.

        With few of them some variances are nearly 0 by luck, and their columns would drown out
        the others. So the `total` variance, signal included, sets a floor that falls as they grow.
        """
        dof = max(int(dof), 1)
        variances = np.maximum(np.vecdot(residuals, residuals), total) / dof
        return cls(residuals, variances, dof, max(dof - within_blocks / 2, 1))


class Precision:
    """The inverse of a region's noise covariance, shrunk as far as chance explains it."""

    def __init__(self, noise: Noise, normalisation: str) -> None:
        self.scales: Floats = np.ones((len(noise.variances), 1))
        self.kept = 0.0  # the share of the covariances that shrinking leaves
        if normalisation != "none":
            self.scales = _inverse_root(_moderated(noise))[:, None]
        if normalisation == "multivariate" and len(self.scales) > 1:
            unit = self.unit = noise.residuals * (self.scales / np.sqrt(noise.dof))
            self.is_wide = unit.shape[0] > unit.shape[1]
            products = unit.T @ unit if self.is_wide else unit @ unit.T
            diagonal = np.vecdot(unit, unit)
            squares = np.vdot(products, products) - diagonal @ diagonal
            by_chance = (diagonal.sum() ** 2 - diagonal @ diagonal) / noise.independent
            self.kept = 1 - by_chance / squares if squares > by_chance * (1 + 1e-4) > 0 else 0.0
        if self.kept:
            system = self.kept * products + (1 - self.kept) * np.eye(len(products))
            self.factor = cho_factor(system, check_finite=False)

    def __call__(self, patterns: Floats) -> Floats:
        """Multiply (column, pattern) values by the precision."""
        scaled = self.scales * patterns
        if not self.kept:
            return self.scales * scaled
        if not self.is_wide:
            return self.scales * self._solve(scaled)
        explained = self.unit @ self._solve(self.kept * (self.unit.T @ scaled))
        return self.scales * (scaled - explained) / (1 - self.kept)

    def leverage(self, directions: Floats) -> float:
        """Sum the shares that the covariance explains of these (sample, direction) unit vectors."""
        if not self.kept:
            return 0.0
        if self.is_wide:
            left = (1 - self.kept) * np.vdot(directions, self._solve(directions))
            return float(directions.shape[1] - left)
        loadings = self.unit @ directions
        return float(self.kept * np.vdot(loadings, self._solve(loadings)))

    def _solve(self, right: Floats) -> Floats:
        return cho_solve(self.factor, right, check_finite=False)


class Stencils:
    """Each member of each sphere, with those of its earlier neighbours that the sphere holds.

    Regressing each member on them whitens the sphere without a look beyond it. Spheres share most
    of their stencils, so whatever is a sum over a sphere is worked out once per stencil.
    """

    def __init__(self, spheres: Neighbourhoods, space: Space, normalisation: str) -> None:
        from voxdecode.solvers.distance.stencils import stencils_inside

        self.normalisation = normalisation
        self.earlier = np.empty((len(space), 0), int)
        if normalisation == "multivariate":
            self.earlier = _earlier_neighbours(space)
        codes = stencils_inside(spheres.starts, spheres.columns.astype(int), self.earlier)
        self.codes, self.spheres = Neighbourhoods(spheres.starts, codes).compact()

    def whitened(self, patterns: Floats, noise: Noise) -> Floats:
        """Turn (column, pattern) values into (stencil, pattern) ones."""
        from voxdecode.solvers.distance.stencils import whiten

        scales = _inverse_root(noise.variances)[:, None]
        if self.normalisation != "none":
            patterns = patterns * scales
        patterns = np.ascontiguousarray(patterns, np.float32)
        unit = np.ascontiguousarray(noise.residuals * (scales / noise.dof**0.5), np.float32)
        return whiten(patterns, unit, 1 / noise.independent, self.earlier, self.codes)


def _earlier_neighbours(space: Space) -> Ints:
    sides = space.sides().tocoo()
    rows, columns = sides.coords
    earlier = space.places[columns] < space.places[rows]
    rows, columns = rows[earlier], columns[earlier]
    columns = columns[np.lexsort((space.places[columns], rows))]
    found = Neighbourhoods.of_sizes(np.bincount(rows, minlength=len(space)), columns).padded()
    return np.ascontiguousarray(found[:, :MOST_EARLIER])


def _moderated(noise: Noise) -> Floats:
    """Draw the log variances to their mean, by the share of their spread that chance explains."""
    variances, n = noise.variances.astype(float), noise.independent
    logs = np.log(variances[variances > 0])
    if len(logs) > 3 and logs.var() > 0:
        share = min((2 / n + 2 / n**2 + 4 / (3 * n**3)) / logs.var(), 1)  # as of a chi-square
        variances[variances > 0] = np.exp(logs + share * (logs.mean() + 1 / n - logs))
    return variances


def _inverse_root(values: Floats) -> Floats:
    """A column that does not vary gets no weight."""
    return np.where(values > 0, values, np.inf) ** -0.5
