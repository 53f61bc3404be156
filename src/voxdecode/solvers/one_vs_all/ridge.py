"""Ridge regression for all labels and strengths at once."""

import numpy as np
from numpy.typing import DTypeLike

from voxdecode.arrays import Floats
from voxdecode.solvers.one_vs_all.basis import Basis


def ridge_weights(basis: Basis, targets: Floats, costs: Floats) -> Floats:
    """Minimise ``C * sum((x @ w - target)^2 / metric) + |w|^2 / 2`` for each C and label.

    Targets are (label, sample), costs (C,) and the result (C, label, feature).
    """
    return (targets / basis.metric) @ basis.features * _gains(basis, costs)[:, None]


class RidgePath:
    """The scores that `ridge_weights` would give to (sample, feature) ``held``, at every C.

    All that no target affects is multiplied out once, so that targets cost one or two matrix
    products. Single precision halves their time, and is ample for choosing C.
    """

    def __init__(self, basis: Basis, held: Floats, costs: Floats, dtype: DTypeLike = np.float32):
        n, rank = basis.features.shape
        self.shape = len(costs), len(held)
        lengths = np.sqrt(basis.spectrum)  # shared out so that no scale of data can overflow
        project = (basis.features / basis.metric[:, None] / lengths).astype(dtype)
        gains = (_gains(basis, costs) * basis.spectrum).astype(dtype).T
        score = gains[:, :, None] * (held / lengths).astype(dtype).T[:, None]
        score = score.reshape(rank, len(costs) * len(held))
        is_low_rank = project.size + score.size < n * score.shape[1]
        self.first: Floats = project if is_low_rank else project @ score
        self.second: Floats | None = score if is_low_rank else None

    def scores(self, targets: Floats) -> Floats:
        """Return (..., label, C, held-out sample) scores for (..., label, sample) targets."""
        return self.finish(targets.astype(self.first.dtype, copy=False) @ self.first)

    def finish(self, products: Floats) -> Floats:
        """Return the same, from the targets' products with `first`."""
        scores = products if self.second is None else products @ self.second
        return scores.reshape(*products.shape[:-1], *self.shape)


def _gains(basis: Basis, costs: Floats) -> Floats:
    return 1 / (basis.spectrum + 0.5 / costs[:, None])
