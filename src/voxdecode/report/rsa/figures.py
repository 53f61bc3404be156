"""Draw dissimilarity matrices, their two-dimensional scaling, and the fits of models."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from voxdecode.arrays import Floats
from voxdecode.inference.within.design import GROUP
from voxdecode.report.style import GREY, colour, panels
from voxdecode.report.within.layout import TITLE_WIDTH, grid, legend_below, short

MOST_NAMED = 30  # conditions; of more, only some are named


def geometry_drawing(matrices: Mapping[str, pd.DataFrame]) -> Figure:
    """A row for each region: its distances, and the conditions on a plane."""
    size = len(next(iter(matrices.values())))
    figure, axes = panels(len(matrices), 2, height=2.4 if size <= 12 else 3.2)
    for (left, right), (title, matrix) in zip(axes, matrices.items(), strict=True):
        figure.colorbar(_draw_matrix(left, matrix), ax=left, label="Distance", shrink=0.85)
        left.set_title(short(title))
        _draw_scaling(right, matrix)
    return figure


def models_drawing(matrices: Mapping[str, pd.DataFrame]) -> Figure:
    figure, axes = grid(len(matrices), 3, 2.2)
    for ax, (title, matrix) in zip(axes, matrices.items(), strict=True):
        _draw_matrix(ax, matrix, most_named=8 if len(matrix) > 12 else 12)
        ax.set_title(short(title, TITLE_WIDTH))
    return figure


def fits_drawing(fits: Mapping[str, pd.DataFrame], models: list[str]) -> Figure:
    """A panel for each title, from its rows of rsa.tsv."""
    figure, axes = grid(len(fits), 3, 1.1 + 0.32 * len(models), sharex=True, sharey=True)
    for ax, (title, rows) in zip(axes, fits.items(), strict=True):
        own, group = rows[rows["subject"] != GROUP], rows[rows["subject"] == GROUP]
        for row in list[Any](group.itertuples()):
            ax.barh(models.index(row.model), row.r, 0.6, color=colour(0), label="Mean")
        for row in list[Any](group.dropna(subset="ceiling_lower")[:1].itertuples()):
            band = row.ceiling_lower, row.ceiling_upper
            ax.axvspan(*band, facecolor="0.8", edgecolor="0.7", zorder=0, label="Noise ceiling")
        subjects, count = pd.factorize(own["subject"])[0], own["subject"].nunique()
        places = own["model"].map(models.index) + 0.4 * ((subjects + 0.5) / count - 0.5)
        ax.plot(own["r"], places, "o", color="white", mec="black", mew=0.6, label="Subject")
        ax.axvline(0, color=GREY, linewidth=0.8)
        ax.set_yticks(range(len(models)), [short(model, TITLE_WIDTH) for model in models])
        ax.set(title=short(title), ylim=(len(models) - 0.5, -0.5))
        ax.set_xlabel("Correlation with the distances")
    legend_below(figure, axes)
    return figure


def scaling(distances: Floats) -> tuple[Floats, float]:
    """Return classical scaling's (condition, 2) places for squared distances, and their share.

    The share is of the eigenvalues' sizes. Noise gives negative ones, which no plane can show.
    """
    centring = np.eye(len(distances)) - 1 / len(distances)
    sizes, directions = np.linalg.eigh(-centring @ distances @ centring / 2)
    largest = sizes[::-1][:2].clip(0)
    places = directions[:, ::-1][:, :2] * np.sqrt(largest)
    return places * np.where(places[0] > 0, -1, 1), largest.sum() / (np.abs(sizes).sum() or 1)


def _draw_matrix(ax: Axes, matrix: pd.DataFrame, most_named: int = MOST_NAMED) -> AxesImage:
    named = range(0, len(matrix), -(-len(matrix) // most_named))
    names = [short(matrix.index[place], TITLE_WIDTH) for place in named]
    size = 8 if len(named) <= 12 else 5.5
    ax.set_xticks(named, names, rotation=45, ha="right", rotation_mode="anchor", size=size)
    ax.set_yticks(named, names, size=size)
    ax.spines[:].set_visible(False)
    return ax.imshow(matrix.to_numpy(), cmap="viridis", interpolation="none")


def _draw_scaling(ax: Axes, matrix: pd.DataFrame) -> None:
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="0.8")
    if matrix.isna().any(axis=None):
        ax.text(0.5, 0.5, "No scaling: some pairs\nare never compared", ha="center", va="center")
        return
    places, share = scaling(matrix.to_numpy())
    ax.plot(*places.T, "o", color=colour(0), markersize=4 if len(places) <= 12 else 2)
    ax.set_title(f"Two dimensions hold {share:.0%}")
    middle = (places.max(axis=0) + places.min(axis=0)) / 2
    reach = 0.65 * (np.ptp(places, axis=0) / [1.4, 1]).max() or 1
    ax.set(xlim=middle[0] + 1.4 * np.array([-reach, reach]), aspect="equal")
    ax.set(ylim=middle[1] + np.array([-reach, reach]))
    # The outermost conditions are named first, and a name that would cover another is left out.
    room, named = np.array([0.3, 0.1]) * np.ptp(places, axis=0).max(), np.empty((0, 2))
    for index in np.argsort(-np.linalg.norm(places, axis=1))[:16]:
        is_crowded = (np.abs(named - places[index]) < room).all(axis=1).any()
        if not is_crowded or len(places) <= 12:
            side: dict[str, Any] = {"xytext": (0, 4), "va": "bottom"}
            if is_crowded:
                side = {"xytext": (0, -4), "va": "top"}
            name = short(matrix.index[index], TITLE_WIDTH)
            ax.annotate(name, places[index], textcoords="offset points", ha="center", **side)
            named = np.vstack([named, places[index]])
