"""The valid tests: against the block null, against the controls, and of prevalence."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from voxdecode.inference.finding import Status
from voxdecode.inference.sign_flip import fewest_subjects
from voxdecode.report.page import Figure, Section, Table, p_text
from voxdecode.report.style import COLOURS, GREY
from voxdecode.report.within.layout import TITLE_WIDTH, grid, legend_below, short
from voxdecode.report.within.results import Results
from voxdecode.report.within.wording import judged, result_text


def decoding_section(results: Results) -> Section:
    items: list[str | Table | Figure] = [_tests_table(results)]
    if not results.has_group:
        items.append(
            "With one subject there is no group test, prevalence or test against the controls: "
            "they need the differences between people."
        )
    if len(results.table("controls")):
        items.append(_controls_table(results))
    if len(results.table("prevalence")):
        items.append(_prevalence_table(results))
    return Section("Valid tests", items)


def accuracy_figure(results: Results) -> Figure:
    height = 1.2 + 0.27 * len(results.roles)
    figure, axes = grid(len(results.categories), 3, height, sharey=True)
    for ax, categories in zip(axes, results.categories, strict=True):
        _draw_accuracies(ax, categories, results)
    axes[0].set_yticks(range(len(results.roles)), map(short, map(results.labelled, results.roles)))
    axes[0].set_ylim(len(results.roles) - 0.5, -0.5)
    legend_below(figure, axes)
    caption = (
        f"{results.measure.label.capitalize()} in each whole region. Grey shapes are the null "
        "distributions, from relabelled blocks; the line is chance."
    )
    return Figure(results.measure.name, caption, figure)


def _draw_accuracies(ax: Axes, categories: str, results: Results) -> None:
    rows = results.overall("scores", categories=categories)
    null = results.table("null", categories=categories)
    factor = results.measure.factor
    places = {roi: place for place, roi in enumerate(results.roles)}
    if len(null):
        values = [factor * null.loc[null["roi"] == roi, "score"].to_numpy() for roi in places]
        shapes = ax.violinplot(
            values, range(len(places)), orientation="horizontal", widths=0.8, showextrema=False
        )
        for shape in shapes["bodies"]:  # type: ignore[attr-defined]
            shape.set(facecolor=GREY, alpha=0.35)
    ax.axvline(factor * rows["chance"].iloc[0], color=GREY, linewidth=0.8)
    if results.has_group:
        own = results.individual("scores", categories=categories)
        x, y = factor * own["score"], own["roi"].map(places)
        ax.plot(x, y, "|", color="black", markersize=6, label="one subject")
    passed = np.array([judged(row, results).found for row in rows.itertuples()])
    for chosen, fill, label in [
        (passed, None, "significant"),
        (~passed, "white", "not significant"),
    ]:
        x, y = factor * rows["score"][chosen], rows["roi"][chosen].map(places)
        ax.plot(x, y, "o", color=COLOURS[0], markerfacecolor=fill, markersize=6, label=label)
    ax.set(title=short(categories, TITLE_WIDTH), xlabel=results.measure.axis_label)


def _tests_table(results: Results) -> Table:
    rows, measure = results.overall("scores"), results.measure
    table = pd.DataFrame(
        {
            "ROI": rows["roi"].map(results.labelled),
            "Categories": rows["categories"],
            measure.title: rows["score"].map(measure.text),
            "Chance": rows["chance"].map(measure.text),
            "Block p": rows["p"].map(p_text),
            "Corrected p": rows["p_corrected"].map(p_text),
            "Result": [result_text(judged(row, results)) for row in rows.itertuples()],
        }
    )
    caption = (
        "The block permutation test on each whole region. The corrected p decides; the other p "
        "values are uncorrected."
    )
    if results.has_group:
        own = results.individual("scores")
        status = np.array([judged(row, results).status for row in own.itertuples()])
        passed = status == Status.FOUND
        own = own.assign(passed=passed, tested=passed | (status == Status.NOT_FOUND))
        counts = own.groupby(["roi", "categories"], sort=False)[["passed", "tested"]].sum()
        table["Subjects"] = [f"{k} of {n}" if n else "n/a" for k, n in counts.to_numpy()]
        caption += (
            " Subjects counts those who pass the corrected test alone, of those who can be tested "
            "alone; see scores.tsv."
        )
    if rows["p_binomial"].notna().any():
        table["Binomial p"] = rows["p_binomial"].map(p_text)
        caption += (
            " The paper's binomial test treats a block's volumes as independent, and is shown for "
            "comparison only."
        )
    return Table("tests", caption, table)


def _controls_table(results: Results) -> Table:
    rows, alpha, measure = results.table("controls"), results.alpha, results.measure
    difference = "Difference (points)" if measure.unit == "%" else "Difference"
    table = pd.DataFrame(
        {
            "Target": rows["roi"],
            "Control": rows["control"],
            "Categories": rows["categories"],
            "Voxels": rows["n_voxels"],
            f"Target {measure.name}": rows["score"].map(measure.text),
            f"Control {measure.name}": rows["control_score"].map(measure.text),
            difference: rows["difference"].map(measure.change_text),
        }
    )
    caption = "Each target against each control, with the larger region drawn down to the smaller."
    if rows["p"].isna().all():
        caption += f" Below {fewest_subjects(alpha)} subjects the difference cannot be tested."
        return Table("controls", caption, table)
    interval = rows["low"].map(measure.change_text) + " to " + rows["high"].map(measure.change_text)
    table[f"{100 * (1 - 2 * alpha):g}% interval"] = interval
    table["Sign-flip p"] = rows["p"].map(p_text)
    caption += (
        " The paired test is one-sided and uncorrected, and it passes exactly when the interval "
        "lies above zero."
    )
    return Table("controls", caption, table)


def _prevalence_table(results: Results) -> Table:
    rows = results.table("prevalence")
    bounds = rows["lower_bound"].map("{:.2f}".format, na_action="ignore").astype("string")
    table = pd.DataFrame(
        {
            "ROI": rows["roi"].map(results.labelled),
            "Categories": rows["categories"],
            "Prevalence at least": bounds.fillna("withheld: the order audit failed"),
            "Majority p": rows["p_majority"].map(p_text),
        }
    )
    caption = (
        f"The share of people who have the effect: a {100 * (1 - results.alpha):g}% lower bound, "
        f"whose ceiling for {len(results.subjects)} subjects is "
        f"{rows['ceiling'].iloc[0]:.2f}. The group test alone shows only that someone has it. "
        "The bound takes the subjects to be independent, so it is withheld when position in the "
        "run predicts the conditions, even at an uncorrected p."
    )
    return Table("prevalence", caption, table)
