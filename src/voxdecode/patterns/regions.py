"""Which of a subject's columns lie in each region, and how much of the region they cover."""

import numpy as np
import pandas as pd

from voxdecode.arrays import Floats, Ints
from voxdecode.data.grids import Sampler
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.data.space import Space
from voxdecode.data.volume import Volume
from voxdecode.errors import InputError
from voxdecode.inputs.atlases import read_atlas
from voxdecode.inputs.mni import mni_template
from voxdecode.inputs.regions import Roi, describe_region, owner, place_region, surface_region


def region_columns(space: Space, roi: Roi, subject: str) -> tuple[Ints, float]:
    """Return the columns in a region, and the share of the whole region that they cover."""
    if not isinstance(space, Volume):
        return surface_region(roi, subject, space)
    placed, whole = place_region(roi, subject, space.grid)
    columns = np.flatnonzero(placed.flat[space.places])
    if not len(columns):
        raise InputError(
            f"{describe_region(roi, subject)} is empty in {owner(subject)}: its {placed.sum()} "
            "voxels are outside the brain mask, or constant or NaN in some run. Check that it is "
            "in the same space as the images."
        )
    has_data = space.on_grid(np.ones(len(space)))
    covered = Sampler(space.grid, whole.grid, whole.voxels, nearest=True)(has_data)
    return columns, float((covered > 0).mean())


def place_rois(space: Space, rois: list[Roi], subject: str) -> tuple[Neighbourhoods, pd.DataFrame]:
    """Return the regions' columns, and their rows of regions.tsv."""
    columns, coverage = zip(*(region_columns(space, roi, subject) for roi in rois), strict=True)
    members = Neighbourhoods.of(columns, (roi.name for roi in rois))
    return members, _facts(space, members, np.array(coverage), subject)


def place_atlas(
    space: Space, subject: str, atlas: str, atlas_names: str | None
) -> tuple[Neighbourhoods, pd.DataFrame]:
    """The same for parcels, of which some may be empty."""
    own = read_atlas(atlas.replace("{subject}", subject), atlas_names)
    members = own.parcels(space)
    if not members.sizes.any():
        raise InputError(
            f"{own.path}: no parcel has data in {owner(subject)}. Check that the atlas is in the "
            "same space as the images."
        )
    return members, _facts(space, members, own.coverage(space), subject)


def find_centres(space: Space, regions: list[Roi], subject: str) -> Ints:
    """Return the columns in the regions, or in the whole brain, in the order of their places."""
    centres = space.searchable()
    for region in regions:
        centres = np.intersect1d(centres, region_columns(space, region, subject)[0])
    return centres[np.argsort(space.places[centres])]


def _facts(space: Space, members: Neighbourhoods, coverage: Floats, subject: str) -> pd.DataFrame:
    table = pd.DataFrame({"subject": subject, "roi": members.names, "n_voxels": members.sizes})
    return table.assign(coverage=coverage, grey_matter=_grey_matter(space, members))


def _grey_matter(space: Space, members: Neighbourhoods) -> Floats | float:
    """Average the MNI152 grey matter probability over each region."""
    if not (isinstance(space, Volume) and space.is_mni):
        return np.nan
    own, tissue = mni_template("gm")
    sampler = Sampler(own, space.grid, space.voxels[members.columns].T, nearest=True)
    parts = np.split(np.nan_to_num(sampler(tissue)), members.starts[1:-1])
    return np.array([part.mean() if len(part) else np.nan for part in parts], float)
