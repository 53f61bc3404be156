"""The tidy files of an analysis within people, and the look-ups that its report's parts share."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, Self

import pandas as pd

from voxdecode.arrays import Ints
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.data.space import Space
from voxdecode.inference.within.design import GROUP
from voxdecode.locations import file_name
from voxdecode.tidy import read_tidy
from voxdecode.within.measures import MEASURES, Measure


@dataclass(frozen=True)
class Results:
    given: Any  # the settings of an ROI analysis or a searchlight
    with_parcels: bool = True
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    def table(self, name: str, **wanted: Any) -> pd.DataFrame:
        """The rows of NAME.tsv that have these values. The measure's column is also `score`."""
        if name not in self._tables:
            rows = read_tidy(self.folder / f"{name}.tsv")
            own = {f"{side}score": f"{side}{self.measure.name}" for side in ("", "control_")}
            self._tables[name] = rows.assign(**{k: rows[v] for k, v in own.items() if v in rows})
        rows = self._tables[name]
        if not self.with_parcels and "roi" in rows:
            rows = rows[rows["roi"].isin(self.roles)]
        for column, value in wanted.items():
            rows = rows[rows[column] == value]
        return rows

    def overall(self, name: str, **wanted: Any) -> pd.DataFrame:
        """The rows that the verdict speaks of: the group's, or the only subject's."""
        return self.table(name, subject=GROUP if self.has_group else self.subjects[0], **wanted)

    def individual(self, name: str, **wanted: Any) -> pd.DataFrame:
        rows = self.table(name, **wanted)
        return rows[rows["subject"] != GROUP]

    @property
    def named(self) -> Self:
        """The same results without an atlas's parcels."""
        return replace(self, with_parcels=not self.given.atlas)

    @property
    def measure(self) -> Measure:
        return MEASURES[self.given.measure]

    def space(self, subject: str) -> Space:
        return Space.load(self.patterns / f"{file_name(subject)}.npz")

    def columns(self, subject: str) -> list[Ints]:
        """Each named ROI's columns. The parts hold them in order."""
        folder, columns = self.folder / "work" / "regions" / file_name(subject), list[Ints]()
        parts = (Neighbourhoods.load(folder / f"rois{number}.npz") for number in count(1))
        while len(columns) < len(self.roles):
            columns += next(parts)
        return columns

    @cached_property
    def unit(self) -> str:
        return self.space(self.subjects[0]).unit

    @property
    def patterns(self) -> Path:
        return self.folder / "work" / "patterns"

    @property
    def folder(self) -> Path:
        return Path(self.given.folder)

    @property
    def subjects(self) -> list[str]:
        return list(self.table("counts")["subject"].unique())

    @property
    def has_group(self) -> bool:
        return len(self.subjects) > 1

    @property
    def roles(self) -> dict[str, str]:
        """Each ROI's role, in the order of the settings."""
        return {roi.name: roi.role for roi in self.given.rois}

    @property
    def categories(self) -> list[str]:
        return [category.name for category in self.given.categories]

    @property
    def alpha(self) -> float:
        return self.given.alpha

    def labelled(self, roi: str) -> str:
        """An ROI's name in figures and tables."""
        return f"{roi} (control)" if self.roles[roi] == "control" else roi
