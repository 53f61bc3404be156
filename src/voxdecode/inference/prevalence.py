"""How many people have the effect: the minimum statistic of Allefeld et al. (2016)."""

from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import Bools, Floats
from voxdecode.inference.within.scores import Scores


@dataclass(frozen=True)
class Prevalence:
    """Arrays are (region, set), and NaN where the order audit failed."""

    lower_bound: Floats  # on the share of people who have the effect
    p_majority: Floats  # against the hypothesis that at most half of them have it
    ceiling: float  # the bound that this many subjects approach at best


def fails_order_audit(one_order: Bools, position_p: Floats, alpha: float) -> Bools:
    """Judge each set, from its orders and the uncorrected p of decoding it from position."""
    return one_order | (position_p <= alpha)


def prevalence(scores: Scores, withheld: Bools, alpha: float) -> Prevalence:
    """Infer prevalence from the exact product of the subjects' tails at the lowest accuracy.

    The product takes the subjects to be independent. Shared orders with an effect of position make
    them alike, even when the audit passes. So the lowest accuracy must also be rare under the
    shared relabellings, which keep that likeness. That test is corrected over regions and sets.
    """
    subjects, lowest = len(scores.observed), scores.observed.min(axis=0, keepdims=True)
    tails = Scores(np.broadcast_to(lowest, scores.observed.shape), scores.null).p()
    tail = np.exp(np.log(tails).mean(axis=0))  # the product's root, which cannot underflow
    shared_p = Scores(lowest, scores.null.min(axis=1, keepdims=True)).corrected_p()[0]
    ceiling = alpha ** (1 / subjects)
    bound = np.maximum(ceiling - tail, 0) / (1 - np.minimum(tail, ceiling)) * (shared_p <= alpha)
    p_majority = np.maximum(((1 + tail) / 2) ** subjects, shared_p)
    bound, p_majority = np.where(withheld, np.nan, [bound, p_majority])
    return Prevalence(bound, p_majority, ceiling)
