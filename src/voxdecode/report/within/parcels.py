"""An atlas's verdict and its section: ranks, sizes and coverage, for any number of parcels."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, ScalarFormatter

from voxdecode.inference.finding import Status
from voxdecode.inference.sign_flip import fewest_subjects
from voxdecode.inference.within.atlas import AtlasFinding, atlas_finding, judged_rows
from voxdecode.inference.within.findings import Doubt
from voxdecode.report.page import Figure, Section, Table, Verdict, p_phrase, p_text, percent
from voxdecode.report.style import COLOURS, GREY
from voxdecode.report.within.layout import TITLE_WIDTH, grid, legend_below, short
from voxdecode.report.within.maps import evidence_figures, score_figure
from voxdecode.report.within.results import Results
from voxdecode.report.within.variants import describe
from voxdecode.report.within.wording import caveats, headline, result_text, set_text
from voxdecode.words import counted, listing

MOST_LISTED = 1000  # rows of the ranked table
FEW_PARCELS = 5  # too few for a rank correlation to mean anything


def atlas_report(results: Results) -> tuple[Verdict, Figure, Section]:
    """Return the verdict, the first screen's map and the section."""
    audit, controls, shares = map(results.table, ("audit", "controls", "prevalence"))
    found = atlas_finding(results.overall("scores"), audit, controls, shares, results.given)
    subject, best = [found.ranked["subject"].iloc[0]], found.ranked["categories"].iloc[0]
    maps = {c: score_figure("map", c, subject, "each parcel", results) for c in results.categories}
    first = maps.pop(best)
    items: list[str | Table | Figure] = [_ranked_table(found.ranked, results), *maps.values()]
    items += [*evidence_figures(subject, results), _size_figure(found.ranked, results)]
    items.append(_coverage(results))
    if any(results.given.variants.values()):
        items.append(_variants_table(found.ranked, results))
    return _verdict(found, results), first, Section("Parcels", items)


def _verdict(found: AtlasFinding, results: Results) -> Verdict:
    rows, text, best = found.ranked, results.measure.text, found.ranked.iloc[0]
    passed, total = rows[rows["passed"]], rows["roi"].nunique()
    name = f"parcel {best['roi']}" if best["roi"].isdigit() else best["roi"]
    peak = (
        f"{name}, at {text(best['score'])} for {set_text(best['categories'], results)} "
        f"(chance {text(best['chance'])}"
    )
    if found.overall.status not in (Status.FOUND, Status.NOT_FOUND):
        detail = [
            f"The highest is {peak}). The best of many parcels is above chance by luck alone."
        ]
    elif passed.empty:
        detail = [f"None of {counted(total, 'parcel')} passes."]
        detail += [f"The closest is {peak}, corrected {p_phrase(best['p_corrected'])})."]
    else:
        detail = [f"The strongest is {peak}, corrected {p_phrase(best['p_corrected'])})."]
        if common := passed.loc[passed["p_majority"] <= results.alpha, "roi"].nunique():
            detail.append(
                f"Most people are shown to have the effect in {counted(common, 'parcel')}."
            )
        detail += _against_controls(found, results)
    named = {set_text(name, results): whom for name, whom in found.reaches.items()}
    count = passed["roi"].nunique()
    share = f"; {count:,} of {counted(total, 'parcel')} {'passes' if count == 1 else 'pass'}"
    title = headline(found.overall, named, share)
    detail += caveats(results, found.reaches)
    return Verdict("atlas", found.overall.outcome, title, " ".join(detail))


def _against_controls(found: AtlasFinding, results: Results) -> list[str]:
    if "control" not in results.roles.values():
        return []
    passed = found.ranked[found.ranked["passed"]]
    if passed["p_controls"].isna().all():
        needed = fewest_subjects(results.alpha)
        return [f"Whether they beat the controls cannot be tested below {needed} subjects."]
    count = passed.loc[passed["p_controls"] <= results.alpha, "roi"].nunique()
    if Doubt.BEATS_NONE in found.overall.doubts:
        return ["At equal voxel counts, none of them is shown to beat every control."]
    return [
        f"At equal sizes, {counted(count, 'parcel')} did better than every control (uncorrected)."
    ]


def _ranked_table(ranked: pd.DataFrame, results: Results) -> Table:
    rows, measure = ranked.head(MOST_LISTED), results.measure
    table = pd.DataFrame(
        {
            "Parcel": rows["roi"],
            "Categories": rows["categories"],
            measure.title: rows["score"].map(measure.text),
            "Corrected p": rows["p_corrected"].map(p_text),
            "Result": rows["finding"].map(result_text),
            results.unit.capitalize(): rows["n_voxels"],
        }
    )
    caption = "The parcels, from the strongest evidence down."
    if results.has_group:
        table["Subjects"] = rows["n_subjects"]
        table["Prevalence at least"] = rows["lower_bound"].map(lambda share: percent(share, 0))
        caption += " Subjects counts those who have data in the parcel."
    if rows["p_controls"].notna().any():
        table["Against controls, p"] = rows["p_controls"].map(p_text)
        caption += " The p against the controls is the largest of them, and is uncorrected."
    if len(rows) < len(ranked):
        caption += f" These are the first {MOST_LISTED:,} rows; scores.tsv has all."
    return Table("parcels", caption, table)


def _size_figure(ranked: pd.DataFrame, results: Results) -> Figure:
    figure, axes = grid(len(results.categories), 3, 2.9)
    for ax, categories in zip(axes, results.categories, strict=True):
        _draw_sizes(ax, ranked[ranked["categories"] == categories], results)
        ax.set(xlabel=results.unit.capitalize(), ylabel=results.measure.axis_label)
    legend_below(figure, axes)
    caption = (
        f"Each parcel's {results.measure.label} against its size. Larger regions tend to decode "
        "better (Zhang et al. 2017), so compare a parcel with others of its size. r is the rank "
        "correlation, and the line is chance."
    )
    return Figure("parcel_sizes", caption, figure)


def _draw_sizes(ax: Axes, rows: pd.DataFrame, results: Results) -> None:
    factor, categories = results.measure.factor, rows["categories"].iloc[0]
    named = results.named.overall("scores", categories=categories)
    is_control = named["roi"].map(results.roles) == "control"
    size = 5 if len(rows) <= 150 else 2.5
    styles: list[tuple[pd.DataFrame, str, dict[str, Any]]] = [
        (rows[~rows["passed"]], "not significant", {"color": GREY, "mfc": "none", "mew": 0.6}),
        (rows[rows["passed"]], "significant", {"color": COLOURS[0]}),
        (named[is_control], "control", {"color": COLOURS[1], "marker": "X", "ms": 8}),
        (named[~is_control], "named region", {"color": COLOURS[2], "marker": "D", "ms": 6}),
    ]
    for own, label, style in styles:
        if len(own):
            look: dict[str, Any] = {
                "linestyle": "",
                "marker": "o",
                "ms": size,
                "label": label,
            } | style
            ax.plot(own["n_voxels"], factor * own["score"], **look)
    ax.axhline(factor * rows["chance"].iloc[0], color=GREY, linewidth=0.8)
    if rows["n_voxels"].max() > 20 * rows["n_voxels"].min():
        ax.set_xscale("log")
        ax.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    title, ranks = short(categories, TITLE_WIDTH), rows[["n_voxels", "score"]].rank()
    if len(rows) > FEW_PARCELS and ranks.nunique().min() > 1:
        title += f" (r = {np.corrcoef(ranks.T)[0, 1]:z.2f})"
    ax.set_title(title)


def _coverage(results: Results) -> str:
    regions = results.table("regions")
    parcels = regions[~regions["roi"].isin(results.roles)].groupby("roi", sort=False)
    covering = parcels["n_voxels"].agg(np.count_nonzero)
    groups = {
        "no data, and so no score": covering == 0,
        "data in only some subjects, whose mean is tested": covering.between(
            1, len(results.subjects) - 1
        ),
        "data in less than half of it, on average": (covering > 0)
        & (parcels["coverage"].mean() < 0.5),
    }
    counts = [f"{chosen.sum():,} with {what}" for what, chosen in groups.items() if chosen.any()]
    opening = f"The atlas has {counted(len(covering), 'parcel')}"
    if not counts:
        return f"{opening}, and every subject has data in each."
    return f"{opening}: {listing(counts)}. regions.tsv gives each one's coverage in each subject."


def _variants_table(ranked: pd.DataFrame, results: Results) -> Table:
    design = ranked.drop(columns=["score", "p", "p_corrected", "finding", "passed"])
    rows = results.overall("variants").merge(design, on=["subject", "roi", "categories"])
    rows = judged_rows(rows, results.given)
    rows["variant"] = list(map(describe, rows["setting"], rows["value"]))
    each = pd.concat([ranked.assign(variant="plain"), rows]).groupby(
        ["categories", "variant"], sort=False
    )
    table = each.agg(mean=("score", "mean"), passed=("passed", "sum")).reset_index()
    table["mean"] = table["mean"].map(results.measure.text)
    table.columns = ["Categories", "Variant", f"Mean {results.measure.name}", "Significant parcels"]
    return Table("parcel_variants", "The parcels under each variant, which decides nothing.", table)
