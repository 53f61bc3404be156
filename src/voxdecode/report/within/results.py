"""The tidy files of an ROI analysis, and the look-ups that its report's parts share."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from voxdecode.config.settings import (
    RoiAnalysis,
)
from voxdecode.inference.within.results import GROUP
from voxdecode.tidy import read_tidy


@dataclass(frozen=True)
class Results:
    given: RoiAnalysis  # the analysis's settings
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    def table(self, name: str, **wanted: Any) -> pd.DataFrame:
        """The rows of NAME.tsv that have these values."""
        if name not in self._tables:
            self._tables[name] = read_tidy(self.folder / f"{name}.tsv")
        rows = self._tables[name]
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
    def folder(self) -> Path:
        return Path(self.given.folder)

    @property
    def subjects(self) -> list[str]:
        return list(self.table("regions")["subject"].unique())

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
