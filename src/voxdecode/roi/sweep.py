"""Accuracy as a function of the number of voxels."""

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.roi.categories import CategorySet
from voxdecode.roi.scoring import accuracies
from voxdecode.seeds import generator


def subset_size(fraction: float, n_voxels: int) -> int:
    return max(1, round(fraction * n_voxels))


def drawn_voxels(n_voxels: int, size: int, draw: int, seed: int, *region: str) -> Ints:
    """One draw's voxels, which serve all folds and category sets."""
    rng = generator(seed, "draw", *region, size, draw)
    return np.sort(rng.choice(n_voxels, size, replace=False))


def draw_accuracies(
    values: Floats, sets: list[CategorySet], size: int, draws: range, seed: int, roi: str
) -> Floats:
    """Return (draw, set) accuracies at one size. All voxels can be drawn once only, as draw 0."""
    n_voxels, region = values.shape[1], (sets[0].subject, roi)
    scores = [
        accuracies(values[:, drawn_voxels(n_voxels, size, draw, seed, *region)], sets)
        for draw in draws
        if size < n_voxels or draw == 0
    ]
    return np.reshape(scores, (len(scores), len(sets)))


def sweep(
    values: Floats,
    sets: list[CategorySet],
    fractions: list[float],
    draws: range,
    seed: int,
    roi: str,
) -> dict[int, Floats]:
    """Return the (draw, set) accuracies at each distinct size."""
    sizes = sorted({subset_size(fraction, values.shape[1]) for fraction in fractions})
    return {size: draw_accuracies(values, sets, size, draws, seed, roi) for size in sizes}


def at_equal_size(
    regions: dict[str, Floats], sets: list[CategorySet], draws: int, seed: int
) -> tuple[int, Floats]:
    """Return the smallest region's size, and the (region, set) mean accuracies at that size."""
    size = min(values.shape[1] for values in regions.values())
    means = [
        draw_accuracies(values, sets, size, range(draws), seed, roi).mean(axis=0)
        for roi, values in regions.items()
    ]
    return size, np.stack(means)
