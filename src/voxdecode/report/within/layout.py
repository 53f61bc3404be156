"""Figures that stay legible from one region to dozens."""

import textwrap
from math import ceil
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voxdecode.report.style import panels

LONGEST_NAME = 60
LABEL_WIDTH, TITLE_WIDTH = 34, 22  # characters in a line


def grid(count: int, columns: int, height: float, **shared: Any) -> tuple[Figure, list[Axes]]:
    """Return `count` panels in rows of at most `columns`; `height` is inches per row."""
    figure, axes = panels(ceil(count / columns), min(count, columns), height, **shared)
    for unused in axes.flat[count:]:
        unused.remove()
    return figure, list(axes.flat[:count])


def legend_below(figure: Figure, axes: list[Axes], columns: int = 4) -> None:
    """One legend for all panels, with each label once."""
    handles = {
        label: handle
        for ax in axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=columns)


def short(name: str, width: int = LABEL_WIDTH) -> str:
    """Break a long name into lines, and cut out its middle if it is very long."""
    half = LONGEST_NAME // 2
    kept = name if len(name) <= LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"
    return textwrap.fill(kept, width)
