"""Ridge regression for all labels and strengths at once."""

from voxdecode.arrays import Floats
from voxdecode.solvers.one_vs_all.basis import Basis


def ridge_weights(basis: Basis, targets: Floats, costs: Floats) -> Floats:
    """Minimise ``C * sum((x @ w - target)^2 / metric) + |w|^2 / 2`` for each C and label.

    Targets are (label, sample), costs (C,) and the result (C, label, feature).
    """
    projected = (targets / basis.metric) @ basis.features
    return projected * (1 / (basis.spectrum + 0.5 / costs[:, None, None]))
