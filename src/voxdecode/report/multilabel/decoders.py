"""The report's sections on the saved decoders, their brain maps and the structured fit."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from voxdecode.across.decoders.names import decoder_path, final_models, image_stem, is_saved
from voxdecode.across.decoders.saved import Decoder, load_decoder
from voxdecode.config.settings import (
    MultilabelAnalysis,
)
from voxdecode.data.space import Space
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.report.brain.figure import brain_figure
from voxdecode.report.brain.maps import BrainMap, Scale
from voxdecode.report.multilabel.obstacles import GROUP_NAMES
from voxdecode.report.multilabel.results import METRIC_NAMES, model_name
from voxdecode.report.page import Figure, Section, Table, number
from voxdecode.tidy import read_tidy
from voxdecode.words import listing

LABELS_PER_FIGURE = 12
READING = (
    "An activation pattern shows where the maps vary with a label's score (Haufe et al., 2014). "
    "Patterns are not tested for significance: every label gets one, decodable or not, and labels "
    "that occur together share theirs. The folder maps/ holds every model's patterns and weights. "
    "Interpret only the patterns, as a weight may be large only to cancel noise."
)


def decoder_sections(analysis: MultilabelAnalysis) -> list[Section]:
    models, folder = final_models(analysis), Path(analysis.folder)
    if not models:
        return []
    decoder = load_decoder(folder / decoder_path(analysis, models[0]))
    sections = [Section("Saved decoders", list(_saved(analysis, decoder)), folded=True)]
    if analysis.structured:
        sections.insert(0, Section("Structured fit", [_structured_table(analysis)]))
    if not analysis.features and len(decoder.labels):
        drawn = dict.fromkeys([models[0], *(model for model in models if model == "structured")])
        figures = [figure for model in drawn for figure in _patterns(folder, model, decoder)]
        sections.insert(0, Section("Brain maps", [READING, *figures]))
    return sections


def _saved(analysis: MultilabelAnalysis, decoder: Decoder) -> Iterator[str]:
    if saved := [model for model in final_models(analysis) if is_saved(analysis, model)]:
        yield (
            "Each model was tuned on folds of whole subjects, fitted to all the samples and saved: "
            f"{listing([decoder_path(analysis, model) for model in saved])}. The command "
            f"voxdecode predict DECODER {'FEATURES.npy' if analysis.features else 'MAP...'} ranks "
            "the labels of new samples. For a new experiment, expect no more than the scores with "
            "studies held out."
        )
    labels = LabelledSamples.load(Path(analysis.folder) / "work" / "design.npz").labels
    withheld = [f"the label '{label}'" for label in labels if label not in decoder.labels]
    if not all(is_saved(analysis, model) for model in analysis.models):
        withheld.insert(0, "the joint model")
    if withheld:
        yield (
            f"Not saved, so that no participant's map is revealed: {listing(withheld)}. Set "
            "'save_individual_data' to true if you may share those maps."
        )
    if analysis.save_individual_data:
        yield "These files can reveal participants' maps. Share them only as you may those."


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


def _patterns(folder: Path, model: str, decoder: Decoder) -> Iterator[Figure]:
    part = " of its linear part" if model == "joint" else ""
    name, caption = f"patterns_{model}", f"{model_name(model)}: activation patterns{part}."
    return pattern_figures(
        folder / "maps" / model, decoder.labels.tolist(), decoder.space, name, caption
    )


def pattern_figures(
    folder: Path, labels: list[str], space: Space, name: str, caption: str
) -> Iterator[Figure]:
    """Each pattern is scaled to its own peak, as only its shape can be read."""
    starts, scale = (
        range(0, len(labels), LABELS_PER_FIGURE),
        Scale("Share of the pattern's peak", signed=True),
    )
    for page, start in enumerate(starts, 1):
        maps = []
        for label in labels[start : start + LABELS_PER_FIGURE]:
            values = space.read(image_stem(folder, label, "pattern"))
            maps.append(BrainMap(label, space, values / (abs(values).max() or 1)))
        yield brain_figure(f"{name}_{page}" if len(starts) > 1 else name, caption, maps, scale)
