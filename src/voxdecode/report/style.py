"""One look for all figures: sized for a journal page, and safe for colour-blind readers."""

from colorsys import hsv_to_rgb
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

PAGE_WIDTH = 7.0  # inches
# Okabe and Ito's palette. Markers repeat the distinction for readers in greyscale.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "h")
GREY = "#6b6b6b"

matplotlib.use("agg")
matplotlib.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 9,
        "figure.labelsize": 9,
        "font.size": 8,
        "legend.frameon": False,
        "lines.markersize": 4,
        "pdf.fonttype": 42,
        "text.parse_math": False,  # a $ in a user's name stays a $
    }
)


def panels(
    rows: int = 1, columns: int = 1, height: float = 2.4, **shared: Any
) -> tuple[Figure, np.ndarray]:
    """Return a page-wide figure and its (rows, columns) axes; `height` is inches per row."""
    figure = Figure(figsize=(PAGE_WIDTH, rows * height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def series_style(index: int) -> dict[str, Any]:
    """Colour and marker of the index-th line."""
    return {"color": colour(index), "marker": MARKERS[index % len(MARKERS)]}


def colour(index: int) -> str:
    """No two indices share one: past the palette, hues step by the golden angle."""
    if index < len(COLOURS):
        return COLOURS[index]
    return to_hex(hsv_to_rgb(index * 0.618034 % 1, 0.85, (0.5, 0.9, 0.7)[index % 3]))
