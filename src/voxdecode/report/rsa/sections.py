"""The report's sections on distances and models."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from voxdecode.inference.rsa.fits import square
from voxdecode.inference.rsa.maps import map_name
from voxdecode.inference.within.design import GROUP
from voxdecode.locations import file_name
from voxdecode.report.brain.figure import brain_figure
from voxdecode.report.brain.maps import Scale
from voxdecode.report.page import Figure, Table, number, p_text
from voxdecode.report.rsa.figures import fits_drawing, geometry_drawing, models_drawing
from voxdecode.report.rsa.verdicts import controls, region_text
from voxdecode.report.within.maps import MOST_MAPS, read_map
from voxdecode.report.within.results import Results

MOST_PANELS, MOST_MATRICES, MOST_ROWS = 6, 4, 300


def fits_figure(results: Results) -> Figure:
    fits, best = results.table("rsa"), _best_first(results)
    shown = _controls_last(best, results).drop_duplicates(["roi", "categories"])
    panels = {
        _title(row, results): fits[
            (fits["roi"] == row.roi) & (fits["categories"] == row.categories)
        ]
        for row in shown[:MOST_PANELS].itertuples()
    }
    caption = "How well each model predicts the distances between the conditions."
    if results.has_group:
        caption += " The true model is expected to reach the grey band."
    if len(shown) > MOST_PANELS:
        caption += f" These are the {MOST_PANELS} best of {len(shown)} fits."
    models = list(_controls_last(best, results)["model"].unique())
    return Figure("model_fits", caption, fits_drawing(panels, models))


def model_maps_figure(results: Results) -> Figure:
    rows = _best_first(results)
    rows = rows.drop_duplicates(["subject", "categories", "model"])
    maps = []
    for row in list[Any](rows[:MOST_MAPS].itertuples()):
        fit, outline = (map_name(row.model, what) for what in ("r", "significant"))
        own = read_map(row.subject, row.categories, fit, results, outline)
        maps.append(replace(own, title=f"Model: {row.model} ({own.title})"))
    caption = "Where each model predicts the distances between the conditions."
    if len(rows) > MOST_MAPS:
        caption += " The other maps are in maps/."
    return brain_figure("model_maps", caption, maps, Scale("Correlation with the distances"))


def fits_tables(results: Results) -> list[Table]:
    fits = _best_first(results)
    frame = _frame(fits, results, Model=fits["model"], r=fits["r"].map(number))
    if results.has_group:
        ceiling = fits["ceiling_lower"].map(number) + " to " + fits["ceiling_upper"].map(number)
        frame.insert(list(frame).index("r") + 1, "Noise ceiling", ceiling)
    caption = "Each model's Pearson correlation with the distances. All rows are in rsa.tsv."
    tables = [Table("model_fits", caption, frame)]
    pairs = results.table("rsa_comparisons").sort_values("p_corrected", kind="stable")
    if len(pairs):
        gaps = pairs["difference"].map(number)
        frame = _frame(pairs, results, Model=pairs["model"], Against=pairs["other"], Gain=gaps)
        caption = "Paired comparisons of the models' correlations, two-sided."
        tables.append(Table("model_comparisons", caption, frame))
    return tables


def models_figures(results: Results) -> list[Figure]:
    figures = []
    for name, rows in results.table("rsa_models").groupby("categories", sort=False):
        order = _conditions(str(name), results)
        models = rows.groupby("model", sort=False)
        drawing = models_drawing({str(m): _matrix(own, "predicted", order) for m, own in models})
        caption = f"{name}: the models as they were read. Yellow pairs are the furthest apart."
        figures.append(Figure(f"models_{file_name(str(name))}", caption, drawing))
    return figures


def geometry_figures(results: Results) -> list[Figure]:
    """For each set of three conditions or more, in the regions with the strongest evidence."""
    figures = []
    for category in (each for each in results.given.categories if len(each.conditions) > 2):
        rows = results.table("mean_distances", categories=category.name)
        order = _conditions(category.name, results)
        ranked = results.overall("scores", categories=category.name)
        ranked = ranked.sort_values(["p_corrected", "score"], ascending=[True, False])
        ranked = _controls_last(ranked[ranked["roi"].isin(rows["roi"].unique())], results)
        matrices = {
            region_text(roi, results): _matrix(rows[rows["roi"] == roi], "distance", order)
            for roi in ranked["roi"][:MOST_MATRICES]
        }
        whom = "the subjects' mean" if results.has_group else "the"
        caption = (
            f"{category.name}: {whom} squared distances between the conditions, and their "
            "classical scaling. Noise alone gives 0 on average, but still draws a shape."
        )
        if len(ranked) > MOST_MATRICES:
            caption += f" These are {MOST_MATRICES} of the {len(ranked)} regions."
        if matrices:
            drawing = geometry_drawing(matrices)
            figures.append(Figure(f"distances_{file_name(category.name)}", caption, drawing))
    return figures


def _best_first(results: Results) -> pd.DataFrame:
    return results.overall("rsa").sort_values(["p_corrected", "r"], ascending=[True, False])


def _conditions(categories: str, results: Results) -> list[str]:
    """In the order of the set's first model, or else of the settings."""
    if results.given.rsa and len(rows := results.table("rsa_models", categories=categories)):
        return list(dict.fromkeys([*rows["first"], *rows["second"]]))
    return next(each.conditions for each in results.given.categories if each.name == categories)


def _matrix(rows: pd.DataFrame, column: str, order: list[str]) -> pd.DataFrame:
    names, values = pd.Index(order), square(np.full(len(rows), np.nan))
    first, second = (names.get_indexer(pd.Index(rows[side])) for side in ("first", "second"))
    values[first, second] = values[second, first] = rows[column]
    return pd.DataFrame(values, names, names)


def _frame(rows: pd.DataFrame, results: Results, **columns: pd.Series) -> pd.DataFrame:
    frame = pd.DataFrame({"Region": [region_text(roi, results) for roi in rows["roi"]]}, rows.index)
    if len(results.categories) > 1:
        frame["Categories"] = rows["categories"]
    frame = frame.assign(**columns, **{"Corrected p": rows["p_corrected"].map(p_text)})
    if rows["p_new_conditions"].notna().any():
        frame["Corrected p, new conditions"] = rows["p_new_conditions"].map(p_text)
    if "subject" not in rows or (rows["subject"] == GROUP).all():
        frame["Carries to"] = rows["carries_to"].fillna("")
    return frame[:MOST_ROWS]


def _controls_last(rows: pd.DataFrame, results: Results) -> pd.DataFrame:
    return rows.iloc[np.argsort(rows["roi"].isin(controls(results)), kind="stable")]


def _title(row: Any, results: Results) -> str:
    region = region_text(row.roi, results)
    return f"{region}: {row.categories}" if len(results.categories) > 1 else region
