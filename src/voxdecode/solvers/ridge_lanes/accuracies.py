"""The accuracies of `multiclass.linear.ridge`, in float32, LANES neighbourhoods at a time."""

from collections.abc import Iterator

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.solvers.compiled.simd import LANES
from voxdecode.solvers.ridge_lanes.hits import cross_validate
from voxdecode.solvers.ridge_lanes.layout import design_of, workspace_for

LARGEST_ORDER = 700  # of a system; beyond it, one eigendecomposition for all folds is quicker
LARGEST_CELLS = 4_000_000  # samples times voxels; each takes 64 bytes


def ridge_accuracies(
    values: Floats,
    neighbourhoods: Neighbourhoods,
    labellings: Ints,
    blocks: Ints,
    train: Bools,
    test: Bools,
) -> Floats:
    """Return (neighbourhood, labelling) scores. Every sample has a class, and every fold two sides.

    A neighbourhood that is too large, or that float32 cannot resolve, is left at NaN.
    """
    design, sizes = design_of(labellings, blocks, train, test), neighbourhoods.sizes
    tested = labellings[:, test.any(axis=0)]
    counts = np.stack([(tested == c).sum(axis=1) for c in range(labellings.max() + 1)], axis=1)
    shares = (counts > 0) / np.maximum(counts, 1) / (counts > 0).sum(axis=1, keepdims=True)
    voxels = _by_voxel(values)
    centres = voxels.mean(axis=1, where=train.any(axis=0), dtype=float).astype(np.float32)
    scores = np.full((len(sizes), len(labellings)), np.nan)
    in_dual = _dual_is_quicker(sizes, len(values), len(design.pooled), len(train))
    fits = np.where(in_dual, len(values), sizes) <= LARGEST_ORDER
    fits &= sizes * len(values) <= LARGEST_CELLS
    for dual in (False, True):
        own = np.flatnonzero(fits & (in_dual == dual))
        if not len(own):
            continue
        own = own[np.argsort(sizes[own], kind="stable")]
        work = workspace_for(design, sizes[own[-1]], dual)
        hits = work.hits.reshape(*counts.shape, LANES)
        for batch, members in _batches(neighbourhoods, own):
            cross_validate(voxels, centres, members, design, work, dual)
            means = (shares[:, None] @ hits)[:, 0].T
            means[work.imprecise] = np.nan
            scores[batch] = means[: len(batch)]
    return scores


def _by_voxel(values: Floats) -> Floats:
    """Return (voxel, sample) values, with a last voxel of zeros to fill up lanes.

    Scaling by a power of two rounds nothing, and keeps squares within float32 in any unit.
    """
    voxels = np.zeros((values.shape[1] + 1, len(values)), np.float32)
    voxels[:-1] = np.ldexp(values.T, -np.frexp(max(values.max(), -values.min()))[1])
    return voxels


def _dual_is_quicker(sizes: Ints, n: int, blocks: int, folds: int) -> Bools:
    """Compare multiplications. A neighbourhood's own size decides, so its result is its own."""
    p, trained = sizes.astype(float), n * (1 - 1 / folds) if folds > 1 else n
    primal = 2 * n * p**2 + folds * p**3 / 6 + n * blocks * p
    return n**2 * p / 2 + folds * trained**3 / 6 + n * trained**2 < primal


def _batches(neighbourhoods: Neighbourhoods, chosen: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield LANES of them at a time, with their (lane, member) columns in pairs; -1 fills up."""
    for part in np.split(chosen, range(64 * LANES, len(chosen), 64 * LANES)):
        members = np.pad(
            neighbourhoods.take(part).padded(), ((0, LANES), (0, 1)), constant_values=-1
        )
        widths = (members >= 0).sum(axis=1)
        for start in range(0, len(part), LANES):
            lanes = slice(start, start + LANES)
            yield part[lanes], members[lanes, : (widths[lanes].max() + 1) // 2 * 2].copy()
