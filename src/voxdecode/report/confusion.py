"""Draw which classes are mistaken for which."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from voxdecode.arrays import Floats
from voxdecode.report.within.layout import short

MOST_NAMED_CLASSES = 40


def draw_confusions(ax: Axes, counts: Floats, numbered: bool) -> AxesImage:
    """Draw (true, predicted) counts as percentages of each row."""
    matrix = 100 * counts / counts.sum(axis=1, keepdims=True)
    for (row, column), value in np.ndenumerate(matrix) if numbered else ():
        if value >= 0.5 or len(matrix) <= 8:
            colour = "white" if value > 60 else "black"
            ax.text(column, row, f"{value:.0f}", ha="center", va="center", color=colour, size=7)
    ax.spines[:].set_visible(False)
    return ax.imshow(matrix, cmap="Blues", vmin=0, vmax=100)


def name_classes(
    ax: Axes, classes: list[str], at_bottom: bool = True, at_left: bool = True
) -> None:
    names = list(map(short, classes)) if len(classes) <= MOST_NAMED_CLASSES else []
    bottom, left = names if at_bottom else [], names if at_left else []
    ax.set_xticks(range(len(bottom)), bottom, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(left)), left)
    ax.set(xlabel="Predicted" if at_bottom else "", ylabel="True" if at_left else "")
