"""Which conditions each whole region mistakes for which."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from voxdecode.config.settings import Category
from voxdecode.locations import file_name
from voxdecode.report.confusion import draw_confusions, name_classes
from voxdecode.report.page import Figure, Section
from voxdecode.report.within.layout import TITLE_WIDTH, grid, short
from voxdecode.report.within.results import Results

MOST_NUMBERED_CELLS = 600  # per figure; beyond that the colours speak alone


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
    if len(rois) == 1:
        figure.set_figwidth(1.6 * figure.get_figheight())
    numbered = len(rois) * len(classes) ** 2 <= MOST_NUMBERED_CELLS and len(classes) * columns <= 24
    for place, (ax, roi) in enumerate(zip(axes, rois, strict=True)):
        image = _draw_matrix(ax, counts[counts["roi"] == roi], classes, numbered)
        ax.set_title(short(results.labelled(roi), TITLE_WIDTH), fontsize=9 if columns < 4 else 7)
        name_classes(ax, classes, place >= len(rois) - columns, place % columns == 0)
    figure.set_layout_engine("compressed")
    figure.colorbar(image, ax=axes, label="% of the row", shrink=min(1, columns / len(rois)))
    pooled = ", pooled over subjects" if results.has_group else ""
    caption = f"{category.name}: predictions in each whole region{pooled}. Rows sum to 100%."
    if category.test and category.test.conditions:
        caption += " Each tested condition goes by the name of its counterpart in training."
    return Figure(f"confusion_{file_name(category.name)}", caption, figure)


def _draw_matrix(ax: Axes, counts: pd.DataFrame, classes: list[str], numbered: bool) -> AxesImage:
    cells = counts.groupby(["condition", "predicted_condition"])["count"].sum().unstack()
    matrix = cells.reindex(index=classes, columns=classes).fillna(0).to_numpy()
    return draw_confusions(ax, matrix, numbered)
