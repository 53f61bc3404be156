"""What a brain figure shows, and in which colours."""

from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Colormap, ListedColormap

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.data.space import Space

# Neither ramp has the greys of the anatomy beneath it.
WARM = ListedColormap(colormaps["inferno"](np.linspace(0.3, 0.97, 256)))
_COLD = ListedColormap(colormaps["cool"](np.linspace(0, 0.6, 128)) * [0.3, 1, 1, 1])
SIGNED = ListedColormap(np.vstack([_COLD(range(128)), colormaps["autumn"](range(0, 256, 2))]))


@dataclass(frozen=True)
class BrainMap:
    title: str
    space: Space
    values: Floats  # (column,); NaN is not drawn
    outlined: Bools | None = None  # (column,), such as those that are significant
    # For a volume outside MNI space: (x, y, z) on its grid, such as the mean EPI.
    anatomy: Floats | None = None


@dataclass(frozen=True)
class Scale:
    """Colours fade out at `neutral`, such as chance, and are full at `top`."""

    label: str
    neutral: float = 0.0
    top: float | None = None  # by default, the largest value in the figure
    signed: bool = False  # values below `neutral` are drawn too, in blue
    percent: bool = False

    @property
    def colours(self) -> Colormap:
        return SIGNED if self.signed else WARM

    @property
    def limits(self) -> tuple[float, float]:
        assert self.top is not None
        return 2 * self.neutral - self.top if self.signed else self.neutral, self.top

    def strength(self, values: Floats) -> Floats:
        """How far each value is from neutral, in the direction that is drawn."""
        away = np.nan_to_num(values - self.neutral)
        return np.abs(away) if self.signed else np.maximum(away, 0)

    def rgba(self, values: Floats) -> Floats:
        low, high = self.limits
        rgba = self.colours(np.nan_to_num((values - low) / (high - low)))
        share = self.strength(values) / (high - self.neutral)
        rgba[..., 3] = np.clip((share - 0.15) / 0.3, 0, 1)
        return rgba


@dataclass(frozen=True)
class View:
    """One picture of a space, such as a slice, as (row, column) pixels from the top left."""

    columns: Ints  # the space's column at each pixel, or -1
    grey: Floats  # the anatomy, from 0 to 1; NaN outside it
    name: str  # such as "z = 12"
    sides: tuple[str, str] = ("", "")  # what lies to the left and to the right
