"""A subject's patterns in one region, and how much of the region they cover."""

from typing import Any

import numpy as np

from voxdecode.arrays import Bools, Ints
from voxdecode.data.grids import Grid, Sampler
from voxdecode.errors import InputError
from voxdecode.inputs.mni import mni_template
from voxdecode.inputs.regions import Roi, describe_region, place_region
from voxdecode.patterns.samples import Patterns


def grid_of(patterns: Patterns) -> Grid:
    return Grid(tuple(map(int, patterns.shape)), patterns.affine)


def voxel_mask(patterns: Patterns) -> Bools:
    mask = np.zeros(patterns.shape, bool)
    mask[tuple(patterns.voxels.T)] = True
    return mask


def in_region(
    patterns: Patterns, roi: Roi, subject: str, is_mni: bool
) -> tuple[Patterns, dict[str, Any]]:
    """Also returns a table row. Its coverage is the share of the region's volume that has data."""
    grid = grid_of(patterns)
    placed, whole = place_region(roi, subject, grid)
    region = patterns.in_voxels(np.flatnonzero(placed[tuple(patterns.voxels.T)]))
    if not len(region.voxels):
        raise InputError(
            f"{describe_region(roi, subject)} is empty in subject {subject}: its {placed.sum()} "
            "voxels are outside the brain mask, or constant or NaN in some run. Check that it is "
            "in the same space as the images."
        )
    covered = Sampler(grid, whole.grid, whole.voxels, nearest=True)(voxel_mask(patterns) * 1.0)
    return region, {
        "subject": subject,
        "roi": roi["name"],
        "n_voxels": len(region.voxels),
        "coverage": (covered > 0).mean(),
        "grey_matter": grey_matter_share(grid, region.voxels.T) if is_mni else np.nan,
    }


def grey_matter_share(grid: Grid, voxels: Ints) -> float:
    """Average the MNI152 grey matter probability over voxels, (3, n)."""
    own, tissue = mni_template("gm")
    probability = Sampler(own, grid, voxels, nearest=True)(tissue)
    return float(np.nan_to_num(probability).mean())
