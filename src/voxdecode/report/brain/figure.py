"""Lay out maps as one image. A plot for each view would take minutes with many labels."""

from dataclasses import replace
from textwrap import shorten

import matplotlib.figure
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.ticker import FuncFormatter
from scipy.ndimage import binary_dilation

from voxdecode.arrays import Floats
from voxdecode.data.surface import Surface
from voxdecode.data.volume import Volume
from voxdecode.report.brain.maps import BrainMap, Scale, View
from voxdecode.report.brain.slices import slices
from voxdecode.report.brain.surfaces import in_rows, surface_views
from voxdecode.report.brain.viewer import viewer
from voxdecode.report.page import Figure
from voxdecode.report.style import PAGE_WIDTH

MOST_WIDE = 4  # maps that each get a whole row; more stand two to a row
ROW_PIXELS = 1060  # about six views, so that one small slab is not blown up to the page's width
ABOVE, BELOW, BETWEEN = 26, 20, 8  # pixels for the title, for the coordinates, between views
OUTLINE = (0.2, 1.0, 0.6)
BAR = 0.55  # inches


def brain_figure(name: str, caption: str, maps: list[BrainMap], scale: Scale) -> Figure:
    """Draw maps on anatomy, with sides, coordinates and one colour bar."""
    if scale.top is None:
        strongest = max(scale.strength(each.values).max() for each in maps)
        scale = replace(scale, top=scale.neutral + (strongest or 1))
    wide = len(maps) <= MOST_WIDE or isinstance(maps[0].space, Surface)
    views = [_views(each, scale, wide) for each in maps]
    if any(each.outlined is not None and each.outlined.any() for each in maps):
        caption += " Green lines enclose what is significant."
    if isinstance(maps[0].space, Volume):
        frame = "MNI space" if maps[0].space.is_mni else "the images' own space"
        caption += f" Coordinates are millimetres in {frame}."
    if isinstance(maps[0].space, Surface) and not maps[0].space.has_positions:
        caption += " Set 'mesh' to see this on the cortex."
    drawing = _draw(maps, views, scale, 1 if wide else 2)
    return Figure(name, caption, drawing, viewer(maps, scale))


def _views(shown: BrainMap, scale: Scale, wide: bool) -> list[View]:
    strength = scale.strength(shown.values)
    if shown.outlined is not None and shown.outlined.any():
        strength = strength * shown.outlined
    space = shown.space
    if isinstance(space, Volume):
        return slices(space, shown.anatomy, strength, wide)
    if isinstance(space, Surface) and space.has_positions:
        return surface_views(space, strength)
    return [in_rows(space)]


def _draw(
    maps: list[BrainMap], views: list[list[View]], scale: Scale, per_row: int
) -> matplotlib.figure.Figure:
    tall = max(len(view.grey) for own in views for view in own)
    wide = BETWEEN + max(sum(view.grey.shape[1] + BETWEEN for view in own) for own in views)
    pitch = ABOVE + tall + BELOW
    mosaic = np.zeros((-(-len(maps) // per_row) * pitch, per_row * wide, 3))
    width = PAGE_WIDTH * min(1, 2 * mosaic.shape[1] / ROW_PIXELS)
    height = width * mosaic.shape[0] / mosaic.shape[1]
    figure = matplotlib.figure.Figure(figsize=(width, height + BAR))
    margin = BAR / (height + BAR)
    axes = figure.add_axes((0, margin, 1, 1 - margin))
    axes.set_axis_off()
    for place, (shown, own) in enumerate(zip(maps, views, strict=True)):
        top, left = place // per_row * pitch + ABOVE, place % per_row * wide + BETWEEN
        title = shorten(shown.title, 110 // per_row, placeholder="…") or shown.title
        axes.text(left, top - 5, title, color="white", weight="bold", va="bottom", size=7)
        for view in own:
            rows, columns = view.grey.shape
            first = top + (tall - rows) // 2
            mosaic[first : first + rows, left : left + columns] = _painted(view, shown, scale)
            words = (view.sides[0], view.name, view.sides[1])
            for word, share in zip(words, (0.1, 0.5, 0.9), strict=True):
                at = left + share * columns, top + tall + 2
                axes.text(*at, word, color="white", ha="center", va="top", size=6.5)
            left += columns + BETWEEN
    axes.imshow(mosaic, interpolation="none")
    ramp = scale.rgba(np.linspace(*scale.limits, 256))
    bar = figure.colorbar(
        ScalarMappable(Normalize(*scale.limits), ListedColormap(_over(ramp, np.array(0.8)))),
        figure.add_axes((0.3, 0.7 * margin, 0.4, 0.17 * margin)),
        orientation="horizontal",
        format=FuncFormatter(lambda share, _: f"{100 * share:.4g}%") if scale.percent else None,
    )
    bar.set_label(scale.label)
    return figure


def _painted(view: View, shown: BrainMap, scale: Scale) -> Floats:
    rgba = scale.rgba(np.where(view.columns >= 0, shown.values[view.columns], np.nan))
    pixels = _over(rgba, view.grey)
    if shown.outlined is not None:
        inside = (view.columns >= 0) & shown.outlined[view.columns]
        pixels[binary_dilation(inside) & ~inside] = OUTLINE
    return pixels


def _over(rgba: Floats, grey: Floats) -> Floats:
    opacity = rgba[..., 3:]
    return opacity * rgba[..., :3] + (1 - opacity) * 0.85 * np.nan_to_num(grey)[..., None]
