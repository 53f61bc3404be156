"""The tidy files of a searchlight, read as those of an ROI analysis with one region."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from voxdecode.config.settings import SearchlightAnalysis
from voxdecode.inference.within.results import GROUP
from voxdecode.report.within.layout import short
from voxdecode.report.within.results import Results


@dataclass(frozen=True)
class SearchResults(Results):
    """Several subjects have no group when their images are not in one space."""

    given: SearchlightAnalysis  # type: ignore[assignment]

    def table(self, name: str, roi: str = "", **wanted: Any) -> pd.DataFrame:
        return super().table(name, **wanted)

    def overall(self, name: str, **wanted: Any) -> pd.DataFrame:
        """The rows that verdicts speak of: the group's, or else every subject's."""
        rows = self.table(name, **wanted)
        return rows[rows["subject"] == GROUP] if self.has_group else rows

    @property
    def subjects(self) -> list[str]:
        return list(self.individual("regions")["subject"])

    @property
    def has_group(self) -> bool:
        return not self.table("regions", subject=GROUP).empty

    @property
    def roles(self) -> dict[str, str]:
        return {"searchlight": "target"}


def whose(subject: str) -> str:
    return "Group mean" if subject == GROUP else f"Subject {short(subject)}"


def place(row: Any) -> str:
    """A peak's coordinates."""
    return f"({round(row.x)}, {round(row.y)}, {round(row.z)})"
