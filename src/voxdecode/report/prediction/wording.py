"""Findings about a class or a number, in the user's own names. Nothing here draws."""

from collections.abc import Mapping
from math import floor, isfinite, log10

from voxdecode.data.cohort import Cohort
from voxdecode.data.target import Classes, Target
from voxdecode.inference.finding import Finding, Obstacle, Status
from voxdecode.inference.prediction.findings import Prospect
from voxdecode.inputs.names import name_key
from voxdecode.inputs.tables import as_number
from voxdecode.report.page import number, p_phrase, percent
from voxdecode.words import listing

Scores = Mapping[str, float]  # by metric
METRICS = {
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "auc": "AUC",
    "r": "r",
    "r2": "R²",
    "mae": "Mean absolute error",
}
MODELS = {
    "auto": "Default model",
    "ridge": "Ridge",
    "svm": "SVM",
    "logistic": "Logistic regression",
}
HELD_OUT = {"subject": "new people", "site": "new sites"}
CONTROLS = {"control", "controls", "ctrl", "hc", "healthy", "td", "tdc", "cn", "rest", "baseline"}
UNNAMING = {"yes", "no", "y", "n", "true", "false"}  # such a class needs its column's name
NAMED_CLASSES = 4
OBSTACLES = {
    Obstacle.NO_PERMUTATIONS: "No permutations were run. Raise 'permutations' to test it.",
    Obstacle.FEW_PERMUTATIONS: "Too few permutations were run to reach α. Raise 'permutations'.",
    Obstacle.FEW_RELABELLINGS: "People are the unit of this test, and these allow too few "
    "different shuffles to reach α, however many maps each has.",
    Obstacle.UNDEFINED: "The score is undefined, as the target does not vary.",
}


def class_names(target: Classes) -> list[str]:
    names = list(map(str, target.names))
    if any(as_number(name) is not None or name_key(name) in UNNAMING for name in names):
        return [f"{target.name} {name}" for name in names]
    return names


def leading_class(target: Classes) -> int:
    """Of two classes, the one that a sentence or a map is about: not the controls."""
    return int(name_key(str(target.names[0])) in {*CONTROLS, "0", "no", "n", "false"})


def claim(target: Target, found: bool) -> str:
    """Say what is or is not predicted, as a sentence without its end."""
    negation = "" if found else " not"
    if not isinstance(target, Classes):
        text = f"{target.name} is{negation} predicted"
    elif target.width == 1:
        names, first = class_names(target), leading_class(target)
        text = f"{names[first]} is{negation} told from {names[1 - first]}"
    elif len(target.names) <= NAMED_CLASSES:
        text = f"{listing(class_names(target))} are{negation} told apart"
    else:
        text = f"the {len(target.names)} classes of {target.name} are{negation} told apart"
    return text[0].upper() + text[1:] if text.split()[0].islower() else text


def metric_text(metric: str, value: float, digits: int = 1) -> str:
    if "accuracy" in metric:
        return percent(value, digits)
    if metric == "mae" and isfinite(value) and value > 0:
        return number(value, max(0, 2 - floor(log10(value))))
    return number(value)


def score_phrase(target: Target, scores: Scores) -> str:
    if not isinstance(target, Classes):
        return f"r = {number(scores['r'])}, R² = {number(scores['r2'])}"
    chance = f" (chance {percent(1 / target.width, 0)})" if target.width > 1 else ""
    accuracy = percent(scores["balanced_accuracy"], 0)
    return f"{accuracy} balanced accuracy{chance}, AUC {number(scores['auc'])}"


def confounds(cohort: Cohort) -> str:
    return listing(list(cohort.confounds))


def headline(cohort: Cohort, finding: Finding, adjusted: Scores, where: str) -> str:
    target = cohort.target
    if finding.status is Status.CONFOUNDED:
        return f"Too confounded to test: {target.name} cannot be told from {confounds(cohort)}"
    if finding.status is Status.UNTESTED:
        return f"Not tested: {target.name} in {where} has {score_phrase(target, adjusted)}"
    scores = f"{score_phrase(target, adjusted)}, {p_phrase(finding.p)}"
    if not cohort.confounds:
        return f"{claim(target, finding.found)} in {where}: {scores}"
    if finding.found:
        return f"{claim(target, True)} in {where}: {scores}, beyond {confounds(cohort)}"
    return f"{claim(target, False)} in {where} beyond {confounds(cohort)}: {scores}"


def why_untested(cohort: Cohort, finding: Finding, prospect: Prospect) -> str:
    """Empty if the test could run."""
    if finding.status is Status.CONFOUNDED:
        return too_confounded(cohort, prospect)
    return OBSTACLES[finding.reason] if isinstance(finding.reason, Obstacle) else ""


def too_confounded(cohort: Cohort, prospect: Prospect) -> str:
    return (
        f"Among people alike in {confounds(cohort)}, {cohort.target.name} keeps only "
        f"{percent(prospect.free, 0)} of its variation, so no analysis can separate them. It "
        f"takes people who are alike in that way and differ in {cohort.target.name}."
    )


def shuffled(cohort: Cohort) -> str:
    """Say how the null moves the target, to follow "shuffles"."""
    alike = f" who are alike in {confounds(cohort)}" if cohort.confounds else ""
    if not cohort.varies_within_people:
        whole = "whole " if cohort.n_people < len(cohort) else ""
        return f"between {whole}people{alike}"
    how = (
        "whole classes" if isinstance(cohort.target, Classes) else "by reversing the values' order"
    )
    return f"within each person ({how}), and between people{alike}"
