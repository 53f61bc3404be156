"""Say in plain words what a multilabel analysis shows, and what it cannot."""

from collections.abc import Iterator

import pandas as pd

from voxdecode.across.folds import FOLDS
from voxdecode.inference.permutation import too_few
from voxdecode.report.multilabel.published import earns_star, reconstructed_contrasts
from voxdecode.report.multilabel.results import (
    BASELINE_NAMES,
    GROUP_NAMES,
    METRIC_NAMES,
    Results,
    model_name,
    select,
)
from voxdecode.report.page import Verdict, number, p_phrase, percent
from voxdecode.words import counted, listing

# What a significant result means, and so what a result that is not significant fails to show.
CLAIMS = {
    "image": "known contrasts are recognised in new maps",
    "subject": "known contrasts are recognised in new people",
    "contrast": "labels carry to new contrasts of known studies",
    "study": "processes are decoded in new experiments",
}
ONE_STUDY_CLAIM = "processes are decoded in new contrasts of this study"


def claim(results: Results, split: str) -> str:
    if results.samples.groupby("contrast")["labels"].nunique(dropna=False).max() > 1:
        return f"labels are predicted in new {'people' if split == 'subject' else 'maps'}"
    one_study = results.samples["study"].nunique() <= 1
    return ONE_STUDY_CLAIM if split == "contrast" and one_study else CLAIMS[split]


def statistic_name(results: Results) -> str:
    statistic = results.settings.statistic
    return "mean within-fold AUC" if statistic == "auc" else METRIC_NAMES[statistic]


def lead(results: Results) -> str:
    split = results.deciding
    contrasts = counted(results.samples["contrast"].nunique(), "contrast")
    data = (
        f"{len(results.samples)} maps of {contrasts}, with {counted(len(results.codes), 'label')}."
    )
    if not (results.decoders and results.settings.permutations):
        return f"{data} No decoder was tested against a null, so the scores are descriptive."
    return (
        f"{data} One test decides: the {statistic_name(results)} with "
        f"{GROUP_NAMES[split]} held out, against its permutation null, corrected across models, "
        f"at α = {results.settings.alpha:g}."
    )


def verdict(results: Results, model: str) -> Verdict:
    split = results.deciding
    score = results.score(split, model, results.settings.statistic)
    detail = f"{_effect(results, model)} {_against_baselines(results, model)}"
    detail += _on_lenient_splits(results, model)
    if earns_star(select(results.scores, split="image", model=model), results.settings):
        detail += " It passes the paper's own test, which holds out images."
    if obstacle := _obstacle(results):
        return Verdict(model_name(model), "caution", "No verdict", f"{obstacle} {detail}")
    if score["p_corrected"] > results.settings.alpha:
        return Verdict(model_name(model), "no", f"No evidence that {claim(results, split)}", detail)
    if "decoded" not in claim(results, split):
        detail += " This split cannot show that a process is decoded."
    return Verdict(model_name(model), "yes", claim(results, split).capitalize(), detail)


def _obstacle(results: Results) -> str:
    """Why the deciding test cannot decide, or an empty string."""
    settings = results.settings
    if obstacle := results.obstacle(results.deciding):
        if results.samples["subject"].is_unique and not {"image", "subject"} & {*results.ladder}:
            obstacle += " Give each map's `subject`, or if all differ, add `image` to `splits`."
        return obstacle
    if not settings.permutations:
        return "No permutations were run."
    if too_few(settings.permutations, settings.alpha):
        return f"{settings.permutations} permutations are too few to reach α."
    return ""


def _effect(results: Results, model: str) -> str:
    split, statistic = results.deciding, results.settings.statistic
    score = results.score(split, model, statistic)
    null = select(results.null, split=split, model=model, metric=statistic)["value"]
    test = f" (null mean {number(null.mean())}, corrected {p_phrase(score['p_corrected'])})"
    return f"The {statistic_name(results)} is {number(score['mean'])}{test if len(null) else ''}."


def _against_baselines(results: Results, model: str) -> str:
    """Compare by the descriptive interval, so that a hair's breadth is not called a win."""
    split, parts = results.deciding, []
    for metric in ("f1", "one_minus_hamming"):
        ours, baselines = results.score(split, model, metric), results.baseline_means(split, metric)
        best, name = baselines.max(), BASELINE_NAMES[baselines.idxmax()].split(",")[0].lower()
        side = "above" if ours["low"] > best else "below" if ours["high"] < best else "level with"
        parts.append(
            f"{METRIC_NAMES[metric]} is {number(ours['mean'])}, {side} the best baseline "
            f"({name}, {number(best)})"
        )
    scrambled = results.score(split, model, "f1")["scrambled"]
    if pd.notna(scrambled):
        parts.append(f"with label sets scrambled among contrasts, F1 is {number(scrambled)}")
    return "; ".join(parts) + "."


def _on_lenient_splits(results: Results, model: str) -> str:
    statistic = results.settings.statistic
    scores = [
        f"{number(results.score(split, model, statistic)['mean'])} with {GROUP_NAMES[split]}"
        for split in results.ladder[: results.ladder.index(results.deciding)]
    ]
    return f" {METRIC_NAMES[statistic]} is {listing(scores)} held out." if scores else ""


def notices(results: Results) -> Iterator[str]:
    if reconstructed_contrasts(results.samples):
        yield (
            "The process labels are a reconstruction: they are model-labelled from the task "
            "descriptions, guided by the paper's label counts. They are not the paper's own."
        )
        if "joint" in results.decoders:
            yield "The joint model was designed on these studies, so its scores are optimistic."
    coverage = results.coverage.set_index("id")["coverage"].sort_values()
    if coverage.min() < 1:
        yield (
            f"Maps have values in a median {percent(coverage.median())} of the voxels or features, "
            f"and the rest count as 0. The lowest is {coverage.index[0]}, with "
            f"{percent(coverage.min())}; coverage.tsv lists them all."
        )
    if not results.decoders:
        yield "Popularity is a baseline and gets no verdict. Add a decoder to `models`."
    stricter = results.ladder[results.ladder.index(results.deciding) + 1 :]
    for name in stricter:
        yield (
            f"This design cannot test whether {claim(results, name)}, so a more lenient split "
            f"decides. {results.obstacle(name)}"
        )
    for split in results.splits[~results.splits["split"].isin(stricter)].itertuples():
        held_out = f"With {GROUP_NAMES[split.split]} held out"
        if min(split.outer_folds, split.inner_folds) < FOLDS:
            tuning = "" if split.inner_folds > 1 else ", so nothing could be tuned"
            yield (
                f"{held_out} there are only {split.groups} groups: {split.outer_folds} outer "
                f"folds, with as few as {split.inner_folds} inner{tuning}."
            )
        labels = select(results.label_scores, split=split.split).drop_duplicates("label")
        for reason, group in labels.groupby("untestable"):
            yield f"{held_out}, these cannot be tested ({reason}): {listing(list(group['label']))}."
        if one_class := list(labels.loc[labels["one_class_folds"] > 0, "label"]):
            yield (
                f"{held_out}, these had one class in a training set and were predicted as that "
                f"class there: {listing(one_class)}."
            )
