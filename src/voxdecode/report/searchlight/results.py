"""The tidy files of a searchlight."""

from typing import Any

import pandas as pd

from voxdecode.inference.within.design import GROUP
from voxdecode.report.within.results import Results


class SearchResults(Results):
    """Several subjects have no group when their images are not in one space."""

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


def place(row: Any) -> str:
    """A peak's coordinates, after its parcel if an atlas names one."""
    known = not pd.isna(row.x)
    coordinates = f"({round(row.x)}, {round(row.y)}, {round(row.z)})" if known else ""
    return " ".join(filter(None, ["" if pd.isna(row.region) else row.region, coordinates]))
