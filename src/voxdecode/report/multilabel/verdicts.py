"""Say in plain words what a multilabel analysis shows, and what it cannot."""

import pandas as pd

from voxdecode.inference.finding import Finding, Obstacle, Status
from voxdecode.report.multilabel.obstacles import GROUP_NAMES, remedy, weakness
from voxdecode.report.multilabel.published import earns_star
from voxdecode.report.multilabel.results import (
    METRIC_NAMES,
    Results,
    model_name,
    select,
)
from voxdecode.report.page import Verdict, number, p_phrase
from voxdecode.words import counted, listing

# What a significant result means, and so what a result that is not significant fails to show.
CLAIMS = {
    "image": "known contrasts are recognised in new maps",
    "subject": "known contrasts are recognised in new people",
    "contrast": "labels carry to new contrasts of known studies",
    "study": "processes are decoded in new experiments",
}
NAMED = 3  # labels in a headline
ONE_STUDY_CLAIM = "processes are decoded in new contrasts of this study"


def claim(results: Results, split: str) -> str:
    if results.samples.groupby("contrast")["labels"].nunique(dropna=False).max() > 1:
        return f"labels are predicted in new {'people' if split == 'subject' else 'maps'}"
    if results.settings.source == "neurosynth" and split == "study":
        return "topics are decoded in other authors' papers"
    one_study = results.samples["study"].nunique() <= 1
    return ONE_STUDY_CLAIM if split == "contrast" and one_study else CLAIMS[split]


def statistic_name(results: Results) -> str:
    statistic = results.settings.statistic
    return "mean within-fold AUC" if statistic == "auc" else METRIC_NAMES[statistic]


def lead(results: Results) -> str:
    split = results.deciding
    contrasts = counted(results.samples["contrast"].nunique(), "contrast")
    labels = counted(len(results.codes), "label")
    data = f"{len(results.samples):,} maps of {contrasts}, with {labels}."
    if not (results.decoders and results.settings.permutations):
        return f"{data} No decoder was tested against a null, so the scores are descriptive."
    return (
        f"{data} One test decides: the {statistic_name(results)} with "
        f"{GROUP_NAMES[split]} held out, against its permutation null, corrected across models, "
        f"at α = {results.settings.alpha:g}."
    )


def verdict(results: Results, model: str) -> Verdict:
    found, claimed = results.finding(model), claim(results, results.deciding)
    sentences = [_effect(results, model), _against_baseline(results, model)]
    if found.reason:
        is_confounded = found.status is Status.CONFOUNDED
        headline = "Confounded with site" if is_confounded else f"No verdict, as {found.reason}"
        sentences.insert(0, _why_untested(results, found))
    elif not found.found:
        headline = f"No evidence that {claimed}"
    elif found.doubts:
        headline = "Missing values may explain the result"
        sentences.insert(0, f"The test passes, but {listing(list(map(str, found.doubts)))}.")
    else:
        headline = claimed.capitalize() + _clearest(results, model)
        if "decoded" not in claimed:
            sentences.append("This split cannot show that a process is decoded.")
    if earns_star(select(results.scores, split="image", model=model), results.settings):
        sentences.append("It passes the paper's own test, which holds out images.")
    detail = " ".join(filter(None, sentences))
    return Verdict(model_name(model), found.outcome, headline, detail)


def _clearest(results: Results, model: str) -> str:
    """Name the labels that pass on their own."""
    labels = select(results.label_scores, split=results.deciding, model=model)
    passed = labels[labels["p_corrected"] <= results.settings.alpha]
    best_first = passed.sort_values("auc", ascending=False, kind="stable")["label"]
    names = [f"'{label}'" for label in best_first]
    if len(names) > NAMED + 1:
        names[NAMED:] = [f"{len(names) - NAMED} more"]
    return f": {listing(names)}" if names else ""


def _why_untested(results: Results, found: Finding) -> str:
    if found.reason is Obstacle.NO_PERMUTATIONS and not results.prospects[results.deciding].flaw:
        return "No permutations were run."
    if found.reason is Obstacle.FEW_PERMUTATIONS:
        return f"{counted(results.settings.permutations, 'permutation')} cannot reach α."
    if found.reason is Obstacle.UNDEFINED:
        return "The score is undefined."
    prospect = results.prospects[results.deciding]
    return f"{weakness(prospect)} {remedy(prospect, results.ladder)}"


def _effect(results: Results, model: str) -> str:
    split, given = results.deciding, results.settings
    score = results.score(split, model, given.statistic)
    if pd.isna(score["mean"]):
        return ""
    effect = f"The {statistic_name(results)} is {number(score['mean'])}"
    null = select(results.null, split=split, model=model, metric=given.statistic)["value"]
    if not len(null):
        return f"{effect}."
    effect += f" (null mean {number(null.mean())}, corrected {p_phrase(score['p_corrected'])})"
    if results.finding(model).status is Status.NOT_FOUND and score["p_corrected"] <= given.alpha:
        effect += (
            f", but people do not agree on a pattern ({p_phrase(results.agreement.p)}): noise "
            "that differs between contrasts, or that they share, can give such a score"
        )
    return f"{effect}."


def _against_baseline(results: Results, model: str) -> str:
    """Compare by the descriptive interval, so that a hair's breadth is not called a win."""
    if results.deciding not in results.shown:
        return ""
    ours = results.score(results.deciding, model, "f1")
    best = results.baseline_means(results.deciding, "f1").max()
    side = "above" if ours["low"] > best else "below" if ours["high"] < best else "level with"
    return f"F1 is {number(ours['mean'])}, {side} the best guess without a map ({number(best)})."
