"""Which contrasts resemble each other for reasons other than their labels: people and sites.

Each function returns a number for each sample, which is the same for all of a contrast's.
"""

from typing import Any

import numpy as np

from voxdecode.arrays import Ints
from voxdecode.data.groups import Groups, codes

SITE_STEPS = 4  # a site's share of some maps is rounded to quarters


def cohorts(samples: Groups) -> Ints:
    """Join contrasts that share more than half of their people, scanned at the same site."""
    contrasts = codes(samples.contrasts)
    members = _incidence(contrasts, codes(samples.subjects, samples.sites))
    sizes, common = members.sum(axis=1), (members @ members.T).tocoo()
    common.data = 2 * common.data > sizes[common.row] + sizes[common.col] - common.data
    return _components(common)[contrasts]


def families(studies: Ints, cohorts: Ints) -> Ints:
    """Join the studies that share a cohort, however indirectly."""
    members = _incidence(studies, cohorts)
    return _components(members @ members.T)[studies]


def site_mixes(sites: Ints, blocks: Ints) -> Ints:
    """Give blocks one number if their maps come from the same sites in like shares.

    A site that one block has to itself is only a part of that block's own effect.
    """
    shared = _incidence(sites, blocks).sum(axis=1) > 1
    counts = np.zeros((blocks.max() + 1, sites.max() + 1))
    np.add.at(counts, (blocks, sites), 1)
    shares = np.rint(SITE_STEPS * shared * counts / counts.sum(axis=1, keepdims=True))
    return np.unique(shares, axis=0, return_inverse=True)[1][blocks]


def _incidence(rows: Ints, columns: Ints) -> Any:
    from scipy.sparse import csr_array  # the other splits' jobs need not import scipy

    return csr_array((np.ones(len(rows)), (rows, columns))).sign()


def _components(links: Any) -> Ints:
    from scipy.sparse.csgraph import connected_components

    links.eliminate_zeros()
    return connected_components(links, directed=False)[1]
