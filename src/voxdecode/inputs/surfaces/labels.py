"""The labels of a region or an atlas on the surface, with the names that their files give."""

from collections.abc import Sequence

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.data.features import Features
from voxdecode.data.space import Space
from voxdecode.data.surface import Surface
from voxdecode.errors import InputError, suggestion
from voxdecode.inputs.binary import without_noise
from voxdecode.inputs.names import name_key
from voxdecode.inputs.surfaces.files import SurfaceImage
from voxdecode.inputs.surfaces.formats import Names


def read_labels(image: SurfaceImage) -> tuple[Floats, list[Names]]:
    """Return (column,) values, and each file's names."""
    if image.n_maps > 1:
        raise InputError(
            f"{image.path}: it holds {image.n_maps} maps where one is needed. Save that one as "
            "its own file, with wb_command -cifti-merge or -label-merge."
        )
    values, names = image.read_named()
    return without_noise(values[0]), names


def labelled(
    image: SurfaceImage, values: Floats, names: list[Names], wanted: Sequence[str], region: str
) -> Bools:
    """Mark the columns whose labels have these names. Each file numbers its labels its own way."""
    files, inside = file_of_column(image), np.zeros(len(values), bool)
    for name in wanted:
        found = np.zeros_like(inside)
        for file, table in enumerate(names):
            keys = [key for key in table if key and name_key(table[key]) == name_key(name)]
            found |= (files == file) & np.isin(values, keys)
        if not found.any():
            known = [each for table in names for each in table.values()]
            fix = suggestion(name, known) if known else "It names none: give their numbers."
            raise InputError(f"{region}: no vertex has the label '{name}'. {fix}")
        inside |= found
    return inside


def file_of_column(image: SurfaceImage) -> Ints:
    if len(image.files) == 1:
        return np.zeros(len(image.space), int)
    assert isinstance(image.space, Surface)
    return np.repeat([0, 1], list(image.space.layout.n_vertices.values()))


def parcels_apart(image: SurfaceImage, labels: Ints, names: list[Names]) -> tuple[Ints, Names]:
    """Give the two files of a pair their own numbers and names, so no parcel spans the midline."""
    if len(names) == 1:
        return labels, names[0]
    is_right = file_of_column(image) == 1
    left, right = (
        np.unique(labels[side & (labels > 0)]).tolist() for side in (~is_right, is_right)
    )
    shift = max(left) if {*left} & {*right} else 0
    own = [
        {key: table.get(key) or str(key) for key in keys}
        for table, keys in zip(names, (left, right), strict=True)
    ]
    if {*own[0].values()} & {*own[1].values()}:
        own = [
            {k: f"{side} {name}" for k, name in t.items()}
            for side, t in zip("LR", own, strict=True)
        ]
    joined = own[0] | {key + shift: name for key, name in own[1].items()}
    return np.where(is_right & (labels > 0), labels + shift, labels), joined


def as_parcels(image: SurfaceImage, values: Floats, names: list[Names], inside: Bools) -> Features:
    """Return the labels that are inside, by the names that parcellated data have for them."""
    pairs = zip(file_of_column(image)[inside], np.rint(values[inside]).astype(int), strict=True)
    return Features.named([names[file].get(key, str(key)) for file, key in sorted(set(pairs))])


def off_the_wall(space: Space, owners: Ints) -> Ints:
    """Take the medial wall from the regions that span it. `owners` are (column,), or -1.

    Atlases differ on where it ends, so a region that merely touches it keeps its own border.
    """
    on_wall = np.ones(len(space), bool)
    on_wall[space.searchable()] = False
    owner, counts = np.unique(owners[on_wall], return_counts=True)
    return np.where(on_wall & np.isin(owners, owner[counts > on_wall.sum() / 4]), -1, owners)
