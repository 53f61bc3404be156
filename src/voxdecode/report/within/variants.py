"""Each variant of the analysis beside the plain result."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from voxdecode.locations import file_name
from voxdecode.report.page import Figure, Section, Table, p_text, percent
from voxdecode.report.style import COLOURS, GREY
from voxdecode.report.within.audit import NAMES
from voxdecode.report.within.layout import TITLE_WIDTH, grid, legend_below, short
from voxdecode.report.within.results import Results
from voxdecode.report.within.wording import judged

CLASSIFIERS = {"svm": "SVM", "lda": "LDA", "logistic": "logistic", "ridge": "ridge"}
REGRESSION = (
    "Confound regression never lifts the audit's warning: whatever part of a confound was not "
    "measured stays in the patterns."
)


def variant_sections(results: Results) -> list[Section]:
    if not any(results.given.variants.values()):
        return []
    plain, changed = results.overall("scores"), results.overall("variants")
    names = list(map(describe, changed["setting"], changed["value"]))
    rows = pd.concat([plain.assign(variant="plain"), changed.assign(variant=names)])
    design = ["chance", "one_order", "relabellings"]
    rows = plain[["roi", "categories", *design]].merge(rows.drop(columns=design))
    rows["passed"] = [judged(row, results).found for row in rows.itertuples()]
    opening = (
        "Each variant changes one choice and repeats the block test. None decides a verdict: the "
        "best of several would be a false positive of its own."
    )
    figures = [_figure(own, results) for _, own in rows.groupby("categories", sort=False)]
    notes = [opening, *([REGRESSION] if results.given.variants["regression"] else [])]
    return [Section("Variants", [" ".join(notes), *figures, _table(rows, results)])]


def describe(setting: str, value: str | float) -> str:
    """A variant in words. A column of values that are all numbers is read as numbers."""
    text = value if isinstance(value, str) else f"{value:g}"
    match setting:
        case "averaging":
            return "block means" if text == "block" else f"means of {text} patterns"
        case "selection":
            return f"best {100 * float(text):g}% of voxels"
        case "classifier":
            return f"{CLASSIFIERS.get(text, text)} classifier"
        case "patterns":
            return f"{text} patterns per category"
    return f"without {NAMES[text]}"


def _figure(rows: pd.DataFrame, results: Results) -> Figure:
    categories, names = rows["categories"].iloc[0], list(rows["variant"].unique())
    figure, axes = grid(len(results.roles), 3, 1.2 + 0.18 * len(names), sharex=True, sharey=True)
    for ax, (roi, own) in zip(axes, rows.groupby("roi", sort=False), strict=True):
        _draw(ax, own)
        ax.set(title=short(results.labelled(roi), TITLE_WIDTH), xlabel="Accuracy (%)")
        ax.tick_params(labelbottom=True)
    axes[0].set_yticks(range(len(names)), names)
    axes[0].set_ylim(len(names) - 0.5, -0.5)
    legend_below(figure, axes)
    caption = f"{categories}: balanced accuracy in each whole region, with one choice changed."
    return Figure(f"variants_{file_name(categories)}", caption, figure)


def _draw(ax: Axes, rows: pd.DataFrame) -> None:
    x, passed = 100 * rows["accuracy"].to_numpy(), rows["passed"].to_numpy()
    ax.axvline(100 * rows["chance"].iloc[0], color=GREY, linewidth=0.8, label="chance")
    ax.axvline(x[0], color=COLOURS[0], linewidth=0.8, linestyle=":", label="plain result")
    for chosen, fill, label in [
        (passed, None, "significant"),
        (~passed, "white", "not significant"),
    ]:
        y = np.flatnonzero(chosen)
        ax.plot(x[y], y, "o", color=COLOURS[0], markerfacecolor=fill, markersize=6, label=label)


def _table(rows: pd.DataFrame, results: Results) -> Table:
    plain = rows.groupby(["roi", "categories"])["accuracy"].transform("first")
    table = pd.DataFrame(
        {
            "ROI": rows["roi"].map(results.labelled),
            "Categories": rows["categories"],
            "Variant": rows["variant"],
            "Accuracy": rows["accuracy"].map(percent),
            "Change (points)": (100 * (rows["accuracy"] - plain)).map("{:+.1f}".format),
            "Block p": rows["p"].map(p_text),
            "Corrected p": rows["p_corrected"].map(p_text),
        }
    )
    caption = "The correction is over regions and category sets, and not over variants."
    return Table("variants", f"The block test of each variant. {caption}", table)
