"""Group papers by their authors, who often publish the same data more than once."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csr_array, triu

from voxdecode.arrays import Ints
from voxdecode.data.groups import codes

LARGEST_GROUP = 200  # without a limit, co-authors chain most of the literature into one


def author_groups(bylines: Sequence[str]) -> Ints:
    """Join papers with the same first author or two in common, those most alike first."""
    names = [
        [name.strip().casefold() for name in line.split(",") if name.strip()] for line in bylines
    ]
    counts = np.array([len(authors) for authors in names])
    papers, people = np.repeat(np.arange(len(names)), counts), codes(np.concatenate(names))
    wrote = csr_array((np.ones(len(papers)), (papers, people)), (len(names), len(people))).sign()
    pairs = triu(wrote @ wrote.T, 1).tocoo()
    first = codes([authors[0] if authors else "" for authors in names])
    linked = (pairs.data > 1) | (first[pairs.row] == first[pairs.col])
    one, other, common = pairs.row[linked], pairs.col[linked], pairs.data[linked]
    order = np.argsort(-common / (counts[one] + counts[other] - common), kind="stable")
    groups = DisjointSet(range(len(names)))
    for a, b in zip(one[order].tolist(), other[order].tolist(), strict=True):
        if groups.subset_size(a) + groups.subset_size(b) <= LARGEST_GROUP:
            groups.merge(a, b)
    return codes([groups[paper] for paper in range(len(names))])
