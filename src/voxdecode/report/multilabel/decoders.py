"""The report's sections on the saved decoders, their brain maps and the structured fit."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from voxdecode.across.decoders.names import KINDS, image_path, saved_models
from voxdecode.config.settings import (
    MultilabelAnalysis,
)
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.inputs.masks import reference_mask
from voxdecode.report.multilabel.glass import GlassBrain
from voxdecode.report.multilabel.results import GROUP_NAMES, METRIC_NAMES, model_name
from voxdecode.report.page import Figure, Section, Table, number
from voxdecode.tidy import read_tidy
from voxdecode.words import listing

LABELS_PER_FIGURE = 24
KIND_NAMES = {"pattern": "activation patterns", "weights": "weights"}
READING = (
    "Interpret the activation patterns, not the weights: a pattern shows where the maps vary with "
    "a label's score, while a weight may be large only to cancel noise (Haufe et al., 2014). "
    "Neither is tested for significance. Every label gets both, decodable or not, and labels "
    "that occur together share their patterns."
)


def decoder_sections(analysis: MultilabelAnalysis) -> list[Section]:
    models = saved_models(analysis)
    if not models:
        return []
    saved = (
        f"Each model was tuned on folds of whole subjects, fitted to all the samples and saved: "
        f"{listing([f'decoders/{model}.npz' for model in models])}. The command "
        f"voxdecode predict DECODER {'FEATURES.npy' if analysis.features else 'MAP...'} ranks "
        "the labels of new samples. For a new experiment, expect no more than the scores with "
        "studies held out."
    )
    sections = [Section("Saved decoders", [saved])]
    if analysis.structured:
        sections.append(Section("Structured fit", [_structured_table(analysis)]))
    if not analysis.features:
        sections.append(Section("Brain maps", [READING, *_figures(Path(analysis.folder), models)]))
    return sections


def _structured_table(analysis: MultilabelAnalysis) -> Table:
    scores = read_tidy(Path(analysis.folder) / "structured_scores.tsv")
    scores["cell"] = scores["mean"].map(number) + " (" + scores["sd"].map(number) + ")"
    cells = scores.pivot(index="split", columns="metric", values="cell")
    frame: pd.DataFrame = cells.loc[analysis.splits, list(METRIC_NAMES)]
    frame = frame.rename(index=GROUP_NAMES, columns=METRIC_NAMES).reset_index(names="Held out")
    caption = (
        f"Mean (SD) over outer folds for nilearn's SpaceNet with the {analysis.structured} "
        "penalty, on the other models' folds. It has no null distribution, and so no verdict."
    )
    return Table("structured_scores", caption, frame)


def _figures(folder: Path, models: list[str]) -> Iterator[Figure]:
    labels = LabelledSamples.load(folder / "work" / "design.npz").labels.tolist()
    mask = reference_mask(str(folder / "work" / "mask.nii.gz"))
    glass = GlassBrain(mask.inside, mask.grid.affine)
    starts = range(0, len(labels), LABELS_PER_FIGURE)
    for kind in KINDS:
        for model in models:
            for page, start in enumerate(starts, 1):
                shown = labels[start : start + LABELS_PER_FIGURE]
                images = {
                    label: image_path(folder / "maps" / model, label, kind) for label in shown
                }
                name = f"glass_{kind}_{model}" + f"_{page}" * (len(starts) > 1)
                yield Figure(name, _caption(model, kind), glass.figure(images))


def _caption(model: str, kind: str) -> str:
    part = " of its linear part" if model == "joint" else ""
    return (
        f"{model_name(model)}: {KIND_NAMES[kind]}{part}, seen through the mask from the left, from "
        f"behind and from above (left is left). The images are in maps/{model}/."
    )
