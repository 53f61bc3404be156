"""A whole test in one call, for arrays in memory."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from voxdecode.across.prediction.conditional import Shuffles
from voxdecode.across.prediction.metrics import tested
from voxdecode.arrays import Floats
from voxdecode.data.cohort import Cohort
from voxdecode.data.target import Labellings
from voxdecode.inference.finding import Finding
from voxdecode.inference.permutation import p_values
from voxdecode.inference.prediction.findings import Prospect


@dataclass(frozen=True)
class ConditionalTest:
    adjusted: Floats  # (metric,)
    null: Floats  # (permutation, metric)
    p: Floats  # (metric,)
    prospect: Prospect
    finding: Finding

    @classmethod
    def run(
        cls,
        score: Callable[[Labellings], Floats],
        cohort: Cohort,
        permutations: int,
        seed: int,
        alpha: float,
        prospect: Prospect | None = None,
    ) -> Self:
        """`score` is like `Validation.adjusted`."""
        target, shuffles = cohort.target, Shuffles(cohort, seed)
        scores = score(np.vstack([target.values, shuffles.labellings(range(permutations))]))
        p = p_values(tested(target, scores[0]), tested(target, scores[1:]))
        prospect, place = prospect or Prospect.of(shuffles), target.metrics.index(target.statistic)
        finding = prospect.finding(p[place], scores[0, place] > target.chance, alpha, permutations)
        return cls(scores[0, :-1], scores[1:, :-1], p, prospect, finding)
