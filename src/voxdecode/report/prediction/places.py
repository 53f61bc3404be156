"""Where the prediction comes from: regions, activation patterns or ranked features."""

import numpy as np
import pandas as pd

from voxdecode.across.decoders.names import image_stem
from voxdecode.data.features import Features
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.data.target import Classes
from voxdecode.report.brain.figure import brain_figure
from voxdecode.report.brain.maps import BrainMap, Scale
from voxdecode.report.multilabel.decoders import pattern_figures
from voxdecode.report.page import Figure, Section, Table, p_text
from voxdecode.report.prediction import wording
from voxdecode.report.prediction.results import Results, select
from voxdecode.report.prediction.verdicts import passing_regions
from voxdecode.report.prediction.wording import HELD_OUT, METRICS, MODELS
from voxdecode.report.style import colour, panels
from voxdecode.report.within.layout import short

RANKED, RANKED_PER_CLASS = 20, 3


def region_section(results: Results) -> Section:
    target, rows = results.target, results.regions(results.model)
    scores = select(results.scores, split=results.split, model=results.model)
    members = Neighbourhoods.load(results.folder / "work" / "members.npz")
    beyond = f" beyond {wording.confounds(results.cohort)}" if results.cohort.confounds else ""
    text = passing_regions(results, results.model)

    frame = pd.DataFrame({results.space.unit.capitalize(): members.sizes}, rows.index)
    for metric in (metric for metric in target.metrics if metric != "accuracy"):
        values = select(scores, metric=metric).set_index("roi")["adjusted"][rows.index]
        frame[METRICS[metric]] = [wording.metric_text(metric, value) for value in values]
    frame["p"], frame["Corrected p"] = rows["p"].map(p_text), rows["p_corrected"].map(p_text)
    frame = frame.loc[rows["adjusted"].sort_values(ascending=False).index]
    caption = (
        f"{MODELS[results.model]}: scores of each region in {HELD_OUT[results.split]}{beyond}."
    )
    table = Table(
        "regions",
        f"{caption} P values are corrected across regions.",
        frame.reset_index(names="Region"),
    )
    if isinstance(results.space, Features):
        return Section("Regions", [text, table])
    painted, outlined = (
        members.paint(np.asarray(each, float), len(results.space))
        for each in (rows["adjusted"], rows["passes"])
    )
    shown = BrainMap(target.name, results.space, painted, outlined > 0)
    scale = Scale(METRICS[target.statistic], neutral=target.chance)
    return Section("Regions", [text, brain_figure("regions", caption, [shown], scale), table])


def pattern_section(results: Results) -> Section:
    target, space, folder = results.target, results.space, results.folder / "maps" / results.model
    labels = target.names.tolist() if isinstance(target, Classes) else [target.name]
    if isinstance(target, Classes) and target.width == 1:
        labels = [labels[wording.leading_class(target)]]
    fixed = (
        f", with {wording.confounds(results.cohort)} held fixed" if results.cohort.confounds else ""
    )
    text = (
        f"An activation pattern shows how the {space.unit} vary with the model's score{fixed} "
        "(Haufe et al., 2014). It is not tested for significance, and means nothing unless the "
        "verdict is positive. The folder maps/ holds the patterns, and the decoder's weights. "
        "Interpret only the patterns, as a weight may be large only to cancel noise."
    )
    caption = f"{MODELS[results.model]}: activation patterns."
    if not isinstance(space, Features):
        figures = pattern_figures(folder, labels, space, "patterns", caption)
        return Section("Brain maps", [text, *figures])
    patterns = {label: space.read(image_stem(folder, label, "pattern")) for label in labels}
    ranked = _bars(space, *patterns.popitem()) if len(labels) == 1 else _strongest(space, patterns)
    return Section("Features", [text, ranked])


def _names(space: Features) -> np.ndarray:
    is_numbered = space.matches(Features.numbered(space.n_places))
    return np.char.add("column ", space.names) if is_numbered else space.names


def _bars(space: Features, label: str, pattern: np.ndarray) -> Figure:
    top = np.argsort(-abs(pattern), kind="stable")[:RANKED][::-1]
    figure, axes = panels(1, 1, 0.8 + 0.16 * len(top))
    axes[0, 0].barh(range(len(top)), pattern[top], color=[colour(int(v > 0)) for v in pattern[top]])
    axes[0, 0].set_yticks(range(len(top)), [short(name, 60) for name in _names(space)[top]])
    axes[0, 0].set_xlabel(short(f"Pattern: SDs of the feature per SD of the score for {label}", 90))
    caption = f"The {len(top)} features of {len(space):,} with the strongest pattern."
    return Figure("features", caption, figure)


def _strongest(space: Features, patterns: dict[str, np.ndarray]) -> Table:
    names, rows = _names(space), []
    for label, pattern in patterns.items():
        top = np.argsort(-abs(pattern), kind="stable")[:RANKED_PER_CLASS]
        rows.append((label, ", ".join(f"{names[place]} ({pattern[place]:+.2f})" for place in top)))
    caption = "Each class's strongest features, in SDs of the feature per SD of that class's score."
    return Table("features", caption, pd.DataFrame(rows, columns=["Class", "Features"]))
