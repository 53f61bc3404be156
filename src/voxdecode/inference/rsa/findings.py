"""What may be said of each model, by the rule that judges regions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import pandas as pd

from voxdecode.inference.finding import Finding
from voxdecode.inference.within.findings import finding, strongest
from voxdecode.within.categories import CategorySet
from voxdecode.within.confounds import is_timed
from voxdecode.within.orders import runs_of


class ModelDoubt(StrEnum):
    CONTROL = "it fits a control region too"
    SHARED_ORDERS = "the subjects share their orders, and the conditions are not shown to differ"


@dataclass(frozen=True)
class ModelFinding:
    overall: Finding
    found: pd.DataFrame  # its significant rows of rsa.tsv outside the controls, the best fit first
    best: Any  # the first of those, or else its best row


def share_orders(subjects: Sequence[CategorySet]) -> bool:
    """Whether most runs' orders recur in another subject.

    Whatever follows the time in a run then bends everyone's distances alike, and a test across
    subjects would take that for a geometry. Only the block null can tell them apart.
    """
    orders = pd.DataFrame(
        [
            (each.subject, str(run.order.sequence))
            for each in subjects
            if is_timed(each.samples)
            for run in runs_of(each, each.tested)
        ],
        columns=["subject", "order"],
    )
    return bool((orders.groupby("order")["subject"].transform("nunique") > 1).mean() > 1 / 2)


def model_findings(
    fits: pd.DataFrame,
    scores: pd.DataFrame,
    audit: pd.DataFrame,
    controls: Collection[str],
    alpha: float,
    permutations: int,
) -> dict[str, ModelFinding]:
    """Judge each model from the group's rows of rsa.tsv and scores.tsv, or the only subject's."""
    keys = [key for key in ("subject", "roi", "categories") if key in scores]
    differ = scores["p" if "p" in scores else "p_corrected"] <= alpha
    known = [*keys, "one_order", "relabellings", "chance", "accuracy"]
    design = scores.filter(known).assign(differ=differ)
    findings = {}
    for model, rows in fits.merge(design).groupby("model", sort=False):
        rows = rows.sort_values("r", ascending=False)
        each = [_judged(row, alpha, permutations, audit) for row in rows.itertuples()]
        rows = rows.assign(finding=each, found=[own.found for own in each])
        is_control = rows["roi"].isin(controls)
        targets = rows if is_control.all() else rows[~is_control]
        doubts = [ModelDoubt.CONTROL] if rows["found"][is_control].any() else []
        found = targets[targets["found"]]
        best = next((found if len(found) else targets).itertuples())
        findings[str(model)] = ModelFinding(
            strongest(list(targets["finding"]), doubts), found, best
        )
    return findings


def _judged(row: Any, alpha: float, permutations: int, audit: pd.DataFrame) -> Finding:
    own = finding(row, row.p_corrected, alpha, permutations, audit)
    if own.found and row.shared_orders and not row.differ:
        return replace(own, doubts=(*own.doubts, ModelDoubt.SHARED_ORDERS))
    return own
