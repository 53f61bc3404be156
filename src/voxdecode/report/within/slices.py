"""The regions on each subject's mean EPI, in the images' own grid, whatever their space."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import matplotlib.figure
import nibabel as nib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from voxdecode.arrays import Bools, Floats
from voxdecode.data.volume import Volume
from voxdecode.locations import file_name
from voxdecode.report.page import Figure
from voxdecode.report.style import COLOURS, PAGE_WIDTH, panels
from voxdecode.report.within.layout import short
from voxdecode.report.within.results import Results

PALETTE = COLOURS[:-1]  # black would not show
COLUMNS, ROWS = 6, 5  # of one figure


@dataclass(frozen=True)
class Slice:
    title: str
    background: Floats  # (row, column), as it is drawn
    regions: Bools  # (roi, row, column)
    aspect: float


def slice_figures(results: Results) -> list[Figure]:
    """As many figures as it takes to show every region in every subject."""
    views = [_slices(subject, results) for subject in results.subjects]
    most = max(map(len, views))
    # Keep each subject to one row, or to an equal part of one.
    columns = min(COLUMNS // most, len(views)) * most if most <= COLUMNS else COLUMNS
    cells = [cell for own in views for cell in [*own, *[None] * (-len(own) % min(most, columns))]]
    step = columns * ROWS
    caption = (
        f"The regions on each subject's mean {'estimate' if results.given.betas else 'EPI'}. "
        "Coordinates are millimetres in the images' own space; the subject's left is on the left."
    )
    return [
        Figure(
            "rois" if first == 0 else f"rois_{first // step + 1}",
            caption,
            _draw_page(cells[first : first + step], columns, results),
        )
        for first in range(0, len(cells), step)
    ]


def _slices(subject: str, results: Results) -> list[Slice]:
    space = results.space(subject)
    assert isinstance(space, Volume)
    values = np.load(results.patterns / f"{file_name(subject)}_mean.npy").reshape(space.grid.shape)
    mean = nib.as_closest_canonical(nib.Nifti1Image(values, space.grid.affine))
    inside = np.zeros((len(results.roles), len(space)), np.uint8)
    for row, columns in zip(inside, results.columns(subject), strict=True):
        row[columns] = 1
    image = nib.as_closest_canonical(nib.Nifti1Image(space.on_grid(inside), space.grid.affine))
    masks: Any = np.moveaxis(np.asarray(image.dataobj), 3, 0) > 0
    # Axial, unless the images are a thin slab in another plane.
    axis = int(np.argmin(mean.shape)) if min(mean.shape) < 4 else 2
    width, height = np.delete(nib.affines.voxel_sizes(mean.affine), axis)
    slices = []
    for index in _showing_all(np.moveaxis(masks, axis + 1, 1).sum(axis=(2, 3))):
        middle = np.where(np.arange(3) == axis, index, np.subtract(mean.shape, 1) / 2)
        position = nib.affines.apply_affine(mean.affine, middle)[axis]
        title = f"subject {short(subject, 14)}\n{'xyz'[axis]} = {round(position)}"
        regions = masks.take(index, axis + 1).swapaxes(1, 2)
        slices.append(Slice(title, mean.get_fdata().take(index, axis).T, regions, height / width))
    return slices


def _showing_all(areas: Floats) -> list[int]:
    """From (roi, slice) voxel counts, pick few slices that cut every region near its widest."""
    shown = areas / areas.max(axis=1, keepdims=True)
    chosen = []
    while len(shown):
        chosen.append(int(np.where(shown >= 0.6, shown, 0).sum(axis=0).argmax()))
        shown = shown[shown[:, chosen[-1]] < 0.6]
    return sorted(chosen)


def _draw_page(
    cells: list[Slice | None], columns: int, results: Results
) -> matplotlib.figure.Figure:
    rows, names = ceil(len(cells) / columns), list(results.roles)
    shape = max(c.aspect * c.background.shape[0] / c.background.shape[1] for c in cells if c)
    figure, axes = panels(rows, columns, 0.35 + np.clip(shape * PAGE_WIDTH / columns, 0.6, 2.5))
    figure.set_figheight(figure.get_figheight() + 0.25 * ceil(len(names) / 3))
    for ax in axes.flat:
        ax.set_axis_off()
    for ax, cell in zip(axes.flat, cells, strict=False):
        if cell:
            _draw_slice(ax, cell)
    keys = [Patch(color=PALETTE[i % len(PALETTE)]) for i in range(len(names))]
    labels = [f"{i}  {short(results.labelled(roi), 28)}" for i, roi in enumerate(names, 1)]
    figure.legend(keys, labels, loc="outside lower center", ncols=3)
    return figure


def _draw_slice(ax: Axes, cell: Slice) -> None:
    style: dict[str, Any] = {"origin": "lower", "aspect": cell.aspect, "interpolation": "nearest"}
    background = np.nan_to_num(cell.background)
    overlay = np.zeros((*background.shape, 4))
    outline = [withStroke(linewidth=1.5, foreground="black")]
    for index, region in enumerate(cell.regions):
        overlay[region] = to_rgba(PALETTE[index % len(PALETTE)], 0.7)
        if region.any():
            inside = np.argwhere(region)
            y, x = inside[np.linalg.norm(inside - inside.mean(axis=0), axis=1).argmin()]
            label = ax.text(x, y, str(index + 1), color="white", ha="center", va="center", size=7)
            label.set(path_effects=outline, in_layout=False)
        if region.any() and len(cell.regions) > len(PALETTE):  # neighbours may share a colour
            edge = np.pad(region, 1)
            x, y = (np.arange(size) - 1 for size in edge.T.shape)
            ax.contour(x, y, edge, [0.5], colors="white", linewidths=0.4)
    ax.imshow(background, cmap="gray", vmax=float(np.percentile(background, 99.5)), **style)
    ax.imshow(overlay, **style)
    ax.set_title(cell.title, fontsize=8)
