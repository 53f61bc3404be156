"""Glass brains for many labels, drawn as one image: a plot for each would take minutes."""

from pathlib import Path
from textwrap import fill

import nibabel
import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from nibabel.affines import voxel_sizes

from voxdecode.arrays import Floats
from voxdecode.inputs.images import open_volume
from voxdecode.report.style import GREY, PAGE_WIDTH

COLUMNS = 3
PIXELS = 120  # along the mask's longest side
GAP, TITLE = 10, 46  # pixels around each view, and above each label's three
_RAMP = np.linspace(-1, 1, 255)
# Weak values fade to white: the strongest of many noisy voxels along a line is never near 0.
FADING = ListedColormap(colormaps["RdBu_r"]((1 + _RAMP * abs(_RAMP)) / 2))


class GlassBrain:
    """Projects the images that share a mask."""

    def __init__(self, inside: np.ndarray, affine: Floats):
        mask = nibabel.as_closest_canonical(nibabel.Nifti1Image(inside.astype(np.uint8), affine))
        self.inside = np.asarray(mask.dataobj) > 0
        voxels = np.array(np.nonzero(self.inside))
        first, counts = voxels.min(axis=1), np.ptp(voxels, axis=1) + 1
        extents = counts * voxel_sizes(mask.affine)
        widths = np.ceil(PIXELS * extents / extents.max()).astype(int)
        # The voxel under each pixel, along each axis.
        self.under = [
            a + np.arange(w) * n // w for a, n, w in zip(first, counts, widths, strict=True)
        ]

    def figure(self, images: dict[str, Path]) -> Figure:
        """Draw each titled image from the left, from behind and from above."""
        tiles = [self._tile(self._scaled(path)) for path in images.values()]
        outline = self._tile(self.inside.astype(float))
        mosaic, outlines = _mosaic(tiles), _mosaic([outline] * len(tiles))
        height = PAGE_WIDTH * mosaic.shape[0] / mosaic.shape[1]
        figure = Figure(figsize=(PAGE_WIDTH, height + 0.5))
        margin = 0.5 / (height + 0.5)
        axes = figure.add_axes((0, margin, 1, 1 - margin))
        axes.set_axis_off()
        shown = np.ma.masked_where(outlines == 0, mosaic)
        image = axes.imshow(shown, cmap=FADING, vmin=-1, vmax=1, interpolation="none")
        axes.contour(outlines, [0.5], colors=GREY, linewidths=0.4)
        for place, title in enumerate(images):
            top, left = np.multiply(divmod(place, COLUMNS), outline.shape)
            text = fill(title, 38, max_lines=2, placeholder="…")
            axes.text(left + GAP, top + TITLE, text, va="bottom", fontsize=7)
        bar = figure.colorbar(
            image,
            figure.add_axes((0.35, 0.7 * margin, 0.3, 0.15 * margin)),
            orientation="horizontal",
        )
        bar.set_label("Share of the label's peak")
        return figure

    def _scaled(self, path: Path) -> Floats:
        values = nibabel.as_closest_canonical(open_volume(path)).get_fdata(dtype=np.float32)
        return values / (abs(values).max() or 1)

    def _tile(self, volume: Floats) -> Floats:
        """Keep the value of the largest size along each line of sight, with its sign."""
        views = []
        for axis in range(3):
            high, low = volume.max(axis), volume.min(axis)
            across, up = (pixels for other, pixels in enumerate(self.under) if other != axis)
            view = np.where(high >= -low, high, low)[np.ix_(across, up)].T[::-1]
            if axis == 0:
                view = view[:, ::-1]  # seen from the left, the front is on the left
            spare = PIXELS - len(view)
            above = TITLE + GAP // 2 + spare // 2
            views.append(np.pad(view, ((above, GAP + spare - spare // 2), (GAP, 0))))
        tile = np.hstack(views)
        return np.pad(tile, ((0, 0), (0, 3 * (PIXELS + GAP) + GAP // 2 - tile.shape[1])))


def _mosaic(tiles: list[Floats]) -> Floats:
    tiles = tiles + [np.zeros_like(tiles[0])] * (-len(tiles) % COLUMNS)
    return np.block([tiles[start : start + COLUMNS] for start in range(0, len(tiles), COLUMNS)])
