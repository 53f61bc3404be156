"""Lower a threshold through a map, and join the clusters that come to touch.

The `tfce` package does this too, but cannot weigh a vertex by its area.
"""

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.solvers.compiled.jit import cached


def tfce(heights: Floats, starts: Ints, touching: Ints, areas: Floats) -> Floats:
    """Integrate ``extent ** 0.5 * height ** 2`` exactly, from 0 up (Smith and Nichols, 2009).

    `starts` and `touching` are the CSR arrays of the columns that touch.
    """
    order = _descending(heights, 0)
    parents, extents = _tree(order, starts, touching, areas)
    cubes = np.append(heights[order].astype(float) ** 3 / 3, 0)
    gains = np.sqrt(extents) * (cubes[:-1] - cubes[parents])
    return _inherited(gains, parents, order, len(heights))


def cluster_mass(
    heights: Floats, starts: Ints, touching: Ints, areas: Floats, threshold: float
) -> Floats:
    """Give each column above the threshold its cluster's sum of height times area."""
    order = _descending(heights, threshold)
    parents, masses = _tree(order, starts, touching, areas * np.maximum(heights, 0))
    return _inherited(masses * (parents == len(order)), parents, order, len(heights))


def _descending(heights: Floats, threshold: float) -> Ints:
    above = np.flatnonzero(heights > threshold)
    return above[np.argsort(-heights[above])]


@cached()
def _tree(order: Ints, starts: Ints, touching: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Node i is the cluster that `order[i]` completes. A root's parent is ``len(order)``."""
    nodes = np.full(len(weights), -1, np.int32)
    parents, totals = np.full(len(order), len(order)), np.empty(len(order))
    shortcuts = np.arange(len(order)).astype(np.int32)
    for node, column in enumerate(order):
        nodes[column], totals[node] = node, weights[column]
        for link in range(starts[column], starts[column + 1]):
            root = nodes[touching[link]]
            if root < 0:
                continue
            while shortcuts[root] != root:
                shortcuts[root] = shortcuts[shortcuts[root]]
                root = shortcuts[root]
            if root != node:
                parents[root] = shortcuts[root] = node
                totals[node] += totals[root]
    return parents, totals


@cached()
def _inherited(gains: Floats, parents: Ints, order: Ints, n_columns: int) -> Floats:
    """Give each column the sum of its node's gain and those of all its ancestors."""
    sums, out = np.zeros(len(order) + 1), np.zeros(n_columns)
    for node in range(len(order) - 1, -1, -1):
        out[order[node]] = sums[node] = gains[node] + sums[parents[node]]
    return out
