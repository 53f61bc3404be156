"""An image's values as columns of a space, whether it is a volume or on the surface."""

from collections.abc import Iterator, Sequence

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.grids import Grid, resample
from voxdecode.data.space import Space
from voxdecode.data.volume import Volume
from voxdecode.inputs.images import AnyImage, read_volumes
from voxdecode.inputs.spaces import space_of
from voxdecode.inputs.surfaces.files import SurfaceImage
from voxdecode.inputs.surfaces.meshes import space_of_surface


def whole_space(image: AnyImage, stated: str | None = None, mesh: str | None = None) -> Space:
    """Return every voxel or vertex of an image. `stated` and `mesh` are the config's keys."""
    if isinstance(image, SurfaceImage):
        return space_of_surface(image, mesh)
    grid = Grid.of(image)
    return Volume(np.arange(grid.size), grid, space_of(image, stated) == "mni")


def stored_at(image: AnyImage, space: Space) -> Ints:
    """Return where each column's nearest value is in one of the image's maps, or -1.

    Maps count their values as files store them, which is `ravel("F")`.
    """
    if isinstance(image, SurfaceImage):
        return image.space.columns_for(space)
    assert isinstance(space, Volume)
    own = Grid.of(image)
    stored = np.arange(own.size, dtype=float).reshape(own.shape, order="F")
    moved = resample(stored, own, space.grid, nearest=True).ravel()[space.places]
    return np.nan_to_num(moved, nan=-1).astype(np.intp)


def read_columns(images: Sequence[AnyImage], space: Space) -> Iterator[Floats]:
    """Yield the nearest values of each image of one map, with NaN where it has none."""
    layout, positions = None, np.empty(0, int)
    for image, values in zip(images, read_volumes(images), strict=True):
        own = image.space if isinstance(image, SurfaceImage) else Grid.of(image).key
        if own != layout:
            layout, positions = own, stored_at(image, space)
        yield np.where(positions >= 0, values.ravel("F")[positions], np.float32("nan"))
