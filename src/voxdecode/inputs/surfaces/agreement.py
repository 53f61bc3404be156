"""Refuse files that cannot be laid on each other, and say why."""

from voxdecode.data.features import Features
from voxdecode.data.greyordinates import SIDES
from voxdecode.data.space import Space
from voxdecode.data.surface import Surface
from voxdecode.errors import InputError
from voxdecode.inputs.surfaces.paths import HEMI

KINDS = {"volume": "a volume", "surface": "on the surface", "features": "parcellated"}


def require_same_kind(name: str, kind: str, other_name: str, other_kind: str) -> None:
    if kind != other_kind:
        raise InputError(
            f"{name} is {KINDS[kind]}, and {other_name} {KINDS[other_kind]}. "
            "Surfaces, parcels and volumes cannot be mixed in one analysis: give files of one kind."
        )


def require_fit(
    name: str, own: Space, other_name: str, other: Space, whole: bool = True, is_exact: bool = True
) -> None:
    """A file must have the other's density, and all of its parts or, unless `whole`, one."""
    require_same_kind(name, own.kind, other_name, other.kind)
    if isinstance(own, Features) and isinstance(other, Features):
        absent = other.names[own.columns_for(other) < 0]
        if len(absent) and (whole or len(absent) == len(other)):
            raise InputError(
                f"{name} lacks the parcel '{absent[0]}' of {other_name}. Use one parcellation."
            )
    if not (isinstance(own, Surface) and isinstance(other, Surface)):
        return
    mine, theirs = own.layout.n_vertices, other.layout.n_vertices
    for side in (side for side in mine if side in theirs):
        if mine[side] > theirs[side] or (is_exact and mine[side] < theirs[side]):
            raise InputError(
                f"{name} differs in density from {other_name}: {'' if is_exact else 'at least '}"
                f"{mine[side]:,} vertices in the {SIDES[side]} hemisphere, against "
                f"{theirs[side]:,}. Resample it to the same mesh."
            )
    lacking = [part for part in _parts(other) if part not in _parts(own)]
    if lacking and (whole or lacking == _parts(other)):
        fix = f"Write {HEMI} in the path, to read both." if len(mine) == 1 else "Use files alike."
        raise InputError(
            f"{name} holds the {' and the '.join(_parts(own))}, and lacks the {lacking[0]}, "
            f"unlike {other_name}. {fix}"
        )


def require_both_sides(name: str, own: Space, other_name: str, other: Space) -> None:
    """An atlas of one hemisphere would quietly leave out half of the brain."""
    assert isinstance(own, Surface) and isinstance(other, Surface)
    for side in other.layout.n_vertices.keys() - own.layout.n_vertices.keys():
        raise InputError(
            f"{name} lacks the {SIDES[side]} hemisphere, unlike {other_name}. Write {HEMI} in its "
            "path, to read both."
        )


def require_alike(name: str, own: Space, other_name: str, other: Space) -> None:
    """Two files of data must have the same parts."""
    if own is not other:
        require_fit(name, own, other_name, other)
        require_fit(other_name, other, name, own)


def _parts(space: Surface) -> list[str]:
    cortex = [f"{SIDES[side]} hemisphere" for side in space.layout.n_vertices]
    return [*cortex, "subcortex"] if space.layout.grid else cortex
