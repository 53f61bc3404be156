"""The paper's figures and tests: accuracy by voxel count, slopes, precision and recall."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import ScalarFormatter

from voxdecode.inference.zhang import bonferroni, critical_accuracy
from voxdecode.locations import file_name
from voxdecode.report.page import Figure, Section, Table, number, p_text, percent
from voxdecode.report.style import GREY, series_style
from voxdecode.report.within.layout import grid, short
from voxdecode.report.within.results import Results
from voxdecode.within.measures import ACCURACY

ROIS_PER_PANEL = 6
CORRECTIONS = ("none", "Bonferroni")


def sweep_section(results: Results) -> Section:
    figures = [_sweep_figure(categories, results) for categories in results.categories]
    if results.measure is not ACCURACY:
        return Section(f"{results.measure.title} by number of {results.unit}", [*figures])
    items: list[str | Table | Figure] = [
        "These are the analyses of Zhang et al. (2017). Their binomial test takes each pattern "
        "for an independent trial, which a block's volumes are not, so it decides no verdict here.",
        *figures,
        _detection_table(results),
        _slopes_table(results),
    ]
    return Section("The paper's tests", items, folded=not results.given.preset)


def positives(curves: pd.DataFrame, correction: str, alpha: float) -> pd.DataFrame:
    """The ROI-by-size cells that pass the binomial test; Bonferroni counts these curves' ROIs."""
    return curves[curves["p_binomial"] <= alpha / divisor(curves, correction)]


def divisor(curves: pd.DataFrame, correction: str) -> int:
    return 1 if correction == "none" else curves["roi"].nunique()


def critical_value(curves: pd.DataFrame, correction: str, alpha: float) -> float:
    trials, chance = curves["n_samples"].iloc[0], curves["chance"].iloc[0]
    return float(critical_accuracy(trials, chance, alpha / divisor(curves, correction)))


def precision_and_recall(
    curves: pd.DataFrame, found: pd.DataFrame, roles: dict[str, str]
) -> tuple[str, str]:
    """A positive cell is true in a target, and false in a control."""
    hits, targets = ((cells["roi"].map(roles) == "target").sum() for cells in (found, curves))
    return share(hits, len(found)), share(hits, targets)


def share(part: int, whole: int) -> str:
    return f"{percent(part / whole, 2) if whole else 'n/a'} ({part}/{whole})"


def _sweep_figure(categories: str, results: Results) -> Figure:
    curves, rois = results.overall("curves", categories=categories), list(results.roles)
    groups = [rois[i : i + ROIS_PER_PANEL] for i in range(0, len(rois), ROIS_PER_PANEL)]
    figure, axes = grid(len(groups), 1, 3.0 if len(groups) == 1 else 2.6, sharey=True)
    measure, chance = results.measure, curves["chance"].iloc[0]
    critical = critical_value(curves, "none", results.alpha) if measure is ACCURACY else None
    for ax, group in zip(axes, groups, strict=True):
        _draw_curves(ax, curves[curves["roi"].isin(group)], critical, results)
    axes[0].set_title(short(categories))
    whose = f"subject {results.subjects[0]}"
    if results.has_group:
        whose = f"mean and standard error of {len(results.subjects)} subjects"
    caption = (
        f"{categories}: {measure.name} by number of {results.unit} ({whose}; "
        f"{results.given.draws} random draws per size). "
        f"The solid line is chance ({measure.text(chance)})."
    )
    if critical is not None:
        caption += (
            f" The dashed line is the binomial test's critical value ({percent(critical, 2)}, for "
            f"{curves['n_samples'].iloc[0]} patterns at α = {results.alpha:g}). Crosses mark false "
            "positives: controls above that value."
        )
    return Figure(f"sweep_{file_name(categories)}", caption, figure)


def _draw_curves(ax: Axes, curves: pd.DataFrame, critical: float | None, results: Results) -> None:
    keys, factor = {}, results.measure.factor
    for index, (roi, curve) in enumerate(curves.groupby("roi", sort=False)):
        x, y, error = curve["n_voxels"], factor * curve["score"], factor * curve["sem"]
        (keys[roi],) = ax.plot(x, y, linewidth=1.2, **series_style(index))
        ax.fill_between(x, y - error, y + error, color=keys[roi].get_color(), alpha=0.15, lw=0)
    false = positives(curves, "none", results.alpha)
    false = false[false["roi"].map(results.roles) == "control"]
    marks: dict[str, Line2D] = {
        "chance": ax.axhline(factor * curves["chance"].iloc[0], color=GREY, linewidth=0.8),
    }
    if critical is not None:
        marks["critical value"] = ax.axhline(100 * critical, color=GREY, linewidth=0.8, ls="--")
    if len(false):
        x, y = false["n_voxels"], 100 * false["accuracy"]
        (marks["false positive"],) = ax.plot(x, y, "x", color="black", markersize=8)
    sizes = curves.groupby("roi")["n_voxels"].max()
    if sizes.max() > 5 * sizes.min():
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(ScalarFormatter())
    ax.set(xlabel=results.unit.capitalize(), ylabel=results.measure.axis_label)
    names = [*(short(results.labelled(roi)) for roi in keys), *marks]
    ax.legend([*keys.values(), *marks.values()], names, loc="upper left", bbox_to_anchor=(1, 1))


def _detection_table(results: Results) -> Table:
    rows = [
        (
            categories,
            correction,
            percent(critical_value(curves, correction, results.alpha), 2),
            *precision_and_recall(
                curves, positives(curves, correction, results.alpha), results.roles
            ),
        )
        for categories, curves in results.overall("curves").groupby("categories", sort=False)
        for correction in CORRECTIONS
    ]
    caption = (
        "Precision and recall of the binomial test, counting each ROI at each size: a significant "
        "target is a true positive and a significant control a false one. Bonferroni divides α by "
        f"the number of ROIs, {len(results.roles)}."
    )
    headers = ["Categories", "Correction", "Critical value", "Precision", "Recall"]
    return Table("precision_recall", caption, pd.DataFrame(rows, columns=headers))


def _slopes_table(results: Results) -> Table:
    rows = results.overall("slopes")
    table = pd.DataFrame(
        {
            "ROI": rows["roi"].map(results.labelled),
            "Categories": rows["categories"],
            "Points per 100 voxels": (1e4 * rows["slope"]).map(number),
        }
    )
    caption = "The slope of accuracy on the number of voxels."
    if not results.has_group:
        caption += " Its t-test is across subjects, so with one subject there is none."
        return Table("slopes", caption, table)
    table[f"t({len(results.subjects) - 1})"] = rows["t"].map(number)
    table["p"] = rows["p"].map(p_text)
    table["Bonferroni p"] = list(map(p_text, bonferroni(rows["p"], len(results.roles))))
    return Table("slopes", f"{caption} The t-test across subjects is one-sided.", table)
