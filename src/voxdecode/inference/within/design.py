"""The tables that rest on the design and the audit, and are the same for any neighbourhoods."""

from collections.abc import Mapping, Sequence
from statistics import median_high
from typing import Any

import numpy as np
import pandas as pd

from voxdecode.inference.null import NullScores
from voxdecode.inference.prevalence import prevalence
from voxdecode.inference.zhang import binomial_trials
from voxdecode.tidy import long_table
from voxdecode.within.categories import CategorySet
from voxdecode.within.confounds import is_timed
from voxdecode.within.orders import one_order
from voxdecode.within.schemes import distinct_relabellings, scheme

GROUP = "group"
MANY = 10**9  # relabellings are counted up to here


def design_table(sets: Mapping[str, Sequence[CategorySet]]) -> pd.DataFrame:
    """What each subject's design allows for each category set, and the group's if there is one."""
    members = {subject: [own] for subject, own in sets.items()}
    if len(sets) > 1:
        members[GROUP] = list(sets.values())
    return pd.DataFrame(
        {"subject": subject, **design_of(alike)}
        for subject, rows in members.items()
        for alike in zip(*rows, strict=True)
    )


def design_of(subjects: Sequence[CategorySet]) -> dict[str, Any]:
    """One category set's row. Subjects with one order add nothing, so most must have more."""
    varied = [each for each in subjects if not one_order(each)]
    return {
        "categories": subjects[0].name,
        # The paper tests the group's mean as if it were one typical subject's accuracy.
        "n_samples": median_high(binomial_trials(each.tested_labels) for each in subjects),
        "chance": subjects[0].chance,
        "relabellings": min(distinct_relabellings(*varied), MANY) if varied else 1,
        "one_order": 2 * len(varied) <= len(subjects),
        "order_known": all(is_timed(each.samples) for each in subjects),
        "relabelled_by": "; ".join(sorted({scheme(own, own.tested).description for own in varied})),
    }


def audit_table(audit: NullScores) -> pd.DataFrame:
    """Test (subject, confound, categories) scores, and the group's.

    P is corrected over the confounds too, or one real effect in five would get a chance warning.
    """
    levels = {subject: audit.at("subject", subject) for subject in audit.axes["subject"]}
    if len(levels) > 1:
        levels[GROUP] = audit.mean("subject")
    tables = [level.table("accuracy").assign(subject=name) for name, level in levels.items()]
    table = pd.concat(tables).dropna(subset="accuracy")
    return table[["subject", "confound", "categories", "accuracy", "p", "p_corrected"]]


def fails_order_audit(design: pd.DataFrame, audit: pd.DataFrame, alpha: float) -> list[str]:
    """Name the sets whose subjects may be alike through their orders, so that prevalence fails.

    That is when they have one order, or position predicts the conditions at an uncorrected p.
    """
    group, position = design[design["subject"] == GROUP], audit[audit["confound"] == "position"]
    predicted = position[(position["subject"] == GROUP) & (position["p"] <= alpha)]
    return [*group.loc[group["one_order"], "categories"], *predicted["categories"]]


def prevalence_table(
    scores: NullScores, design: pd.DataFrame, audit: pd.DataFrame, alpha: float
) -> pd.DataFrame:
    """From (subject, roi, categories) scores. It has no rows without a group and a null."""
    axes = {axis: names for axis, names in scores.axes.items() if axis != "subject"}
    table = long_table(axes, **vars(prevalence(scores, alpha)))
    withheld = table["categories"].isin(fails_order_audit(design, audit, alpha))
    table.loc[withheld, ["lower_bound", "p_majority"]] = np.nan
    return table if len(scores.axes["subject"]) > 1 and scores.permutations else table[:0]
