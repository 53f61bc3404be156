"""The confound audit's section, and its warning."""

from collections.abc import Collection

import pandas as pd

from voxdecode.inference.permutation import too_few
from voxdecode.inference.within.findings import predictive
from voxdecode.report.page import Section, Table, p_text, percent
from voxdecode.report.within.results import Results
from voxdecode.words import listing

NAMES = {
    "motion": "head motion",
    "global_signal": "the global signal",
    "position": "position in the run",
    "response_time": "response time",
    "duration": "the events' durations",
    "all": "all three confounds",
}
UNMEASURED = {
    "motion": "there are no estimates of it",
    "position": "these patterns have no known order, so the tests assume that it was random",
}


def confound_text(confound: str) -> str:
    return NAMES.get(confound, f"'{confound}'")


def audit_warning(results: Results, categories: Collection[str]) -> str:
    """Name the confounds that predict any of these category sets; empty if none does."""
    subjects = results.overall("scores")["subject"].unique()
    rows = predictive(results.table("audit"), subjects, categories, results.alpha)
    names = list(map(confound_text, rows["confound"].unique()))
    if names == [NAMES["global_signal"]] and "accuracy" in results.table("scores"):
        return (
            f"The global signal alone reaches {percent(rows['accuracy'].max())}, which casts doubt "
            "on a region whose accuracy is at most twice as far above chance."
        )
    if not names:
        return ""
    return (
        f"The conditions can also be decoded from {listing(names)}, so a result may not be about "
        "the conditions themselves."
    )


def audit_section(results: Results) -> Section:
    rows, testable = _audit(results), not too_few(results.given.permutations, results.alpha)
    table = pd.DataFrame(
        {
            "Decoded from": rows["confound"].map(confound_text).str.removeprefix("the "),
            "Categories": rows["categories"],
            "Accuracy": rows["accuracy"].map(percent),
            "Chance": rows["chance"].map(percent),
            "Block p": rows["p"].map(p_text),
            "Corrected p": rows["p_corrected"].map(p_text),
            "Warning": rows["flagged"].map(
                {True: "yes", False: "no" if testable else "not tested"}
            ),
        }
    )
    clear = "No confound raises a warning." if testable else "It needs more permutations."
    if rows["one_order"].any():
        clear = "With one order in every run, position in the run gives the conditions away."
    summary = audit_warning(results, results.categories) or clear
    caption = (
        "Decoding from each confound alone, with the regions' folds and relabellings. A warning "
        "follows the p that is corrected over confounds and category sets."
    )
    opening = "The audit asks whether the conditions can be told apart with no pattern at all."
    gaps = [_unmeasured(confound, results) for confound in UNMEASURED]
    paragraph = " ".join(filter(None, [opening, summary, *gaps]))
    return Section("Confound audit", [paragraph, Table("audit", caption, table)])


def _audit(results: Results) -> pd.DataFrame:
    """With one order, position predicts the conditions under every relabelling too."""
    design = results.overall("scores")[["subject", "categories", "one_order"]]
    rows = results.table("audit").merge(design.drop_duplicates())
    chance = {each.name: 1 / len(each.conditions) for each in results.given.categories}
    rows["chance"] = rows["categories"].map(chance)  # of its accuracy, whatever the measure
    fixed = rows["one_order"] & (rows["confound"] == "position")
    return rows.assign(flagged=fixed | (rows["p_corrected"] <= results.alpha))


def _unmeasured(confound: str, results: Results) -> str:
    measured = set(results.individual("audit", confound=confound)["subject"])
    missing = [subject for subject in results.subjects if subject not in measured]
    if not missing:
        return ""
    whose = f" for {listing(missing)}" if measured else ""
    return f"The audit lacks {NAMES[confound]}{whose}: {UNMEASURED[confound]}."
