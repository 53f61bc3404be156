"""An image of labels, each of which is a parcel, and its parcels among the columns of a space."""

from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.features import Features
from voxdecode.data.grids import Grid
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.data.space import Space
from voxdecode.data.volume import Volume
from voxdecode.errors import InputError
from voxdecode.inputs.atlas_names import parcel_names, read_names
from voxdecode.inputs.images import open_any, open_volume, read_voxels, require_position
from voxdecode.inputs.limits import MAX_PARCELS
from voxdecode.inputs.masks import Mask
from voxdecode.inputs.surfaces.agreement import require_both_sides, require_fit
from voxdecode.inputs.surfaces.files import SurfaceImage, open_surface
from voxdecode.inputs.surfaces.labels import off_the_wall, parcels_apart, read_labels
from voxdecode.inputs.surfaces.paths import is_surface


@dataclass(frozen=True)
class Atlas:
    path: str
    space: Space  # the labelled places
    parcel_of: Ints  # (column of that space,)
    labels: Ints  # (parcel,) the values in the image, ascending
    names: list[str]  # (parcel,), all different

    def parcel_at(self, space: Space) -> Ints:
        """Return the parcel that holds each column's centre, or -1."""
        if self._names_features(space):
            return Features.named(self.names).columns_for(space)
        self.require_space_of(space)
        return off_the_wall(space, np.append(self.parcel_of, -1)[self.space.columns_for(space)])

    def parcels(self, space: Space) -> Neighbourhoods:
        """Return every parcel's columns. A parcel that the space misses is empty."""
        owners = self.parcel_at(space)
        columns = np.argsort(owners, kind="stable")[(owners < 0).sum() :]
        sizes = np.bincount(owners[columns], minlength=len(self.names))
        return Neighbourhoods.of_sizes(sizes, columns, self.names)

    def coverage(self, space: Space) -> Floats:
        """Return the share of each parcel that lies in the space's columns."""
        if self._names_features(space):
            return 1.0 * (space.columns_for(Features.named(self.names)) >= 0)
        covered = space.columns_for(self.space) >= 0
        return np.bincount(self.parcel_of, covered) / np.bincount(self.parcel_of)

    def _names_features(self, space: Space) -> bool:
        """Whether these are the data of its parcels, one value for each."""
        is_dense = not isinstance(self.space, Features)
        return is_dense and isinstance(space, Features) and bool({*self.names} & {*space.names})

    def require_space_of(self, space: Space) -> None:
        own = self.space
        if not (isinstance(own, Volume) and isinstance(space, Volume)):
            image = open_any(self.path)
            is_exact = not isinstance(image, SurfaceImage) or image.is_exact
            require_fit(f"the atlas {self.path}", own, "the data", space, False, is_exact)
            if isinstance(image, SurfaceImage) and is_exact and not image.is_cifti:
                require_both_sides(f"the atlas {self.path}", own, "the data", space)
            return
        require_position(open_volume(self.path), space.grid)
        if not Mask(self.path, own.grid, own.on_grid(np.ones(len(own), bool))).shares_space(
            space.grid
        ):
            raise InputError(
                f"{self.path}: the atlas is not in the same space as the images. Register it to "
                "them, or repair its affine."
            )


def read_atlas(path: str, names: str | None = None) -> Atlas:
    """Read an atlas, and name its parcels from a table if there is one."""
    if is_surface(path):
        return _surface_atlas(open_surface(path), names)
    image = open_volume(path)
    values = np.nan_to_num(read_voxels(image), posinf=0, neginf=0)
    inside = np.abs(values) > 1e-3
    space = Volume(np.flatnonzero(inside), Grid.of(image))
    labels, parcel_of = np.unique(_whole_numbers(values[inside], path), return_inverse=True)
    known = read_names(names, labels.tolist()) if names else {}
    return Atlas(path, space, parcel_of, labels, parcel_names(labels.tolist(), known))


def _surface_atlas(image: SurfaceImage, table: str | None) -> Atlas:
    values, names = read_labels(image)
    inside, numbers = values != 0, np.zeros(len(values), int)
    numbers[inside] = _whole_numbers(values[inside], image.path)
    if table:
        names = [read_names(table, np.unique(numbers[inside]).tolist())] * len(names)
    numbers, known = parcels_apart(image, numbers, names)
    labels, parcel_of = np.unique(numbers[inside], return_inverse=True)
    named = parcel_names(labels.tolist(), {key: name for key, name in known.items() if name})
    return Atlas(image.path, image.space.take(inside), parcel_of, labels, named)


def _whole_numbers(values: Floats, path: str) -> Ints:
    labels = np.rint(values).astype(int)  # scaled integers are not exact
    if not len(labels):
        raise InputError(f"{path}: the atlas is empty: all its values are zero.")
    if np.abs(values - labels).max() > 0.1 or labels.min() < 1:
        raise InputError(
            f"{path}: an atlas holds whole numbers from 1, with 0 outside the parcels, and this "
            "one has fractions or negative values. Use the atlas's image of labels, and resample "
            "it only to the nearest neighbour."
        )
    if (count := len(np.unique(labels))) > MAX_PARCELS:
        raise InputError(
            f"{path}: it has {count:,} different values; the limit is {MAX_PARCELS:,} parcels. "
            "Check that it is an image of labels."
        )
    return labels
