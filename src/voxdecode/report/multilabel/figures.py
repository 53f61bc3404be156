"""The figures of a multilabel report."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from voxdecode.across.multilabel.metrics import METRICS
from voxdecode.report.multilabel.obstacles import GROUP_NAMES
from voxdecode.report.multilabel.results import (
    METRIC_NAMES,
    Results,
    model_name,
    select,
    short,
)
from voxdecode.report.multilabel.summaries import confusion, label_metrics
from voxdecode.report.page import Figure
from voxdecode.report.style import COLOURS, GREY, panels, series_style

MOST_TICKS = 60


def prevalence(results: Results) -> Figure:
    counts = results.label_counts
    figure, axes = panels(height=0.7 + 0.15 * len(counts))
    ax, rows = axes[0, 0], range(len(counts))
    ax.bar_label(ax.barh(rows, counts), padding=2)
    names = [short(label, 50) for label in counts.index]
    if results.settings.preset:
        names = [
            f"{name}  {code}" for name, code in zip(names, results.codes.values(), strict=True)
        ]
    ax.set_yticks(rows, names)
    ax.set(xlabel="Maps with the label", ylim=(len(counts) - 0.4, -0.6))
    return Figure(
        "fig1_prevalence", f"Prevalence of each label{results.in_paper('Fig. 1')}.", figure
    )


def ladder(results: Results) -> Figure:
    metrics = dict.fromkeys([results.settings.statistic, "auc", "f1", "one_minus_hamming"])
    figure, axes = panels(1, len(metrics), height=2.8)
    steps, models = np.arange(len(results.shown)), results.decoders
    for ax, metric in zip(axes[0], metrics, strict=True):
        best = [results.baseline_means(split, metric).max() for split in results.shown]
        ax.hlines(best, steps - 0.45, steps + 0.45, GREY, "dashed", lw=1, label="Best baseline")
        for i, model in enumerate(models):
            scores = select(results.scores, model=model, metric=metric).set_index("split")
            scores, style = scores.loc[results.shown], _style(results, model)
            x = steps + 0.5 * ((i + 0.5) / len(models) - 0.5)
            ax.vlines(x, scores["low"], scores["high"], style["color"], lw=0.8)
            ax.plot(x, scores["mean"], lw=1, label=model_name(model), **style)
            ax.plot(x, scores["scrambled"], ls="none", mfc="white", **style)
        ax.set_xticks(steps, results.shown)
        ax.set(title=METRIC_NAMES[metric], xlabel="Held out")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=6)
    caption = (
        "Scores as the split gets stricter. Bars are descriptive 95% intervals. Open markers: "
        "the same model with label sets scrambled among contrasts."
    )
    return Figure("ladder", caption, figure)


def per_label(results: Results, split: str) -> Figure:
    figure, axes = panels(len(METRICS), height=1.3, sharex=True)
    figure.set_figheight(figure.get_figheight() + 0.05 * max(map(len, results.codes.values())))
    for model in results.settings.models:
        style = _style(results, model)
        metrics = label_metrics(select(results.predictions, split=split, model=model))
        for ax, metric in zip(axes[:, 0], METRICS, strict=True):
            ax.plot(metrics[metric].to_numpy(), lw=0.8, label=model_name(model), **style)
            ax.set(ylabel=METRIC_NAMES[metric], ylim=(-0.06, 1.06))
    _code_x_axis(ax, results, fontsize=8 if len(results.codes) <= 30 else 6)
    ax.set_xlabel("Label, from the most to the least prevalent")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=6)
    caption = (
        f"Performance per label with {GROUP_NAMES[split]} held out{results.in_paper('Fig. 2')}. "
        "Accuracy is TP / (TP + FP + FN)."
    )
    return Figure(f"fig2_per_label_{split}", caption, figure)


def confusions(results: Results, split: str) -> Figure:
    models, count = results.decoders, len(results.codes)
    large = count > (30 if results.settings.preset else 12)  # names need more room than letters
    columns = 1 if large else min(2, len(models))
    height = 6.2 if large else 3.2
    figure, axes = panels(-(-len(models) // columns), columns, height=height)
    matrices = [confusion(select(results.predictions, split=split, model=m)) for m in models]
    # A rare label can fill one cell with 100, which would darken all the others.
    top = max(np.quantile(np.nan_to_num(matrices), 0.995), 1)
    for ax, model, matrix in zip(axes.flat, models, matrices, strict=False):
        image = ax.imshow(matrix, cmap="viridis", vmin=0, vmax=top)
        _code_x_axis(ax, results, fontsize=6)
        ax.set_yticks(*_code_ticks(results), fontsize=6)
        ax.set(title=model_name(model), xlabel="Predicted label", ylabel="True label")
        if count <= 12:
            _write_cells(ax, matrix, top)
    for ax in axes.flat[len(models) :]:
        ax.remove()
    figure.colorbar(
        image, ax=axes.flat[columns - 1], shrink=0.8, extend="max", label="% of the row"
    )
    caption = (
        f"Confusion with {GROUP_NAMES[split]} held out{results.in_paper('Fig. 3')}: maps with the "
        "row's label that were given the column's, scaled to 100 per row and averaged over folds. "
        "A blank row got no predictions."
    )
    return Figure(f"fig3_confusion_{split}", caption, figure)


def nulls(results: Results, split: str) -> Figure:
    models = results.settings.models
    figure, axes = panels(len(models), len(METRIC_NAMES), height=1.0, sharex="col")
    figure.set_figheight(figure.get_figheight() + 0.4)
    null = select(results.null, split=split).dropna().groupby(["model", "metric"])["value"]
    values = {key: group.to_numpy() for key, group in null}
    for row, model in zip(axes, models, strict=True):
        row[0].set_ylabel(model_name(model))
        for ax, metric in zip(row, METRIC_NAMES, strict=True):
            if (model, metric) in values:
                ax.stairs(*_histogram(values[model, metric]), fill=True, color=GREY)
            ax.axvline(results.score(split, model, metric)["mean"], color=COLOURS[1])
            ax.set_yticks([])
            ax.spines["left"].set_visible(False)
            ax.xaxis.set_major_locator(MaxNLocator(3))
    for ax, name in zip(axes[0], METRIC_NAMES.values(), strict=True):
        ax.set_title(name)
    caption = (
        f"Null distributions (grey) of {results.settings.permutations} permutations with "
        f"{GROUP_NAMES[split]} held out, and the observed scores (orange)."
    )
    return Figure(f"null_{split}", caption, figure)


def _style(results: Results, model: str) -> dict[str, Any]:
    return series_style(results.settings.models.index(model))


def _histogram(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    margin = 0.002  # keeps a null of one value visible
    return np.histogram(values, 20, range=(values.min() - margin, values.max() + margin))


def _code_ticks(results: Results) -> tuple[range, list[str]]:
    step = -(-len(results.codes) // MOST_TICKS)
    return range(0, len(results.codes), step), list(results.codes.values())[::step]


def _code_x_axis(ax: Axes, results: Results, fontsize: int) -> None:
    places, codes = _code_ticks(results)
    crowded = len(codes) * max(map(len, codes)) > 40
    ax.set_xticks(places, codes, fontsize=fontsize, rotation=90 if crowded else 0)


def _write_cells(ax: Axes, matrix: np.ndarray, top: float) -> None:
    for row, column in np.argwhere(~np.isnan(matrix)):
        colour = "white" if matrix[row, column] < 0.6 * top else "black"
        ax.text(column, row, f"{matrix[row, column]:.0f}", c=colour, ha="center", va="center")
