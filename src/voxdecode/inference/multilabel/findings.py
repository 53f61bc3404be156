"""The verdict on a multilabel decoder, for the workflow, the API and the calibration study."""

from enum import StrEnum

import numpy as np

from voxdecode.arrays import Bools
from voxdecode.inference.finding import Finding, judge, obstacle
from voxdecode.inference.multilabel.agreement import Agreement
from voxdecode.inference.multilabel.prospects import Flaw, Prospect
from voxdecode.patterns.coverage import Coverage


class Doubt(StrEnum):
    SPARSE = "the maps have values in different places"
    GAPS = "the number of missing values follows the labels"


def finding(
    prospect: Prospect,
    p: float,
    agreement: Agreement,
    alpha: float,
    permutations: int,
    doubts: tuple[Doubt, ...] = (),
) -> Finding:
    """Judge the deciding split's corrected `p`. People must agree too, if there are enough."""
    if agreement.can_pass(alpha) and prospect.split != "image":
        p = max(p, agreement.p)
    return judge(
        p,
        alpha,
        confounded=Flaw.SITE if prospect.flaw is Flaw.SITE else None,
        untestable=prospect.flaw or obstacle(alpha, permutations, prospect.smallest_p),
        doubts=doubts,
    )


def coverage_doubts(coverage: Coverage, truth: Bools, alpha: float) -> tuple[Doubt, ...]:
    """Audit the gaps that had to be filled, given the used samples' (sample, label) truth."""
    if coverage.sparse:
        return (Doubt.SPARSE,)
    varying = truth[:, truth.std(axis=0) > 0]
    if not np.ptp(coverage.filled) or not varying.size:
        return ()

    from scipy.stats import pearsonr  # slow to import, and seldom needed

    p = pearsonr(coverage.filled[:, None], varying.astype(float), axis=0).pvalue
    return (Doubt.GAPS,) if p.min() * len(p) <= alpha else ()
