"""A subject's patterns in one region, and how much of the region they cover."""

from typing import Any

import numpy as np

from voxdecode.arrays import Ints
from voxdecode.data.dataset import Dataset
from voxdecode.data.grids import Grid, Sampler
from voxdecode.data.space import Space
from voxdecode.data.volume import Volume
from voxdecode.errors import InputError
from voxdecode.inputs.mni import mni_template
from voxdecode.inputs.regions import Roi, describe_region, place_region


def region_columns(space: Space, roi: Roi, subject: str) -> tuple[Ints, float]:
    """Return the columns in a region, and the share of the whole region that they cover."""
    assert isinstance(space, Volume)
    placed, whole = place_region(roi, subject, space.grid)
    columns = np.flatnonzero(placed.flat[space.places])
    if not len(columns):
        raise InputError(
            f"{describe_region(roi, subject)} is empty in subject {subject}: its {placed.sum()} "
            "voxels are outside the brain mask, or constant or NaN in some run. Check that it is "
            "in the same space as the images."
        )
    has_data = space.on_grid(np.ones(len(space)))
    covered = Sampler(space.grid, whole.grid, whole.voxels, nearest=True)(has_data)
    return columns, float((covered > 0).mean())


def in_region(dataset: Dataset, roi: Roi, subject: str) -> tuple[Dataset, dict[str, Any]]:
    """Also returns a table row."""
    columns, coverage = region_columns(dataset.space, roi, subject)
    region = dataset.take(columns)
    space, grey_matter = region.space, np.nan
    if isinstance(space, Volume) and space.is_mni:
        grey_matter = grey_matter_share(space.grid, space.voxels.T)
    return region, {
        "subject": subject,
        "roi": roi.name,
        "n_voxels": len(columns),
        "coverage": coverage,
        "grey_matter": grey_matter,
    }


def grey_matter_share(grid: Grid, voxels: Ints) -> float:
    """Average the MNI152 grey matter probability over voxels, (3, n)."""
    own, tissue = mni_template("gm")
    probability = Sampler(own, grid, voxels, nearest=True)(tissue)
    return float(np.nan_to_num(probability).mean())
