"""Where the regions are, and how many voxels and patterns were left to decode."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from voxdecode.data.surface import Surface
from voxdecode.data.volume import Volume
from voxdecode.report.brain.figure import brain_figure
from voxdecode.report.brain.maps import BrainMap, Scale
from voxdecode.report.page import Figure, Section, Table, percent
from voxdecode.report.within.results import Results
from voxdecode.report.within.slices import slice_figures

MOST_DRAWN = 12


def regions_section(results: Results) -> Section:
    named = results.named
    shown: list[Figure | Table] = []
    if results.roles:
        first = named.space(named.subjects[0])
        if not isinstance(first, Volume):
            shown += _surface_figures(named)
        elif sorted(first.grid.shape)[1] > 1:  # voxels that were saved as a list have no anatomy
            shown += slice_figures(named)
        shown.append(_regions_table(named))
    tables = [_counts_table(results)]
    if len(excluded := results.table("excluded_runs")):
        runs = excluded.rename(columns=str.capitalize)
        tables.append(Table("excluded_runs", "The runs that were left out.", runs))
    return Section("Regions and samples", [*shown, *tables])


def _surface_figures(results: Results) -> list[Figure]:
    first = results.space(results.subjects[0])
    if not (isinstance(first, Surface) and first.has_positions):
        return []
    counts, n_alike = np.zeros((len(results.roles), first.n_places), np.float32), 0
    for subject in results.subjects:
        if (space := results.space(subject)).matches(first):
            n_alike += 1
            for row, columns in zip(counts, results.columns(subject), strict=True):
                row[space.places[columns]] += 1
    shares = list(zip(results.roles, counts[:, first.places] / n_alike, strict=True))
    maps = [BrainMap(name, first, share) for name, share in shares[:MOST_DRAWN]]
    caption = "The regions' vertices that have data."
    if len(shares) > MOST_DRAWN:
        caption += f" Only the first {MOST_DRAWN} regions are drawn."
    return [brain_figure("rois", caption, maps, Scale("Share of subjects", top=1, percent=True))]


def _regions_table(results: Results) -> Table:
    rois = results.table("regions").groupby("roi", sort=False)
    table = pd.DataFrame(
        {
            "Role": results.roles,
            results.unit.capitalize(): rois["n_voxels"].agg(_span, "{:.0f}".format),
            "Coverage": rois["coverage"].agg(_span, lambda share: percent(share, 0)),
            "Grey matter": rois["grey_matter"].agg(_span, lambda share: percent(share, 0)),
        },
        index=pd.Index(results.roles, name="ROI"),
    )
    ranges = ", with ranges over subjects" if results.has_group else ""
    caption = (
        f"The regions{ranges}. Coverage is the share of "
        "a region that has usable data. Its grey matter share comes from the MNI152 tissue maps, "
        "and is given only for images in that space. Zhang et al. advise grey matter controls."
    )
    return Table("regions", caption, table.reset_index())


def _span(values: pd.Series, show: Callable[[float], str]) -> str:
    return " to ".join(dict.fromkeys([show(values.min()), show(values.max())]))


def _counts_table(results: Results) -> Table:
    subjects = results.table("counts").groupby("subject", sort=False)
    table = subjects[["kept", "censored", "excluded", "lost"]].sum()
    table.insert(1, "kept per condition", subjects["kept"].agg(_span, str))
    caption = (
        "Patterns kept, and those dropped by censoring or with excluded runs. Lost are the events "
        "that have no onset, or that no volume covers. See counts.tsv."
    )
    return Table("samples", caption, table.reset_index().rename(columns=str.capitalize))
