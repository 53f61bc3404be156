"""What is done to the voxels inside a fold. Each step learns from the training samples alone."""

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints


def without_confounds(values: Floats, confounds: Floats, train: Bools) -> Floats:
    """Subtract from all (sample, voxel) values the confounds' fit to the training samples.

    The fit has an intercept, which stays in the values.
    """
    confounds = confounds - confounds[train].mean(axis=0)
    varies = np.ptp(confounds[train], axis=0) > 0
    confounds = confounds[:, varies] / confounds[train][:, varies].std(axis=0)
    return values - confounds @ (np.linalg.pinv(confounds[train], rtol=1e-10) @ values[train])


def best_voxels(values: Floats, labels: Ints, share: float) -> Ints:
    """Return, in order, the share of columns (one at least) with the highest ANOVA F."""
    centred = values - values.mean(axis=0)
    members = labels == np.unique(labels)[:, None]
    between = (1 / members.sum(axis=1)) @ (members @ centred) ** 2
    total = np.where(np.ptp(values, axis=0) > 0, (centred**2).sum(axis=0), np.inf)
    # F rises with the share of variance explained, which needs no special case for a perfect fit.
    ranking = np.argsort(-between / total, kind="stable")
    return np.sort(ranking[: max(1, round(share * values.shape[1]))])
