"""What limits a multilabel analysis's verdicts."""

from collections.abc import Iterator
from pathlib import Path

from voxdecode.data.space import Space
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.inputs.maps.labels import exclusive_advice
from voxdecode.report.coverage import coverage_notices
from voxdecode.report.multilabel.obstacles import GROUP_NAMES, remedy, weakness
from voxdecode.report.multilabel.published import reconstructed_contrasts
from voxdecode.report.multilabel.results import Results, select
from voxdecode.report.multilabel.verdicts import claim
from voxdecode.sources.neurosynth.topics import CREDIT
from voxdecode.words import listing


def notices(results: Results) -> Iterator[str]:
    if reconstructed_contrasts(results.samples):
        yield (
            "The process labels are a reconstruction: they are model-labelled from the task "
            "descriptions, guided by the paper's label counts. They are not the paper's own."
        )
        if "joint" in results.decoders:
            yield "The joint model was designed on these studies, so its scores are optimistic."
    if results.settings.source == "neurosynth":
        yield CREDIT
        yield (
            "Each map is a paper's peaks, and each study a group of papers with authors in common. "
            "Papers in different groups can still share data."
        )
    unit = Space.load(Path(results.settings.folder) / "work" / "space.npz").unit
    yield from coverage_notices(results.coverage, results.names, unit)
    design = LabelledSamples.load(Path(results.settings.folder) / "work" / "design.npz")
    yield from filter(None, [exclusive_advice(design.truth)])
    if not results.decoders:
        yield "Popularity is a baseline and gets no verdict. Add a decoder to 'models'."
    yield from _on_the_design(results)
    if results.deciding in results.shown:
        yield from _on_the_deciding_split(results)


def _on_the_design(results: Results) -> Iterator[str]:
    for split in results.ladder[results.ladder.index(results.deciding) + 1 :]:
        prospect = results.prospects[split]
        yield (
            f"This design cannot test whether {claim(results, split)}. {weakness(prospect)} "
            f"{remedy(prospect, results.ladder)}"
        )
    people = results.agreement.people
    if people > 1 and not results.agreement.can_pass(results.settings.alpha):
        yield (
            f"{people} people are too few to test whether they agree. So the verdict assumes "
            "that the labels do not follow a baseline that contrasts share, or their noise level."
        )
    unnamed = results.samples["subject"].equals(results.samples["id"])
    if unnamed and results.deciding != "subject" and not results.settings.source:
        yield (
            "The samples name no 'subject', so each map counts as another person's. If people "
            "have several maps, add that column: without it, their noise can be decoded."
        )


def _on_the_deciding_split(results: Results) -> Iterator[str]:
    split = results.deciding
    held_out, folds = f"With {GROUP_NAMES[split]} held out", select(results.splits, split=split)
    if folds["inner_folds"].item() < 2:
        yield f"{held_out} there are only {folds['groups'].item()} groups, so nothing was tuned."
    labels = select(results.label_scores, split=split).drop_duplicates("label")
    for reason, group in labels.groupby("untestable"):
        yield f"{held_out}, these cannot be tested ({reason}): {listing(list(group['label']))}."
    tested = labels[labels["untestable"].isna()]
    if one_class := list(tested.loc[tested["one_class_folds"] > 0, "label"]):
        yield (
            f"{held_out}, these had one class in a training set and were predicted as that "
            f"class there: {listing(one_class)}."
        )
