"""How many people have the effect: the minimum statistic of Allefeld et al. (2016)."""

from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import Bools, Floats, Strings
from voxdecode.inference.roi_scores import Scores, significant

ORDER_AUDIT_FAILED = "the order audit failed"
NOT_SIGNIFICANT = "the group test is not significant"


@dataclass(frozen=True)
class Prevalence:
    """Arrays are (region, set). Where a reason is given, the numbers are NaN."""

    withheld: Strings  # the reason, or empty
    p_majority: Floats  # against the hypothesis that at most half of people have the effect
    lower_bound: Floats  # on the share of people who have it
    ceiling: float  # the bound that this many subjects approach at best


def prevalence(scores: Scores, one_order: Bools, position_p: Floats, alpha: float) -> Prevalence:
    """Infer prevalence, given which sets have one order and the group's position audit, (set,).

    The product of the subjects' tail probabilities takes them to be independent, and shared orders
    with an effect of position make them alike. So it counts only after the order audit, and after
    the group test, whose shared relabellings allow for that.
    """
    subjects = len(scores.observed)
    lowest = np.broadcast_to(scores.observed.min(axis=0), scores.observed.shape)
    # The geometric mean of the tails: the product itself can underflow.
    tail = np.exp(np.log(Scores(lowest, scores.null).p()).mean(axis=0))
    ceiling = alpha ** (1 / subjects)
    bound = np.maximum(ceiling - tail, 0) / (1 - np.minimum(tail, ceiling))
    passed = significant(scores.mean().corrected_p()[0], one_order, alpha)
    withheld = np.where(
        one_order | (position_p <= alpha), ORDER_AUDIT_FAILED, np.where(passed, "", NOT_SIGNIFICANT)
    )
    p_majority, bound = np.where(withheld == "", [((1 + tail) / 2) ** subjects, bound], np.nan)
    return Prevalence(withheld, p_majority, bound, ceiling)
