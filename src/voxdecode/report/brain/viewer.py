"""Pack maps of volumes for viewer.js, in which the reader clicks through them."""

import base64
import gzip
from typing import Any

import numpy as np
from nibabel.affines import voxel_sizes

from voxdecode.arrays import Floats
from voxdecode.data.volume import Volume
from voxdecode.report.brain.maps import BrainMap, Scale
from voxdecode.report.brain.slices import Anatomy
from voxdecode.report.page import Viewer

MOST_VOXELS = 5_000_000  # over a figure's maps, to keep the page to a few megabytes
FINEST_MM = 2  # of the anatomy, for the same reason
LEVELS = 255  # and 0 for no value


def viewer(maps: list[BrainMap], scale: Scale) -> Viewer | None:
    known = np.concatenate([each.values[np.isfinite(each.values)] for each in maps])
    if not len(known):
        return None
    levels = np.linspace(known.min(), known.max() if np.ptp(known) else known[0] + 1, LEVELS)
    fitting = np.cumsum([len(each.space) for each in maps]) <= MOST_VOXELS
    images: list[str] = []
    packed = [
        _packed(each, each.space, levels, images)
        for each, fits in zip(maps, fitting, strict=True)
        if fits and isinstance(each.space, Volume)
    ]
    settings = {
        "maps": packed,
        "label": scale.label,
        "values": [f"{value:.1%}" if scale.percent else f"{value:.3g}" for value in levels],
        "colours": np.rint(255 * scale.rgba(levels)).astype(int).tolist(),
    }
    return Viewer(settings, images) if packed else None


def _packed(shown: BrainMap, space: Volume, levels: Floats, images: list[str]) -> dict[str, Any]:
    def stored(volume: Floats) -> int:
        text = base64.b64encode(gzip.compress(volume.astype(np.uint8).tobytes(), 4, mtime=0))
        if text.decode() not in images:
            images.append(text.decode())
        return images.index(text.decode())

    anatomy = Anatomy.under(space, shown.anatomy)
    steps = np.maximum(FINEST_MM // voxel_sizes(anatomy.grid.affine), 1).astype(int)
    grey = anatomy.grey[:: steps[0], :: steps[1], :: steps[2]]
    affine = anatomy.grid.affine * [*steps, 1]
    codes = np.nan_to_num(np.rint(np.interp(shown.values, levels, np.arange(1, LEVELS + 1))))
    peak = anatomy.indices(space.positions()[codes.argmax()]) / steps
    return {
        "title": shown.title,
        "anatomy": stored(np.rint(54 * grey) * 4),
        "shape": grey.shape,
        "mm": voxel_sizes(affine).tolist(),
        "to_world": affine[:3].tolist(),
        "image": stored(space.on_grid(codes)),
        "image_shape": [int(side) for side in space.grid.shape],
        "to_image": (np.linalg.inv(space.grid.affine) @ affine)[:3].tolist(),
        "peak": peak.tolist(),
    }
