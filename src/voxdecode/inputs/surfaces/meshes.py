"""The mesh and the medial wall that belong to a surface's data."""

import re
from dataclasses import replace
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from nibabel import freesurfer

from voxdecode.arrays import Floats, Ints
from voxdecode.data.greyordinates import SIDES
from voxdecode.data.mesh import Mesh
from voxdecode.data.space import Space
from voxdecode.data.surface import Surface
from voxdecode.errors import InputError
from voxdecode.inputs.bold.bids import entities_of
from voxdecode.inputs.surfaces.files import SurfaceImage, reading
from voxdecode.inputs.surfaces.paths import HEMI, existing_files, hemispheres

FSAVERAGE5 = 10242  # vertices in each hemisphere
DISTORTED = re.compile(r"(?<![a-z])(very.?)?(inflated|sphere|spherical|flat)(?![a-z])", re.I)


def mesh_path(mesh: str | None, subject: str) -> str | None:
    return mesh.replace("{subject}", subject) if mesh else None


def space_of_surface(image: SurfaceImage, mesh: str | None = None) -> Space:
    """Return an image's columns, on the user's mesh or else on fsaverage5 if they fit that."""
    space = image.space
    if not isinstance(space, Surface):
        return space
    counts = space.layout.n_vertices
    template = entities_of(Path(image.path).name).get("space", "fsaverage")
    space = replace(space, native=template == "fsnative")
    if set(counts.values()) == {FSAVERAGE5} and template.startswith("fsaverage"):
        space = replace(space, mesh=Mesh.joined([fsaverage5_mesh(side) for side in counts]))
        n_stored = np.count_nonzero(space.places < space.layout.n_cortical)
        if n_stored == space.layout.n_cortical:  # else the file has left out a wall of its own
            walls = [_fsaverage5_wall(side) + space.layout.span(side).start for side in counts]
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


@cache
def fsaverage5_mesh(side: str) -> Mesh:
    """Midway between the white and the pial surface."""
    (white, faces), (pial, _) = fsaverage5("white", side), fsaverage5("pial", side)
    points: Floats = (white + pial) / 2
    return Mesh(points, faces)


@cache
def _fsaverage5_wall(side: str) -> Ints:
    """The large hole that was cut to flatten the cortex; the others are slits."""
    from scipy.sparse.csgraph import connected_components

    cut = np.setdiff1d(np.arange(FSAVERAGE5), fsaverage5("flat", side)[1])
    holes = connected_components(fsaverage5_mesh(side).edges[cut][:, cut])[1]
    return cut[holes == np.bincount(holes).argmax()]


def fsaverage5(name: str, side: str) -> Any:
    """Read one of nilearn's files, without the seconds that its import takes."""
    nilearn = find_spec("nilearn")
    assert nilearn and nilearn.origin
    folder = Path(nilearn.origin).parent / "datasets/data/fsaverage5"
    image: Any = nibabel.load(folder / f"{name}_{SIDES[side]}.gii.gz")
    return image.agg_data()
