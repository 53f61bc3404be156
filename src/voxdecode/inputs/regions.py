"""The voxels that a sphere, a mask or an atlas label covers on a subject's grid or surface."""

from dataclasses import replace

import numpy as np
from nibabel.affines import apply_affine

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.config.settings import Roi, RoiAnalysis, SearchlightAnalysis, WithinAnalysis
from voxdecode.data.features import Features
from voxdecode.data.grids import Grid, resample
from voxdecode.data.space import Space
from voxdecode.data.surface import Surface
from voxdecode.errors import InputError
from voxdecode.inputs.binary import marked, without_noise
from voxdecode.inputs.images import open_any, open_volume, read_voxels, require_position
from voxdecode.inputs.masks import Mask
from voxdecode.inputs.surfaces.agreement import require_fit, require_same_kind
from voxdecode.inputs.surfaces.files import SurfaceImage
from voxdecode.inputs.surfaces.labels import as_parcels, labelled, off_the_wall, read_labels

SHARED = ""  # in place of a subject's label, for maps of many people in one space


def owner(subject: str) -> str:
    """Whose images a message is about."""
    return "the study" if subject == SHARED else f"subject {subject}"


def mask_path(roi: Roi, subject: str) -> str:
    return str(roi.mask).replace("{subject}", subject)


def regions_of(analysis: WithinAnalysis) -> list[Roi]:
    """The ROIs, or a searchlight's `search_mask` as one."""
    if isinstance(analysis, SearchlightAnalysis):
        region = Roi("search_mask", mask=analysis.search_mask, threshold=analysis.threshold)
        return [region] if region.mask else []
    assert isinstance(analysis, RoiAnalysis)
    return analysis.rois


def place_region(roi: Roi, subject: str, grid: Grid) -> tuple[Bools, Mask]:
    """Return the region on `grid`, and the whole of it on its own grid.

    A voxel belongs to the region if its centre does.
    """
    inside, own = _mask(roi, subject, grid) if roi.mask else _sphere(roi, grid)
    placed = resample(inside.astype(np.float32), own, grid, nearest=True) > 0
    whole = Mask(roi.name, own, inside)
    if not placed.any():
        in_view = not whole.size or grid.contains(grid.indices_of(own, whole.voxels)).any()
        raise InputError(
            f"{describe_region(roi, subject)} is empty: it falls between the centres of "
            f"{owner(subject)}'s voxels. Make it larger."
            if in_view
            else f"{describe_region(roi, subject)} is outside {owner(subject)}'s field of view "
            f"({_extent(grid)}). Check that it is in the same space as the images."
        )
    if roi.mask and not whole.shares_space(grid):
        raise InputError(
            f"{describe_region(roi, subject)} is not in the same space as {owner(subject)}'s "
            f"images: it spans {_extent(own)}, and they span {_extent(grid)}. Register the mask "
            "to the images, or repair its affine."
        )
    return placed, whole


def surface_region(roi: Roi, subject: str, space: Space) -> tuple[Ints, float]:
    """Return a region's columns among vertices or parcels, and the share of it that they are."""
    name, data = describe_region(roi, subject), f"{owner(subject)}'s data"
    own = (
        _surface_mask(roi, subject, space, data) if roi.mask else _surface_sphere(roi, space, name)
    )
    columns = np.flatnonzero(off_the_wall(space, own.columns_for(space).clip(max=0)) == 0)
    if not len(columns):
        raise InputError(
            f"{name} is empty in {owner(subject)}: its {len(own):,} {space.unit} are on the "
            "medial wall, or absent, constant or NaN in some run. Move or enlarge it."
        )
    return columns, float((space.take(columns).columns_for(own) >= 0).mean())


def _surface_mask(roi: Roi, subject: str, space: Space, data: str) -> Space:
    name, image = describe_region(roi, subject), open_any(mask_path(roi, subject))
    if not isinstance(image, SurfaceImage):
        require_same_kind(name, "volume", data, space.kind)
    assert isinstance(image, SurfaceImage)
    values, names = read_labels(image)
    numbers = [label for label in roi.labels or () if not isinstance(label, str)]
    words = [label for label in roi.labels or () if isinstance(label, str)]
    inside = labelled(image, values, names, words, name)
    if numbers or not words:
        inside |= _inside(values, replace(roi, labels=[*numbers]), subject)
    own = image.space.take(inside)
    if isinstance(space, Features) and not isinstance(own, Features) and any(names):
        own = as_parcels(image, values, names, inside)
    require_fit(name, own, data, space, whole=False, is_exact=image.is_exact)
    return own


def _surface_sphere(roi: Roi, space: Space, name: str) -> Space:
    """The whole of it, with the vertices that have no data."""
    if not (isinstance(space, Surface) and space.has_positions):
        raise InputError(f"{name}: the data have no coordinates. Give a 'mask', or set 'mesh'.")
    whole = replace(space, places=np.setdiff1d(space.layout.stored, space.wall))
    assert roi.center and roi.radius
    return whole.take(np.linalg.norm(whole.positions() - roi.center, axis=1) <= roi.radius + 1e-4)


def describe_region(roi: Roi, subject: str) -> str:
    shape = mask_path(roi, subject) if roi.mask else f"{roi.radius:g} mm at {roi.center}"
    return f"ROI '{roi.name}' ({shape})"


def _mask(roi: Roi, subject: str, grid: Grid) -> tuple[Bools, Grid]:
    image = open_volume(mask_path(roi, subject))
    require_position(image, grid)
    return _inside(without_noise(read_voxels(image)), roi, subject), Grid.of(image)


def _inside(values: Floats, roi: Roi, subject: str) -> Bools:
    if not values.any():
        raise InputError(f"{describe_region(roi, subject)} is empty: all its voxels are zero.")
    if not roi.labels:
        inside = marked(values, roi.threshold, describe_region(roi, subject))
    elif roi.threshold is not None:
        raise InputError(f"ROI '{roi.name}' has both 'labels' and 'threshold'. Remove one.")
    elif any(isinstance(label, str) for label in roi.labels):
        raise InputError(f"ROI '{roi.name}': a volume names no 'labels'. Give their numbers.")
    else:
        labels = np.rint(values)  # scaled integers are not exact
        if np.abs(values - labels).max() > 0.1:
            raise InputError(
                f"{describe_region(roi, subject)}: 'labels' needs an atlas of whole numbers, and "
                "this one has fractions. Resample an atlas to the nearest neighbour."
            )
        inside = np.isin(labels, roi.labels)
        if missing := sorted(set(roi.labels) - set(np.unique(labels[inside]))):
            raise InputError(
                f"{describe_region(roi, subject)}: no voxel has the label {missing[0]}. "
                f"Its labels run from {labels.min():.0f} to {labels.max():.0f}; correct 'labels'."
            )
    return inside


def _sphere(roi: Roi, grid: Grid) -> tuple[Bools, Grid]:
    """Return the sphere in a box of the grid's own lattice, which may pass the grid's edges."""
    assert roi.center and roi.radius
    inverse = np.linalg.inv(grid.affine)
    reach = np.ceil(roi.radius * np.linalg.norm(inverse[:3, :3], axis=1)).astype(int) + 1
    reach = np.minimum(reach, max(grid.shape))
    affine = grid.affine.copy()
    affine[:3, 3] = apply_affine(grid.affine, np.rint(apply_affine(inverse, roi.center)) - reach)
    box = Grid(tuple(2 * reach + 1), affine)
    points = apply_affine(affine, np.moveaxis(np.indices(box.shape, dtype=np.int16), 0, -1))
    return np.linalg.norm(points - roi.center, axis=-1) <= roi.radius + 1e-4, box


def _extent(grid: Grid) -> str:
    corners = np.indices((2, 2, 2)).reshape(3, -1).T * grid.shape - 0.5
    ranges = zip("xyz", apply_affine(grid.affine, corners).T, strict=True)
    return ", ".join(f"{axis} {mm.min():.0f} to {mm.max():.0f}" for axis, mm in ranges) + " mm"
