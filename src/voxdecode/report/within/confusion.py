"""Which conditions each whole region mistakes for which."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from voxdecode.config.settings import Category
from voxdecode.locations import file_name
from voxdecode.report.page import Figure, Section
from voxdecode.report.within.layout import TITLE_WIDTH, grid, short
from voxdecode.report.within.results import Results

MOST_NUMBERED_CELLS = 600  # per figure; beyond that the colours speak alone
MOST_NAMED_CLASSES = 40


def confusion_section(results: Results) -> Section:
    figures = [_confusion_figure(category, results) for category in results.given.categories]
    return Section("Confusions", ["predictions.tsv lists every sample's prediction.", *figures])


def _confusion_figure(category: Category, results: Results) -> Figure:
    classes, rois = sorted(category.conditions), results.roles
    counts = results.table("confusion", categories=category.name)
    columns = (
        min(len(rois), 4 if len(classes) <= 4 or len(rois) > 6 else 2, 40 // len(classes)) or 1
    )
    figure, axes = grid(len(rois), columns, min(0.4 + 5.6 / columns, 1.8 + 0.18 * len(classes)))
    numbered = len(rois) * len(classes) ** 2 <= MOST_NUMBERED_CELLS and len(classes) * columns <= 24
    names = list(map(short, classes)) if len(classes) <= MOST_NAMED_CLASSES else []
    for place, (ax, roi) in enumerate(zip(axes, rois, strict=True)):
        image = _draw_matrix(ax, counts[counts["roi"] == roi], classes, numbered)
        ax.set_title(short(results.labelled(roi), TITLE_WIDTH), fontsize=9 if columns < 4 else 7)
        at_bottom, at_left = place >= len(rois) - columns, place % columns == 0
        bottom, left = names * at_bottom, names * at_left
        ax.set_xticks(range(len(bottom)), bottom, rotation=45, ha="right", rotation_mode="anchor")
        ax.set_yticks(range(len(left)), left)
        ax.set(xlabel="Predicted" * at_bottom, ylabel="True" * at_left)
    figure.set_layout_engine("compressed")
    figure.colorbar(image, ax=axes, label="% of the row", shrink=min(1, columns / len(rois)))
    pooled = ", pooled over subjects" * results.has_group
    caption = f"{category.name}: predictions in each whole region{pooled}. Rows sum to 100%."
    if category.test and category.test.conditions:
        caption += " Each tested condition goes by the name of its counterpart in training."
    return Figure(f"confusion_{file_name(category.name)}", caption, figure)


def _draw_matrix(ax: Axes, counts: pd.DataFrame, classes: list[str], numbered: bool) -> AxesImage:
    cells = counts.groupby(["condition", "predicted_condition"])["count"].sum().unstack()
    matrix = cells.reindex(index=classes, columns=classes).fillna(0).to_numpy()
    matrix = 100 * matrix / matrix.sum(axis=1, keepdims=True)
    for (row, column), value in np.ndenumerate(matrix) if numbered else ():
        colour = "white" if value > 60 else "black"
        ax.text(column, row, f"{value:.0f}", ha="center", va="center", color=colour, size=7)
    ax.spines[:].set_visible(False)
    return ax.imshow(matrix, cmap="Blues", vmin=0, vmax=100)
