"""How many people have the effect: the minimum statistic of Allefeld et al. (2016).

Scores have `subject` as their first axis, and results have the other axes.
"""

from dataclasses import dataclass, replace

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.inference.null import NullScores
from voxdecode.inference.permutation import TIE


@dataclass(frozen=True)
class Prevalence:
    lower_bound: Floats  # on the share of people who have the effect
    p_majority: Floats  # against the hypothesis that at most half of them have it
    ceiling: Floats  # the bound that this many subjects approach at best


def prevalence(scores: NullScores, alpha: float) -> Prevalence:
    """Infer prevalence from the subjects' tails at the lowest score.

    Multiplying the tails takes the subjects to be independent. Shared orders with an effect of
    position make them alike, so the lowest score must also be rare under the shared relabellings,
    which keep that likeness. That test is corrected over regions and sets.
    """
    lowest, tail, subjects = lowest_tail(scores)
    return bounds(tail, subjects, lowest.corrected_p(), alpha)


def lowest_tail(scores: NullScores) -> tuple[NullScores, Floats, Ints]:
    """Return the lowest score, the subjects' mean chance of reaching it, and their number.

    A subject whose score no relabelling moves cannot be tested, and so is left out, not failed.
    """
    moves = np.asarray((np.abs(scores.null - scores.observed[..., None]) > TIE).any(axis=(0, -1)))
    tested = replace(
        scores,
        observed=np.where(moves, scores.observed, np.nan),
        null=np.where(moves[..., None], scores.null, np.nan),
    )
    lowest, subjects = tested.minimum("subject"), moves.sum(axis=0)
    tails = replace(tested, observed=np.where(moves, lowest.observed, np.nan)).p()
    return lowest, np.nansum(tails, axis=0) / np.where(subjects, subjects, np.nan), subjects


def bounds(tail: Floats, subjects: Ints, shared_p: Floats, alpha: float) -> Prevalence:
    """A power of the mean tail is never below the product, however the subjects' tails differ."""
    ceiling = alpha ** (1 / np.maximum(subjects, 1))
    bound = np.maximum(ceiling - tail, 0) / (1 - np.minimum(tail, ceiling)) * (shared_p <= alpha)
    return Prevalence(bound, np.maximum(((1 + tail) / 2) ** subjects, shared_p), ceiling)
