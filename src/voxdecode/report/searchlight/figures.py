"""A searchlight's null distribution."""

import numpy as np

from voxdecode.report.page import Figure
from voxdecode.report.searchlight.corrections import CORRECTIONS
from voxdecode.report.searchlight.results import SearchResults
from voxdecode.report.style import GREY, colour, panels
from voxdecode.report.within.layout import short
from voxdecode.report.within.maps import whose


def null_figure(subject: str, results: SearchResults) -> Figure:
    statistic = CORRECTIONS[results.given.correction].statistic
    null = results.table("null", subject=subject)["largest_statistic"]
    null = null[np.isfinite(null)]
    figure, axes = panels(height=2.2)
    ax = axes[0, 0]
    ax.hist(null, bins=30, color=GREY, label="relabelled")
    peaks = results.table("scores", subject=subject).dropna(subset="statistic")
    for index, row in enumerate(peaks.itertuples()):
        ax.axvline(
            row.statistic, color=colour(index), label=f"true labels, {short(row.categories)}"
        )
    if peaks["statistic"].max() > 5 * null.max() > 0:
        ax.set_xscale("symlog", linthresh=null.max())
    ax.set(xlabel=f"Largest {statistic}", ylabel="Permutations")
    figure.legend(loc="outside right upper")
    caption = (
        f"{whose(subject)}: the largest {statistic} over all centres and category sets in each "
        "permutation, beside each map's peak. A corrected p is the share of these that reach a "
        "centre's own."
    )
    return Figure("null", caption, figure)
