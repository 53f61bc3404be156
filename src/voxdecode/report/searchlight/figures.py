"""A searchlight's accuracy maps on the mean EPI, and its null distribution."""

from typing import Any

import nibabel as nib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.ticker import PercentFormatter

from voxdecode.arrays import Bools, Floats
from voxdecode.inference.searchlight.gather import map_path
from voxdecode.inference.within.results import GROUP
from voxdecode.locations import file_name
from voxdecode.report.page import Figure
from voxdecode.report.searchlight.results import SearchResults, whose
from voxdecode.report.style import COLOURS, GREY, panels
from voxdecode.report.within.layout import short

SLICES, MOST_MAPS = 6, 7
OUTLINE = "#00d0ff"


def map_figure(categories: str, results: SearchResults) -> Figure:
    """One row of slices per map, the group's first."""
    scores = results.table("scores", categories=categories)
    rows = sorted(scores.itertuples(), key=lambda row: row.subject != GROUP)[:MOST_MAPS]
    maps = [_load(map_path(results.folder, row.subject, categories, "accuracy")) for row in rows]
    chance, best = rows[0].chance, max(image.get_fdata().max() for image in maps)
    colours = ScalarMappable(Normalize(chance, max(best, chance + 0.05)), "inferno")
    columns = min(SLICES, max(min(image.shape) for image in maps))
    figure, axes = panels(len(rows), columns, 1.4 if columns > 3 else 2.4)
    figure.set_figheight(figure.get_figheight() + 0.6)
    for row, image, own in zip(rows, maps, axes, strict=True):
        _draw_map(own, row, image, colours, results)
    label = f"Balanced accuracy, {short(categories)} (chance is {chance:.1%})"
    bar = figure.colorbar(colours, ax=axes, location="bottom", shrink=0.5, aspect=30, pad=0.02)
    bar.set_label(label)
    bar.ax.xaxis.set_major_formatter(PercentFormatter(1))
    caption = (
        f"{categories}: each sphere's accuracy at its centre, fading out at chance. Blue lines "
        "enclose any significant centres, and one slice passes through the peak. Coordinates are "
        "millimetres in the images' own space; the subject's left is on the left."
    ) + " The other subjects' maps are in maps/." * (len(rows) < len(scores))
    return Figure(f"map_{file_name(categories)}", caption, figure)


def null_figure(subject: str, results: SearchResults) -> Figure:
    null = results.table("null", subject=subject)["largest_z"]
    figure, axes = panels(height=2.2)
    ax = axes[0, 0]
    ax.hist(null[np.isfinite(null)], bins=30, color=GREY, label="relabelled")
    peaks = results.table("scores", subject=subject).dropna(subset="z_score")
    for index, row in enumerate(peaks.itertuples()):
        colour, label = COLOURS[index % len(COLOURS)], f"true labels, {short(row.categories)}"
        ax.axvline(row.z_score, color=colour, label=label)
    ax.set(xlabel="Largest standardised accuracy (z)", ylabel="Permutations")
    figure.legend(loc="outside right upper")
    caption = (
        f"{whose(subject)}: the largest z over all centres and category sets in each permutation, "
        "beside each map's peak. A centre's corrected p is the share of these that reach its own z."
    )
    return Figure("null", caption, figure)


def _load(path: Any) -> Any:
    return nib.as_closest_canonical(nib.load(path))


def _draw_map(
    axes: np.ndarray, row: Any, image: Any, colours: ScalarMappable, results: SearchResults
) -> None:
    def volume(what: str) -> Floats:
        return _load(map_path(results.folder, row.subject, row.categories, what)).get_fdata()

    accuracy, anatomy = image.get_fdata(), _anatomy(row.subject, results)
    passed = volume("significant") > 0 if row.n_significant else np.zeros(image.shape, bool)
    # Axial, unless the images are a thin slab in another plane.
    axis = int(np.argmin(image.shape)) if min(image.shape) < 4 else 2
    width, height = np.delete(nib.affines.voxel_sizes(image.affine), axis)
    style = {"origin": "lower", "aspect": height / width, "interpolation": "nearest"}
    peak = nib.affines.apply_affine(np.linalg.inv(image.affine), (row.x, row.y, row.z))
    indices = _slices(np.sort(volume("searched").nonzero()[axis]), round(peak[axis]), len(axes))
    layers = np.moveaxis(np.stack([anatomy, accuracy, passed]), axis + 1, 0)
    for ax in axes:
        ax.set_axis_off()
    for ax, index in zip(axes, indices, strict=False):
        back, values, inside = layers[index].mT
        ax.imshow(back, cmap="gray", vmin=0, vmax=1.6, **style)
        opacity = np.clip(4 * np.asarray(colours.norm(values)), 0, 1)
        ax.imshow(values, cmap=colours.cmap, norm=colours.norm, alpha=opacity, **style)
        _outline(ax, inside > 0)
        centre = np.where(np.arange(3) == axis, index, peak)
        position = nib.affines.apply_affine(image.affine, centre)[axis]
        ax.set_title(f"{'xyz'[axis]} = {round(position)}", fontsize=7, pad=2)
    beside = {"rotation": 90, "ha": "right", "va": "center", "transform": axes[0].transAxes}
    axes[0].text(-0.03, 0.5, whose(row.subject), **beside)


def _anatomy(subject: str, results: SearchResults) -> Floats:
    """The mean EPI, scaled so that bright tissue is 1."""
    if subject == GROUP:
        return np.mean([_anatomy(each, results) for each in results.subjects], axis=0)
    path = results.folder / "work" / "patterns" / f"{file_name(subject)}_mean.nii.gz"
    values = np.abs(np.nan_to_num(_load(path).get_fdata()))
    return values / (np.percentile(values, 99.5) or 1)


def _slices(searched: np.ndarray, peak: int, count: int) -> list[int]:
    """Cut the centres' sorted slice numbers into even shares; move one cut to the peak."""
    chosen = np.unique(searched[((np.arange(count) + 0.5) * len(searched) / count).astype(int)])
    chosen[np.abs(chosen - peak).argmin()] = peak
    return chosen.tolist()


def _outline(ax: Axes, inside: Bools) -> None:
    """Trace the voxels' own edges, which a contour would cut across."""
    padded = np.pad(inside, 1)
    y, x = np.nonzero(np.diff(padded, axis=0))
    ax.hlines(y - 0.5, x - 1.5, x - 0.5, OUTLINE, linewidth=0.7, capstyle="projecting")
    y, x = np.nonzero(np.diff(padded, axis=1))
    ax.vlines(x - 0.5, y - 1.5, y - 0.5, OUTLINE, linewidth=0.7, capstyle="projecting")
