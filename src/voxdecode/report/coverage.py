"""Say which maps and columns an analysis across people could not use."""

from collections.abc import Iterator, Sequence

import numpy as np

from voxdecode.patterns.coverage import Coverage
from voxdecode.report.page import percent
from voxdecode.words import counted, listing

NAMED = 8


def coverage_notices(coverage: Coverage, ids: Sequence[str], unit: str) -> Iterator[str]:
    """`ids` name all the samples, and `unit` is what the columns are, in the plural."""
    if left_out := np.flatnonzero(~coverage.rows).tolist():
        names = [f"{ids[row]} ({percent(coverage.covered[row], 0)})" for row in left_out]
        yield (
            f"Left out for poor coverage, with the share of the {unit} that each has data in: "
            f"{_first(names)}."
        )
    lost = np.flatnonzero(coverage.seen & ~coverage.columns)
    if len(lost):
        which = (
            f" They are columns {_first(list(map(str, lost + 1)))}." if unit == "features" else ""
        )
        yield (
            f"{len(lost):,} of {coverage.seen.sum():,} {unit} are missing in some maps and were "
            f"not used, so that coverage cannot be decoded.{which} See coverage.tsv for each map."
        )
    if coverage.sparse:
        yield (
            f"The maps have data in few of the same {unit}, as if thresholded, so their gaps count "
            "as 0. Unthresholded maps of one field of view allow a firmer verdict."
        )
    elif coverage.filled.any():
        yield (
            f"Missing values are too scattered to leave out. In "
            f"{counted(int(np.count_nonzero(coverage.filled)), 'map')}, up to "
            f"{percent(coverage.filled.max())} were filled with the mean of the training maps."
        )


def _first(names: list[str]) -> str:
    return listing(names if len(names) <= NAMED else [*names[:NAMED], f"{len(names) - NAMED} more"])
