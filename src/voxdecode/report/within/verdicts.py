"""What the valid tests say of each region, in plain words."""

from enum import StrEnum
from typing import Any, Literal

import numpy as np
import pandas as pd

from voxdecode.inference.permutation import too_few
from voxdecode.inference.sign_flip import fewest_subjects
from voxdecode.inference.within.scores import significant
from voxdecode.report.page import Verdict, p_phrase, percent
from voxdecode.report.within.audit import audit_warning
from voxdecode.report.within.results import Results
from voxdecode.words import listing


class Finding(StrEnum):
    DECODED = "significant"
    NOT_DECODED = "not significant"
    CONFOUNDED = "confounded with order"
    UNTESTED = "cannot be tested"


def finding(row: Any, results: Results) -> Finding:
    """Judge one row of scores.tsv."""
    if row.one_order:
        return Finding.CONFOUNDED
    if too_few(min(results.given.permutations, row.relabellings - 1), results.alpha):
        return Finding.UNTESTED
    passed = significant(row.p_corrected, np.array(row.one_order), results.alpha)
    return Finding.DECODED if passed else Finding.NOT_DECODED


def lead(results: Results) -> str:
    if not results.given.permutations:
        return "With 'permutations: 0' no valid test was run, so no region gets a verdict."
    test = (
        f"block permutation test, corrected over all regions and category sets, at α = "
        f"{results.alpha:g}"
    )
    if results.has_group:
        count = len(results.subjects)
        return f"Each verdict rests on the mean accuracy of {count} subjects and its {test}."
    subject = results.subjects[0]
    return f"Each verdict speaks of subject {subject} only, and rests on that subject's {test}."


def notices(results: Results) -> list[str]:
    """What in the design or the settings limits every verdict."""
    permutations, alpha, notes = results.given.permutations, results.alpha, []
    if permutations and too_few(permutations, alpha):
        notes.append(
            f"{permutations} permutations are too few to reach α = {alpha:g}. Raise 'permutations'."
        )
    first = next(iter(results.roles))
    for row in results.overall("scores", roi=first).itertuples():
        own = results.individual("scores", roi=first, categories=row.categories, one_order=True)
        if row.one_order:
            notes.append(
                f"{row.categories}: the conditions come in one order in every run of "
                f"{_subjects(list(own['subject']))}. A decoder may then read the time in the run, "
                "and no test can tell that from the condition."
                + (" To test the others, list them in 'subjects'." * _some(own, results))
            )
        elif too_few(row.relabellings - 1, alpha):
            notes.append(
                f"{row.categories}: the runs' orders allow only {row.relabellings} distinct "
                f"relabellings, too few to reach α = {alpha:g}. It takes more different orders."
            )
    return notes


def verdict(roi: str, results: Results) -> Verdict:
    rows = list(results.overall("scores", roi=roi).itertuples())
    findings = [finding(row, results) for row in rows]
    effects = _effects(rows, findings)
    decoded = [
        row.categories for row, f in zip(rows, findings, strict=True) if f is Finding.DECODED
    ]
    if not decoded:
        if Finding.NOT_DECODED in findings:
            return Verdict(results.labelled(roi), "no", "Not decoded", effects)
        headline = max(findings, key=lambda found: found is Finding.CONFOUNDED).capitalize()
        return Verdict(results.labelled(roi), "caution", headline, effects)

    warning = audit_warning(results, decoded)
    outcome, qualifier, against_controls = _against_controls(roi, decoded, results)
    if warning:
        outcome, qualifier = "caution", f"{qualifier}; the audit warns"
    which = "" if len(decoded) == len(rows) else f" for {listing(decoded)}"
    where = "" if results.has_group else " in this subject"
    detail = [effects, against_controls, _prevalence(roi, decoded, results), warning]
    headline = f"Decoded{where}{which}{qualifier}"
    return Verdict(results.labelled(roi), outcome, headline, " ".join(filter(None, detail)))


def _effects(rows: list[Any], findings: list[Finding]) -> str:
    """One sentence for each finding, listing its category sets."""
    by_finding: dict[Finding, list[str]] = {}
    for row, found in zip(rows, findings, strict=True):
        tested = found in (Finding.DECODED, Finding.NOT_DECODED)
        test = f", corrected {p_phrase(row.p_corrected)}" * tested
        effect = f"{row.categories} at {percent(row.accuracy)} (chance {percent(row.chance)}{test})"
        by_finding.setdefault(found, []).append(effect)
    return " ".join(f"{found.capitalize()}: {listing(own)}." for found, own in by_finding.items())


def _against_controls(
    roi: str, decoded: list[str], results: Results
) -> tuple[Literal["yes", "caution"], str, str]:
    """Return the outcome, the headline's ending and a sentence."""
    if results.roles[roi] == "control":
        cause = "Either it holds information after all, or something other than neural patterns"
        return "caution", ", although it is a control", f"{cause} tells the conditions apart."
    pairs = results.table("controls", roi=roi)
    pairs = pairs[pairs["categories"].isin(decoded)]
    if pairs.empty:
        return "yes", "", "There is no control region to compare it with."
    if pairs["p"].isna().all():
        needed = fewest_subjects(results.alpha)
        sentence = f"Whether it beats the controls cannot be tested below {needed} subjects."
        if _control_decoded(decoded, results):
            return "caution", ", but so is a control", sentence
        return "yes", "", sentence
    weakest = pairs.groupby("categories", sort=False)["p"].max()
    beaten = weakest <= results.alpha
    sentences = [
        f"{opening} at equal voxel counts for {listing([*map(_with_p, weakest[chosen].items())])}."
        for opening, chosen in [
            ("It beats every control", beaten),
            ("It is not shown to beat every control", ~beaten),
        ]
        if chosen.any()
    ]
    if beaten.all():
        return "yes", ", and beats the controls", " ".join(sentences)
    ending = "beats the controls only in part" if beaten.any() else "not shown to beat the controls"
    return "caution", f", but {ending}", " ".join(sentences)


def _with_p(item: tuple[str, float]) -> str:
    return f"{item[0]} ({p_phrase(item[1])})"


def _control_decoded(categories: list[str], results: Results) -> bool:
    return any(
        results.roles[row.roi] == "control" and finding(row, results) is Finding.DECODED
        for row in results.overall("scores").itertuples()
        if row.categories in categories
    )


def _prevalence(roi: str, decoded: list[str], results: Results) -> str:
    rows = results.table("prevalence", roi=roi)
    rows = rows[rows["categories"].isin(decoded) & (rows["lower_bound"] > 0)]
    if rows.empty:
        return ""
    bounds = [f"{percent(row.lower_bound, 0)} ({row.categories})" for row in rows.itertuples()]
    return (
        f"The share of people with the effect is at least {listing(bounds)}; "
        f"{len(results.subjects)} subjects can show {percent(rows['ceiling'].iloc[0], 0)} at most."
    )


def _subjects(names: list[str]) -> str:
    return f"subject{'s' * (len(names) > 1)} {listing(names)}"


def _some(rows: pd.DataFrame, results: Results) -> bool:
    return len(rows) < len(results.subjects)
