"""Block permutation tests of regions or confounds, for each subject and for their mean."""

from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import Bools, Floats
from voxdecode.inference.permutation import corrected_p_values, p_values


@dataclass(frozen=True)
class Scores:
    """Balanced accuracies. Row i of the null is the same permutation for everything in it."""

    observed: Floats  # (subject, region, set)
    null: Floats  # (permutation, subject, region, set, null)

    def mean(self) -> "Scores":
        """The mean of the subjects who have a score, as one subject."""
        count = (~np.isnan(self.observed)).sum(axis=0, keepdims=True)
        divisor = np.where(count > 0, count, np.nan)
        return Scores(
            np.nansum(self.observed, axis=0, keepdims=True) / divisor,
            np.nansum(self.null, axis=1, keepdims=True) / divisor[..., None],
        )

    def p(self) -> Floats:
        """Return (subject, region, set) p values: the largest over a set's nulls."""
        return p_values(self.observed[..., None], self.null).max(axis=-1)

    def corrected_p(self) -> Floats:
        """The same, corrected within each subject over all regions and sets."""
        observed = np.broadcast_to(self.observed[..., None], self.null.shape[1:])
        return np.stack(
            [
                corrected_p_values(scores, self.null[:, subject]).max(axis=-1)
                for subject, scores in enumerate(observed)
            ]
        )


def significant(corrected_p: Floats, one_order: Bools, alpha: float) -> Bools:
    """The verdict's rule. What is confounded with order is never significant."""
    return (corrected_p <= alpha) & ~one_order
