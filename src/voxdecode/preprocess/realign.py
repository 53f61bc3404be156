"""Realign every volume of a subject's runs to one reference, and average them."""

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy import ndimage

from voxdecode.arrays import Floats
from voxdecode.errors import InputError
from voxdecode.preprocess.motion import Aligner
from voxdecode.preprocess.scans import Series
from voxdecode.preprocess.volumes import Volume

MIN_CORRELATION = 0.75
SAMPLED_VOLUMES = 10  # of each run, to choose its reference and for the mean


def realign(paths: list[str]) -> tuple[list[Floats], Volume]:
    """Align each run to a typical volume of its own, and those volumes to the first run's.

    Returns each run's matrices (volumes, 4, 4) from the mean to its volumes, and that mean, which
    is on the first run's grid.
    """
    motion: list[Floats] = []
    sums = []
    for index, series in enumerate([Series(path) for path in paths]):
        times = np.unique(np.linspace(0, len(series) - 1, SAMPLED_VOLUMES).astype(int))
        sampled = [volume for t, volume in enumerate(series) if t in times]
        reference = _most_typical(sampled)
        within = _within_run(reference, series)
        if index == 0:
            first = reference
        between = _between_runs(first, reference, series.path, paths[0]) if index else np.eye(4)
        motion.append(within @ between)
        sums.append(_sums(sampled, motion[-1][times], first))
    total, count = np.sum(sums, axis=0)
    return motion, first.with_values(total / np.maximum(count, 1))


def _most_typical(volumes: list[Volume]) -> Volume:
    """The one nearest the median: not a spike, a jerk or a volume before the steady state."""
    stack = np.array([volume.values for volume in volumes])
    return volumes[np.abs(stack - np.median(stack, axis=0)).sum(axis=(1, 2, 3)).argmin()]


def _within_run(reference: Volume, series: Series) -> Floats:
    aligner = Aligner(reference)
    matrices: list[Floats] = [np.eye(4)]
    for t, volume in enumerate(series):
        matrix, correlation = aligner.align(volume, start=matrices[-1])
        if correlation < MIN_CORRELATION:
            raise InputError(
                f"{series.place(t)} could not be realigned: it does not look like the rest of the "
                f"run {_shortfall(correlation)}. Repair the run, or name it under 'exclude_runs'."
            )
        matrices.append(matrix)
    return np.array(matrices[1:])


def _between_runs(first: Volume, other: Volume, path: str, first_path: str) -> Floats:
    """Start from the headers and, as a new session has a new origin, from the centres of mass."""
    aligner = Aligner(first)
    starts = np.eye(4), from_matvec(np.eye(3), _centre_of_mass(other) - _centre_of_mass(first))
    matrix, correlation = max((aligner.align(other, s) for s in starts), key=lambda fit: fit[1])
    if correlation < MIN_CORRELATION:
        raise InputError(
            f"{path}: realignment to {first_path} failed {_shortfall(correlation)}. Check that "
            "both show the same head in the orientation that their headers state."
        )
    return matrix


def _shortfall(correlation: float) -> str:
    return f"(correlation {correlation:.2f}; {MIN_CORRELATION} is needed)"


def _centre_of_mass(volume: Volume) -> Floats:
    return apply_affine(volume.affine, ndimage.center_of_mass(volume.values > volume.values.mean()))


def _sums(volumes: list[Volume], matrices: Floats, grid: Volume) -> Floats:
    """(2, x, y, z): the sum of the aligned volumes, and how many of them cover each voxel."""
    points, sums = grid.points(), np.zeros((2, *grid.shape), np.float32)
    for volume, matrix in zip(volumes, matrices, strict=True):
        moved = apply_affine(matrix, points)
        seen = volume.contains(moved)
        sums[0] += volume.at(moved, order=3) * seen
        sums[1] += seen
    return sums
