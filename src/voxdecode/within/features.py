"""What is done to the voxels inside a fold. Each step learns from the training samples alone."""

from collections.abc import Iterator

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.multiclass.training_sets import Labellings, centred


def without_confounds(values: Floats, confounds: Floats, train: Bools) -> Floats:
    """Subtract from all (sample, voxel) values the confounds' fit to the training samples.

    The fit has an intercept, which stays in the values.
    """
    confounds = confounds - confounds[train].mean(axis=0)
    varies = np.ptp(confounds[train], axis=0) > 0
    confounds = confounds[:, varies] / confounds[train][:, varies].std(axis=0)
    return values - confounds @ (np.linalg.pinv(confounds[train], rtol=1e-10) @ values[train])


def best_voxels(values: Floats, labellings: Ints, share: float) -> Iterator[Bools]:
    """Yield each labelling's share of columns (one at least) with the highest ANOVA F.

    Ties go to the first columns.
    """
    values = centred(values)
    total = np.einsum("nv,nv->v", values, values)
    total[total == 0] = np.inf
    count = max(1, round(share * values.shape[1]))
    labels = Labellings(labellings, np.ones((1, len(values)), bool))
    sums = labels.block_sums(values)
    for members in labels.members:
        between = (1 / np.maximum(members @ labels.sizes, 1)) @ (members @ sums) ** 2
        # F rises with the share of variance explained, which has no special case for a perfect fit.
        explained = (between / total).round(12)  # so that rounding errors break no tie
        cut = np.partition(explained, -count)[-count]
        kept = explained > cut
        kept[np.flatnonzero(explained == cut)[: count - kept.sum()]] = True
        yield kept
