"""Find the mesh and the atlas that go with a folder's surface data."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from voxdecode.commands.drafts.draft import Draft, find_files
from voxdecode.data.surface import Surface
from voxdecode.errors import InputError
from voxdecode.inputs.surfaces.files import SurfaceImage
from voxdecode.inputs.surfaces.meshes import space_of_surface
from voxdecode.inputs.surfaces.paths import with_both_sides

ATLASES = (".dlabel.nii", ".label.gii", ".annot")
MESHES = ("midthickness", "graymid", "white", "pial")  # from the best
DEPTH = 6  # reaches derivatives/fmriprep/sourcedata/freesurfer/fsaverage/surf
TRIES = 8


def draft_on_surface(draft: Draft, folder: Path, image: SurfaceImage) -> Iterator[Draft]:
    """Yield an analysis of each atlas in the folder, and then a searchlight."""
    set_mesh(draft, folder, image)
    for atlas in _distinct(find_files(folder, ATLASES, DEPTH)):
        yield deepcopy(draft).set("atlas", atlas, "found in the folder: each parcel is a region")
    example = "atlas.{hemi}.label.gii"
    yield replace(draft, kind="searchlight").offer("atlas", example, "this needs `kind: roi`")


def set_mesh(draft: Draft, folder: Path, image: SurfaceImage) -> None:
    space = space_of_surface(image)
    if not isinstance(space, Surface) or space.has_positions:
        return
    files = find_files(folder, (".surf.gii", *(f"h.{name}" for name in MESHES)), DEPTH)
    for mesh in (each for name in MESHES for each in _distinct(f for f in files if name in f.name)):
        with suppress(InputError):
            space_of_surface(image, mesh)
            if space.native:
                mesh = re.sub(r"sub-[A-Za-z0-9]+", "sub-{subject}", mesh)
            draft.set("mesh", mesh, "found in the folder: distances and figures use it")
            return
    draft.offer("mesh", "{hemi}.midthickness.surf.gii", "needed for a searchlight and for figures")


def _distinct(files: Iterable[Path]) -> list[str]:
    """Take a few, and one subject's for all of theirs."""
    paths = [with_both_sides(file) for file in files]
    alike = {re.sub(r"sub-[A-Za-z0-9]+", "", path): path for path in reversed(paths)}
    return list(alike.values())[::-1][:TRIES]
