"""Find the few sources, such as breathing or motion, that move all of a sphere's features."""

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.solvers.compiled.jit import cached

SOURCES = 4
PASSES = 2  # of subspace iteration; only a source that stands out matters, and it converges fast


@cached(fastmath=True, error_model="numpy")
def excess(features: Floats, starts: Ints, members: Ints, dof: int) -> Floats:
    """Return (sphere, source, block) features, whose products are to be taken from the sphere's.

    `features` is (feature, block), with `dof` independent blocks, and the spheres are CSR rows of
    them. A source keeps the most power that independent noise could give it, the edge of the
    Marchenko-Pastur law. Without labels a strong effect looks like a source too, but one of that
    power is still far beyond its null.
    """
    blocks, powers = features.shape[1], (features**2).sum(axis=1)
    found = np.zeros((len(starts) - 1, SOURCES, blocks), np.float32)
    trial, overlaps = np.empty((SOURCES, blocks), np.float32), np.empty((SOURCES, SOURCES))
    loadings = np.empty(SOURCES, np.float32)
    for sphere in range(len(found)):
        own, courses = members[starts[sphere] : starts[sphere + 1]], found[sphere]
        count = min(SOURCES, len(own) // 2, dof // 2)
        for k in range(count):  # a start in the data treats all blocks alike
            courses[k] = features[own[(2 * k + 1) * len(own) // (2 * count)]]
        for _ in range(PASSES):
            _products(courses, overlaps)
            _orthonormalise(courses, overlaps)
            trial[:], courses[:], overlaps[:] = courses, 0, 0
            for member in own:
                _load(features, np.uint64(member), trial, loadings, courses)
                for k in range(SOURCES):
                    for j in range(k + 1):
                        overlaps[k, j] += loadings[k] * loadings[j]
        _orthonormalise(courses, overlaps)
        _products(courses, overlaps)
        rest = powers[own].sum() - np.trace(overlaps)
        edge = rest / ((len(own) - count) * (dof - count)) * (len(own) ** 0.5 + dof**0.5) ** 2
        for k in range(SOURCES):
            ratio = overlaps[k, k] / edge if edge > 0 else 0
            courses[k] *= np.sqrt(1 - 1 / ratio) if ratio > 1 else 0
    return found


@cached(fastmath=True, inline="always")
def _load(features: Floats, row: int, trial: Floats, loadings: Floats, courses: Floats) -> None:
    """Add a feature to each source's time course, by its loading on the trial one."""
    a = b = c = d = np.float32(0)
    for block in range(features.shape[1]):
        value = features[row, block]
        a, b = a + value * trial[0, block], b + value * trial[1, block]
        c, d = c + value * trial[2, block], d + value * trial[3, block]
    loadings[0], loadings[1], loadings[2], loadings[3] = a, b, c, d
    for k in range(SOURCES):
        loading = loadings[k]
        for block in range(features.shape[1]):
            courses[k, block] += loading * features[row, block]


@cached(fastmath=True)
def _products(rows: Floats, overlaps: Floats) -> None:
    for k in range(SOURCES):
        for j in range(k + 1):
            total = 0.0
            for block in range(rows.shape[1]):
                total += rows[k, block] * rows[j, block]
            overlaps[k, j] = total


@cached(fastmath=True, error_model="numpy")
def _orthonormalise(rows: Floats, overlaps: Floats) -> None:
    """Do to the rows what would make vectors with these overlaps orthonormal, by Cholesky.

    A vector that adds nothing to those before it gives zeros.
    """
    for k in range(SOURCES):
        left = overlaps[k, k]
        for j in range(k):
            for i in range(j):
                overlaps[k, j] -= overlaps[k, i] * overlaps[j, i]
            overlaps[k, j] *= overlaps[j, j]  # the diagonal holds reciprocals by now
            left -= overlaps[k, j] ** 2
            for block in range(rows.shape[1]):
                rows[k, block] -= np.float32(overlaps[k, j]) * rows[j, block]
        overlaps[k, k] = left**-0.5 if left > 1e-5 * overlaps[k, k] else 0
        rows[k] *= np.float32(overlaps[k, k])
