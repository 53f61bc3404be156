"""One finding for a whole atlas, by the rule for regions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from voxdecode.config.settings import RoiAnalysis
from voxdecode.inference.finding import Finding
from voxdecode.inference.within.design import GROUP
from voxdecode.inference.within.findings import Reach, finding, reach, region_findings, strongest


@dataclass(frozen=True)
class AtlasFinding:
    overall: Finding
    reaches: dict[str, Reach]  # of each category set that some parcel decodes
    # The covered parcels' rows of scores.tsv, the strongest first, with those of prevalence.tsv
    # and `finding`, `passed` and `p_controls`.
    ranked: pd.DataFrame


def atlas_finding(
    scores: pd.DataFrame,
    audit: pd.DataFrame,
    comparisons: pd.DataFrame,
    prevalence: pd.DataFrame,
    given: RoiAnalysis,
) -> AtlasFinding:
    """Judge the group's or the only subject's scores. Each set's best parcel speaks for it."""
    keys, test = ["roi", "categories"], (given.alpha, given.permutations)
    parcels = scores[~scores["roi"].isin([roi.name for roi in given.rois])]
    weakest = comparisons.groupby(keys)["p"].max().astype(float).rename("p_controls")
    rows = judged_rows(parcels.dropna(subset=given.measure), given)
    rows = rows.merge(weakest.reset_index(), "left", keys).merge(prevalence, "left", keys)
    rows = rows.assign(margin=rows[given.measure] - rows["chance"])
    ranked = rows.sort_values(["passed", "p_corrected", "margin"], ascending=[False, True, False])
    passed, controls = ranked[ranked["passed"]], [r.name for r in given.rois if r.role == "control"]
    if passed.empty:
        best = list[Any](ranked.drop_duplicates("categories").itertuples())
        overall = strongest([finding(row, row.p_corrected, *test) for row in best])
    else:
        # The atlas is judged as one region, made of the parcels that do best against the controls.
        best = passed.sort_values("p_controls", kind="stable").drop_duplicates("categories")
        of_controls = judged_rows(scores[scores["roi"].isin(controls)], given)
        as_one = pd.concat([best.assign(roi=""), of_controls])
        pairs = comparisons.merge(best[keys]).assign(roi="")
        # What a control shows too may be everywhere, and then some parcel beats it by luck.
        shared = pairs["categories"].isin(of_controls.loc[of_controls["passed"], "categories"])
        tries = pairs["categories"].map(passed["categories"].value_counts())
        pairs["p"] = pairs["p"] * tries.where(shared, 1)
        overall = region_findings(as_one, audit, pairs, controls, *test)[""].overall
    is_group = bool((scores["subject"] == GROUP).all())
    majority = passed.groupby("categories", sort=False)["p_majority"].min()
    reaches = {str(name): reach(is_group, p, given.alpha) for name, p in majority.items()}
    return AtlasFinding(overall, reaches, ranked)


def judged_rows(rows: pd.DataFrame, given: RoiAnalysis) -> pd.DataFrame:
    """Add each row's own `finding`, whatever the audit says, and whether it `passed`."""
    each = list[Any](rows.itertuples())
    findings = [finding(row, row.p_corrected, given.alpha, given.permutations) for row in each]
    return rows.assign(finding=findings, passed=np.array([own.found for own in findings], bool))
