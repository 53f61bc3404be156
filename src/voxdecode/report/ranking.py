"""The page of `voxdecode predict --report`: each map's ranking, and what speaks for its labels."""

import numpy as np
import pandas as pd

from voxdecode.across.decoders.saved import Decoder
from voxdecode.arrays import Floats
from voxdecode.data.features import Features
from voxdecode.report.brain.figure import brain_figure
from voxdecode.report.brain.maps import BrainMap, Scale
from voxdecode.report.page import Figure, Page, Section, Table, number, percent
from voxdecode.report.references import cited_in
from voxdecode.report.style import COLOURS, GREY, panels
from voxdecode.words import listing

RANKED, EXPLAINED = 10, 3
REVERSE_INFERENCE = (
    "This is a reverse inference: the map resembles what papers on these topics report. That does "
    "not show that the process took place, and the ranking is not a test. It inherits the "
    "literature's habits, such as which regions authors look at."
)
LITERATURE_METHODS = (
    "The map was averaged over grey matter with a Gaussian of 16 mm, with values below zero at a "
    "quarter of their size, and scaled to unit length. Ridge regression, trained on the peaks of "
    "published papers, then predicted how much a paper with this map would say about each topic. "
    "Scores are in standard deviations over papers, and 0 lies half of one above the average paper."
)


def ranking_page(decoder: Decoder, maps: list[tuple[pd.DataFrame, Floats]]) -> Page:
    """Each map comes with its rows of the printed table, and its values."""
    sections, (first, _) = [], maps[0]
    for index, (table, values) in enumerate(maps):
        chart = [_chart(table, index)] if index else []
        figures = chart + _brains(decoder, table, values, index)
        sections.append(Section(table["map"].iloc[0], [*figures, *_tables(table, index)]))
    methods = [f"The map was scored by a saved {decoder.model} decoder."]
    if decoder.credit:
        methods = [LITERATURE_METHODS, decoder.credit]
    best = [f"'{label}'" for label in first["label"][:EXPLAINED]]
    return Page(
        lead=f"{first['map'].iloc[0]} is most like {listing(best)}.",
        verdicts=[],
        sections=sections,
        methods=methods,
        references=cited_in(methods),
        notices=[REVERSE_INFERENCE] if decoder.credit else [],
        figure=_chart(first, 0),
    )


def _is_main(table: pd.DataFrame) -> pd.Series:
    return table.get("kind", pd.Series("process", table.index)) == "process"


def _chart(table: pd.DataFrame, index: int) -> Figure:
    best = table[_is_main(table)][:RANKED]
    figure, axes = panels(height=0.7 + 0.22 * len(best))
    figure.set_figwidth(5)
    ax, rows = axes[0, 0], range(len(best))
    colours = np.where(best["predicted"], COLOURS[0], GREY)
    ax.scatter(best["score"], rows, c=colours, zorder=2)
    ax.axvline(0, color=GREY, lw=0.8, ls="dashed")
    ax.grid(axis="y", lw=0.4)
    ax.set_yticks(rows, best["label"].str[:50])
    ax.set(xlabel="Score", ylim=(len(best) - 0.5, -0.5))
    caption = f"The highest scores of {table['map'].iloc[0]}. A label is predicted above 0."
    return Figure(f"ranking_{index}", caption, figure)


def _brains(decoder: Decoder, table: pd.DataFrame, values: Floats, index: int) -> list[Figure]:
    if isinstance(space := decoder.space, Features):
        return []
    caption = f"The map, which has data in {percent(table['coverage'].iloc[0], 0)} of the mask."
    shown = [BrainMap(table["map"].iloc[0], space, values)]
    whole = brain_figure(f"map_{index}", caption, shown, Scale("Value", signed=True))
    evidence = dict(zip(decoder.labels, decoder.evidence(values), strict=True))
    shown = []
    for label in table["label"][:EXPLAINED]:
        part = decoder.in_space(evidence[label])
        shown.append(BrainMap(label, space, part / (part.max() or 1)))
    caption = (
        "The regions that speak for each of the top labels: where the map is above zero and "
        "raises the label's score."
    )
    return [whole, brain_figure(f"evidence_{index}", caption, shown, Scale("Share of the peak"))]


def _tables(table: pd.DataFrame, index: int) -> list[Table]:
    frame = pd.DataFrame({"Label": table["label"], "Score": table["score"].map(number)})
    main, others = frame[_is_main(table)], frame[~_is_main(table)]
    tables = [Table(f"scores_{index}", "Scores, highest first.", main)]
    if len(others):
        caption = "The highest among topics that are not processes."
        tables.append(Table(f"others_{index}", caption, others[:RANKED]))
    return tables
