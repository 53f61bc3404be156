"""Write the brain maps of parcels and of spheres, under the same names."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from voxdecode.arrays import Bools, Floats, Ints, save_arrays
from voxdecode.config.settings import RoiAnalysis, WithinAnalysis
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.data.space import Space
from voxdecode.inference.within.design import GROUP
from voxdecode.inference.within.findings import can_pass
from voxdecode.inference.within.results import Files
from voxdecode.locations import file_name


def map_stem(folder: str | Path, subject: str, categories: str, what: str) -> Path:
    return Path(folder, "maps", file_name(subject), f"{file_name(categories)}_{what}")


@dataclass(frozen=True)
class StoredMaps:
    """Maps that one job makes and another writes, as a single job owns the folder maps/."""

    subject: str
    space: Space
    maps: dict[tuple[str, str], Floats]  # (column,) by category set and what they show

    def save(self, path: str | Path) -> None:
        values = np.array(list(self.maps.values()), np.float32)
        own = {"subject": self.subject, "keys": list(self.maps), "values": values}
        save_arrays(path, own | self.space.to_arrays())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with np.load(path) as arrays:
            maps = dict(zip(map(tuple, arrays["keys"].tolist()), arrays["values"], strict=True))
            return cls(str(arrays["subject"]), Space.from_arrays(arrays), maps)

    def write(self, folder: str | Path) -> None:
        for (categories, what), values in self.maps.items():
            stem = map_stem(folder, self.subject, categories, what)
            stem.parent.mkdir(parents=True, exist_ok=True)
            self.space.write(values, stem)


def passing(row: Any, p_corrected: Floats, given: WithinAnalysis) -> Bools:
    """Mark what is significant, if the design in this row of scores.tsv lets a p value count."""
    return (p_corrected <= given.alpha) & can_pass(row, given.alpha, given.permutations)


def write_maps(
    space: Space,
    row: Any,
    given: WithinAnalysis,
    score: Floats,
    p_corrected: Floats,
    prevalence: Floats | None = None,
) -> None:
    """Write one subject's maps of one category set, from values for each column."""
    maps: dict[str, Any] = {given.measure: score, "searched": np.ones(len(space))}
    if given.permutations and not row.one_order:
        maps["logp"] = np.log10(1 / p_corrected)
        maps["significant"] = passing(row, p_corrected, given).astype(float)
    if prevalence is not None and not np.isnan(prevalence).all():
        maps["prevalence"] = np.nan_to_num(prevalence)
    named = {(row.categories, what): values for what, values in maps.items()}
    StoredMaps(row.subject, space, named).write(given.folder)


def write_parcel_maps(
    files: Files, subjects: list[str], tables: dict[str, pd.DataFrame], given: RoiAnalysis
) -> None:
    """Give every voxel its parcel's values, in each subject and in the group."""
    names = pd.Index(tables["regions"]["roi"].unique())
    layouts = parcel_layouts(files, subjects, names)
    bounds = tables["prevalence"][["roi", "categories", "lower_bound"]].assign(subject=GROUP)
    scores = tables["scores"].merge(bounds, how="left")
    for (subject, _), rows in scores.groupby(["subject", "categories"], sort=False):
        (space, parcel), by_name = layouts[str(subject)], rows.set_index("roi").reindex(names)
        columns = (given.measure, "p_corrected", "lower_bound")
        values = (by_name[column].to_numpy(float)[parcel] for column in columns)
        write_maps(space, next(rows.itertuples()), given, *values)


def parcel_layouts(
    files: Files, subjects: list[str], names: pd.Index
) -> dict[str, tuple[Space, Ints]]:
    """Each subject's and the group's places in parcels, with each one's parcel among `names`."""
    layouts = {
        subject: _layout(Space.load(patterns), Neighbourhoods.load(parcels), names)
        for subject, patterns, parcels in zip(
            subjects, files["patterns"], files["parcels"], strict=True
        )
    }
    return layouts | {GROUP: _group_layout(list(layouts.values()))}


def _layout(space: Space, parcels: Neighbourhoods, names: pd.Index) -> tuple[Space, Ints]:
    """The columns that lie in a parcel, and the number of each one's."""
    numbers = names.get_indexer(pd.Index(parcels.names))
    return space.take(parcels.columns), np.repeat(numbers, parcels.sizes)


def _group_layout(layouts: list[tuple[Space, Ints]]) -> tuple[Space, Ints]:
    """All that any subject covers. Subjects in spaces of their own are shown on the first one's."""
    alike = [(space, parcel) for space, parcel in layouts if space.matches(layouts[0][0])]
    owners = np.full(alike[0][0].n_places, -1)
    for space, parcel in reversed(alike):
        owners[space.places] = parcel
    places = np.flatnonzero(owners >= 0)
    return replace(alike[0][0], places=places), owners[places]
