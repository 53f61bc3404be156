"""The one rule for regions, parcels and spheres, from the tidy tables to what may be said.

A row is a record of scores.tsv, or anything else with a subject's or the group's design columns.
"""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import pandas as pd

from voxdecode.inference.finding import Finding, Status, judge, obstacle


class Confounded(StrEnum):
    ONE_ORDER = "the conditions come in one order in every run"


class Doubt(StrEnum):
    AUDIT = "a confound predicts the conditions"
    IS_CONTROL = "the region is a control"
    CONTROL_DECODED = "a control is decoded too, and they cannot be compared"
    BEATS_SOME = "it beats the controls for some category sets only"
    BEATS_NONE = "it is not shown to beat the controls"


class Reach(StrEnum):
    """Of whom a significant result speaks."""

    SUBJECT = "in this subject"
    SOMEONE = "in at least one subject"
    MOST = "in most people"


def finding(
    row: Any, p: float, alpha: float, permutations: int, audit: pd.DataFrame | None = None
) -> Finding:
    """Judge a corrected p of the row's subject and category set. `audit` is all of audit.tsv."""
    warned = audit is not None and _is_explained(row, audit, alpha)
    return judge(
        p,
        alpha,
        confounded=Confounded.ONE_ORDER if row.one_order else None,
        untestable=obstacle(alpha, permutations, 1 / row.relabellings),
        doubts=(Doubt.AUDIT,) if warned else (),
    )


def can_pass(row: Any, alpha: float, permutations: int) -> bool:
    """Whether the design lets a p value count. Only then may a map mark anything significant."""
    return finding(row, 0.0, alpha, permutations).found


def predictive(
    audit: pd.DataFrame, subjects: Collection[str], categories: Collection[str], alpha: float
) -> pd.DataFrame:
    """Return the audit's rows in which a confound decodes one of these sets."""
    own = audit["subject"].isin(subjects) & audit["categories"].isin(categories)
    return audit[own & (audit["p_corrected"] <= alpha)]


def _is_explained(row: Any, audit: pd.DataFrame, alpha: float) -> bool:
    """Any confound that predicts the conditions may explain a result, save a weak global signal.

    That one is measured more exactly than any region's share of it, and holds the region's own
    response. So it explains an accuracy only if it gets halfway there from chance. Beside a
    distance, whose chance is 0, that is half of the region's accuracy.
    """
    rows = predictive(audit, [row.subject], [row.categories], alpha)
    if hasattr(row, "accuracy") and len(rows):
        is_weak = rows["accuracy"] < (row.chance + row.accuracy) / 2
        rows = rows[~(is_weak & (rows["confound"] == "global_signal"))]
    return len(rows) > 0


def reach(is_group: bool, p_majority: float, alpha: float) -> Reach:
    """A group's mean can pass on one person's effect, so "most people" needs its own test."""
    if not is_group:
        return Reach.SUBJECT
    return Reach.MOST if p_majority <= alpha else Reach.SOMEONE


@dataclass(frozen=True)
class RegionFinding:
    overall: Finding
    sets: dict[str, Finding]  # by category set
    beats_controls: dict[str, float]  # each decoded set's largest p over the controls, if tested

    @property
    def decoded(self) -> list[str]:
        return [name for name, each in self.sets.items() if each.found]


def region_findings(
    scores: pd.DataFrame,
    audit: pd.DataFrame,
    comparisons: pd.DataFrame,
    controls: Collection[str],
    alpha: float,
    permutations: int,
) -> dict[str, RegionFinding]:
    """Judge each region, from the group's or the only subject's scores, and controls.tsv."""
    sets: dict[str, dict[str, Finding]] = {}
    for row in list[Any](scores.itertuples()):
        own = finding(row, row.p_corrected, alpha, permutations, audit)
        sets.setdefault(row.roi, {})[row.categories] = own
    in_controls = {name for roi in controls for name, each in sets[roi].items() if each.found}
    regions = {}
    for roi, own_sets in sets.items():
        decoded = [name for name, each in own_sets.items() if each.found]
        pairs = comparisons[(comparisons["roi"] == roi) & comparisons["categories"].isin(decoded)]
        weakest = {str(k): p for k, p in pairs.groupby("categories")["p"].max().dropna().items()}
        doubts: list[StrEnum] = []
        if roi in controls:
            doubts.append(Doubt.IS_CONTROL)
        elif any(p > alpha for p in weakest.values()):
            doubts.append(Doubt.BEATS_SOME if min(weakest.values()) <= alpha else Doubt.BEATS_NONE)
        elif len(pairs) and not weakest and in_controls.intersection(decoded):
            doubts.append(Doubt.CONTROL_DECODED)
        regions[roi] = RegionFinding(strongest(own_sets.values(), doubts), own_sets, weakest)
    return regions


def strongest(findings: Collection[Finding], doubts: Collection[StrEnum] = ()) -> Finding:
    """Sum up findings that were corrected together. What is found keeps all of their doubts."""
    if found := [each for each in findings if each.found]:
        every = dict.fromkeys([*doubts, *(doubt for each in found for doubt in each.doubts)])
        return Finding(Status.FOUND, min(each.p for each in found), doubts=tuple(every))
    ranks = [Status.NOT_FOUND, Status.CONFOUNDED, Status.UNTESTED]
    return min(findings, key=lambda each: (ranks.index(each.status), each.p))
