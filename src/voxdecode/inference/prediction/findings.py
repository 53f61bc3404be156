"""What the test of a class or a number allows one to say."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np
import pandas as pd

from voxdecode.across.prediction.conditional import Shuffles
from voxdecode.across.prediction.covariates import covariate_basis, span, without
from voxdecode.across.prediction.jobs import ALL
from voxdecode.arrays import Bools, Floats
from voxdecode.config.settings import PredictionAnalysis
from voxdecode.data.cohort import Cohort
from voxdecode.data.target import Classes, Target
from voxdecode.inference.finding import Finding, Status, judge, obstacle

# With less of the target left to test, small faults in the covariates' model would decide.
ENOUGH_FREE = 0.1
DRAWS, MORE_DRAWS, LARGE = 60, 2000, 1000  # more are needed where shuffles repeat the truth


class Doubt(StrEnum):
    CONTROL = "a control region predicts the target too"


class Reason(StrEnum):
    COVARIATES = "the covariates all but fix the target"


@dataclass(frozen=True)
class Prospect:
    """What a design can show, known before any feature is read."""

    free: float  # the share of the target's variation that the shuffles move
    smallest_p: float
    confounded: bool

    @classmethod
    def of(cls, shuffles: Shuffles) -> Self:
        large = len(shuffles.cohort) > LARGE
        first = cls._from_draws(shuffles, DRAWS // 5 if large else DRAWS)
        is_close = 0 < first.smallest_p < 0.5 or shuffles.cohort.n_people < 10
        return cls._from_draws(shuffles, MORE_DRAWS) if is_close and not large else first

    @classmethod
    def _from_draws(cls, shuffles: Shuffles, count: int) -> Self:
        cohort, truth = shuffles.cohort, shuffles.cohort.target.values
        drawn, weights = shuffles.labellings(range(count)), cohort.weights / cohort.weights.sum()
        if isinstance(cohort.target, Classes):
            moved = (drawn != truth).mean(axis=0) @ weights
            whole = 1 - np.sum(np.bincount(truth, weights) ** 2)
            # Under other names, the same classes get the same score.
            _, firsts, places = np.unique(truth, return_index=True, return_inverse=True)
            same = drawn == drawn[:, firsts[places]]
        else:
            moved = ((drawn - truth) ** 2).mean(axis=0) @ weights
            whole, same = 2 * (truth - truth @ weights) ** 2 @ weights, drawn == truth
        free = min(float(moved / whole), 1.0)
        return cls(free, same.all(axis=1).mean(), bool(cohort.confounds) and free < ENOUGH_FREE)

    def finding(self, p: float, beats_chance: bool, alpha: float, permutations: int) -> Finding:
        """Cross-validation can put a null below chance, where beating it shows nothing of use."""
        found = judge(
            p,
            alpha,
            confounded=Reason.COVARIATES if self.confounded else None,
            untestable=obstacle(alpha, permutations, self.smallest_p),
        )
        return Finding(Status.NOT_FOUND, p) if found.found and not beats_chance else found


def deciding_split(splits: list[str]) -> str:
    """Sites are allowed for in either split, and new people give the more powerful test."""
    return "subject" if "subject" in splits else "site"


def finding_of(
    prospect: Prospect,
    target: Target,
    scores: pd.DataFrame,
    given: PredictionAnalysis,
    doubts: tuple[StrEnum, ...] = (),
) -> Finding:
    """Judge all the features, from one split's and model's rows of scores.tsv."""
    rows = scores[scores["metric"] == target.statistic].set_index("roi")
    p, score = rows["p_corrected"][ALL], rows["adjusted"][ALL]
    found = prospect.finding(p, score > target.chance, given.alpha, given.permutations)
    controls = rows.loc[[roi.name for roi in given.rois if roi.role == "control"]]
    if region_passes(prospect, target, controls, given).any():
        doubts += (Doubt.CONTROL,)
    return replace(found, doubts=doubts) if found.found else found


def unexplained(cohort: Cohort) -> Floats:
    """Return (sample, column): what the covariates and the site leave of the target."""
    return without(cohort.target.columns(cohort.target.values), span(covariate_basis(cohort))).T


def region_passes(
    prospect: Prospect, target: Target, rows: pd.DataFrame, given: PredictionAnalysis
) -> Bools:
    """Judge rows of scores.tsv that hold the target's statistic."""
    pairs = zip(rows["p_corrected"], rows["adjusted"] > target.chance, strict=True)
    return np.array(
        [prospect.finding(*pair, given.alpha, given.permutations).found for pair in pairs], bool
    )
