"""Predictions against the truth, by site, and against the number of people."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from voxdecode.across.prediction.covariates import covariate_basis, span, without
from voxdecode.arrays import Floats
from voxdecode.data.target import Classes
from voxdecode.report.confusion import draw_confusions, name_classes
from voxdecode.report.page import Figure, number
from voxdecode.report.prediction import wording
from voxdecode.report.prediction.results import Results, select
from voxdecode.report.prediction.wording import HELD_OUT, METRICS, MODELS
from voxdecode.report.style import GREY, colour, panels, series_style
from voxdecode.report.within.layout import short

MANY_POINTS = 2000  # are drawn as pixels, to keep a PDF small


def overview(results: Results) -> Figure:
    target, where = results.target, HELD_OUT[results.split]
    start = f"{MODELS[results.model]}, in {where}."
    if not isinstance(target, Classes):
        return _predicted_against_observed(results, start)
    count = len(target.names)
    figure, axes = panels(1, 2 if count == 2 else 1, min(2.7 + 0.17 * count, 7))
    matrix = np.zeros((count, count))
    np.add.at(matrix, (target.values, results.observed.predicted[0]), results.cohort.weights)
    image = draw_confusions(axes[0, -1], matrix, numbered=count <= 24)
    name_classes(axes[0, -1], wording.class_names(target))
    caption = f"{start} The matrix shows the percentage of each class that is given each name"
    if results.cohort.confounds:
        caption += f", with no allowance for {wording.confounds(results.cohort)}"
    if count > 24:
        figure.colorbar(image, label="% of the row", shrink=0.5)
    if count > 2:
        figure.set_figwidth(figure.get_figheight() + 0.5)
        return Figure("confusions", f"{caption}.", figure)
    axes[0, 1].tick_params(axis="x", labelrotation=0)
    for label in axes[0, 1].get_xticklabels():
        label.set(ha="center", wrap=True)
    _roc(axes[0, 0], results, target)
    return Figure("roc", f"{caption}. The ROC curve shows the same for any threshold.", figure)


def _versions(results: Results) -> list[tuple[str, Floats, pd.Series]]:
    """The plain and the adjusted (sample,) scores, each with its title and metrics."""
    row, (plain, adjusted) = (
        results.row(results.split, results.model),
        results.observed.scores[:, 0],
    )
    if not results.cohort.confounds:
        return [("", plain, row["mean"])]
    beyond = short(f"Beyond {wording.confounds(results.cohort)}", 40)
    adjusted = without(adjusted, span(covariate_basis(results.cohort)))
    return [("Plain", plain, row["mean"]), (beyond, adjusted, row["adjusted"])]


def _roc(ax: Axes, results: Results, target: Classes) -> None:
    first, names = wording.leading_class(target), wording.class_names(target)
    for place, (title, scores, metrics) in enumerate(_versions(results)):
        order = np.argsort(-scores if first else scores)
        weights, is_first = results.cohort.weights[order], target.values[order] == first
        rates = [np.append(0, np.cumsum(weights * side)) for side in (~is_first, is_first)]
        label = f"{title}: AUC {number(metrics['auc'])}".removeprefix(": ")
        ax.plot(*(100 * rate / rate[-1] for rate in rates), color=colour(place), label=label)
    ax.plot([0, 100], [0, 100], color=GREY, linestyle=":", linewidth=0.8)
    ax.set(xlim=(0, 100), ylim=(0, 101), aspect="equal")
    ax.set_xlabel(short(f"% of {names[1 - first]} taken for {names[first]}", 50))
    ax.set_ylabel(short(f"% of {names[first]} found", 50))
    ax.legend(loc="lower right", fontsize=7, handlelength=1, borderaxespad=0)


def _predicted_against_observed(results: Results, start: str) -> Figure:
    versions, truth, name = _versions(results), results.target.values, results.target.name
    figure, axes = panels(1, len(versions), 3.2)
    figure.set_figwidth(3.5 * len(versions))
    for place, (ax, (title, predicted, metrics)) in enumerate(zip(axes[0], versions, strict=True)):
        observed = without(truth, span(covariate_basis(results.cohort))) if place else truth
        size, many = np.clip(3000 / len(truth), 1.5, 14), len(truth) > MANY_POINTS
        ax.scatter(observed, predicted, size, colour(place), alpha=0.5, lw=0, rasterized=many)
        ax.axline((observed.mean(),) * 2, slope=1, color=GREY, linestyle=":", linewidth=0.8)
        scores = wording.score_phrase(results.target, metrics.to_dict())
        ax.set_title(f"{title}: {scores}".removeprefix(": "))
        what = f"{name}, less the expected" if place else name
        ax.set(xlabel=short(f"Observed {what}", 50), ylabel=short(f"Predicted {what}", 50))
    return Figure("predicted", f"{start} Exact predictions lie on the dotted line.", figure)


def by_site(results: Results) -> Figure:
    target, sites = results.target, results.table("sites", model=results.model)
    people = sites.groupby("site")["people"].first().sort_values(kind="stable")
    metrics = ["auc", "balanced_accuracy"] if isinstance(target, Classes) else ["r", "mae"]
    figure, axes = panels(1, 2, 1.2 + 0.15 * len(people), sharey=True)
    for ax, metric in zip(axes[0], metrics, strict=True):
        for place, split in enumerate(results.given.splits):
            values = select(sites, split=split, metric=metric).set_index("site")["mean"]
            label = "Its other people in training" if split == "subject" else "Whole site held out"
            style = series_style(place) | {"linestyle": "", "alpha": 0.8}
            ax.plot(values[people.index], range(len(people)), label=label, **style)
        if metric != "mae":
            chance = 1 / max(target.width, 2) if "accuracy" in metric else target.chance
            ax.axvline(chance, color=GREY, linestyle=":", linewidth=0.8)
        ax.set_xlabel(METRICS[metric])
        ax.grid(axis="y", color="0.92")
    labels = [f"{short(str(site), 60)} ({count:,})" for site, count in people.items()]
    axes[0, 0].set_yticks(range(len(people)), labels)
    axes[0, 0].set_ylim(-0.7, len(people) - 0.3)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    caption = (
        f"{MODELS[results.model]}: plain scores among each site's own people, who are counted in "
        "brackets. Dotted lines mark chance. Small sites scatter widely by chance alone."
    )
    return Figure("sites", caption, figure)


def learning_curve(results: Results, curve: pd.DataFrame, metric: str) -> Figure:
    figure, axes = panels(1, 1, 2.4)
    figure.set_figwidth(4)
    ax, means = axes[0, 0], curve.groupby("people")["mean"].mean()
    ax.plot(curve["people"], curve["mean"], ".", color=colour(0), alpha=0.35)
    ax.plot(means.index, means, **series_style(0))
    ax.set(xlabel="People in training", ylabel=METRICS[metric], xlim=(0, None))
    caption = (
        f"{MODELS[results.model]}: the plain score in new people, after training on random parts "
        "of the training sets of five folds. Faint dots are single draws."
    )
    return Figure("learning_curve", caption, figure)
