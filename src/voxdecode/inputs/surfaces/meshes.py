"""The mesh and the medial wall that belong to a surface's data."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from nibabel import freesurfer

from voxdecode.data.greyordinates import SIDES
from voxdecode.data.mesh import Mesh
from voxdecode.data.space import Space
from voxdecode.data.surface import Surface
from voxdecode.errors import InputError
from voxdecode.inputs.bold.bids import entities_of
from voxdecode.inputs.surfaces.files import SurfaceImage, reading
from voxdecode.inputs.surfaces.paths import HEMI, existing_files, hemispheres
from voxdecode.inputs.surfaces.templates import fsaverage5_mesh, medial_wall, template_of

DISTORTED = re.compile(r"(?<![a-z])(very.?)?(inflated|sphere|spherical|flat)(?![a-z])", re.I)


def mesh_path(mesh: str | None, subject: str) -> str | None:
    return mesh.replace("{subject}", subject) if mesh else None


def require_no_mesh(mesh: str | None) -> None:
    if mesh:
        raise InputError(
            "'mesh' is for data on the surface, and these are volumes. Remove the key, or choose "
            "GIFTI or CIFTI files, as in `space: fsLR`."
        )


def space_of_surface(image: SurfaceImage, mesh: str | None = None) -> Space:
    """Return an image's columns, on the user's mesh or else on fsaverage5 if they fit that."""
    space = image.space
    if not isinstance(space, Surface):
        return space
    counts = space.layout.n_vertices
    named = entities_of(Path(image.path).name).get("space")
    space, template = (
        replace(space, native=named == "fsnative"),
        template_of({*counts.values()}, named),
    )
    if template == "fsaverage5":
        space = replace(space, mesh=Mesh.joined([fsaverage5_mesh(side) for side in counts]))
    # A file that leaves out some vertices has drawn its own wall.
    if template and (space.places < space.layout.n_cortical).sum() == space.layout.n_cortical:
        walls = [medial_wall(template, side) + space.layout.span(side).start for side in counts]
        space = replace(space, wall=np.concatenate(walls))
    if not (mesh and counts):
        return space
    halves = read_mesh(mesh)
    for side, count in counts.items():
        if side not in halves:
            raise InputError(
                f"{mesh}: this mesh lacks the {SIDES[side]} hemisphere, which {image.path} has. "
                f"Write {HEMI} in its path, to stand for L and R."
            )
        if len(halves[side].points) != count:
            raise InputError(
                f"{mesh}: the mesh has {len(halves[side].points):,} {SIDES[side]} vertices, and "
                f"{image.path} has {count:,}. Give the 'mesh' of the data's own density."
            )
    return replace(space, mesh=Mesh.joined([halves[side] for side in counts]))


@lru_cache(1)
def read_mesh(path: str) -> dict[str, Mesh]:
    """Read GIFTI or FreeSurfer surfaces, by hemisphere."""
    files = existing_files(path)
    meshes, structures = zip(*map(_read_half, files), strict=True)
    return dict(zip(hemispheres(files, list(structures)), meshes, strict=True))


def _read_half(file: Path) -> tuple[Mesh, str]:
    about: dict[str, str] = {}
    with reading(file):
        if file.name.lower().endswith((".gii", ".gii.gz")):
            image: Any = nibabel.load(file)
            arrays = [image.get_arrays_from_intent(name) for name in ("pointset", "triangle")]
            if not all(arrays):
                raise InputError(f"{file}: it holds no mesh. Give a .surf.gii file as 'mesh'.")
            points, faces = (each[0].data for each in arrays)
            about = {**image.meta, **arrays[0][0].meta}
        else:
            points, faces = freesurfer.read_geometry(file)
        if not (np.isfinite(points).all() and 0 <= faces.min() <= faces.max() < len(points)):
            raise ValueError("its triangles do not fit its vertices")
    shape = about.get("GeometricType") or file.name
    if found := DISTORTED.search(shape):
        raise InputError(
            f"{file}: this mesh is {found[0].lower().replace('sphere', 'a sphere')}, so distances "
            "on it are not those of the cortex. Give the midthickness surface as 'mesh'."
        )
    return Mesh(points, faces), about.get("AnatomicalStructurePrimary", "")
