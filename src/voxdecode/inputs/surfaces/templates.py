"""What is known of the usual templates: fsaverage5's mesh, and its and fsLR's medial wall."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import nibabel
import numpy as np

from voxdecode.arrays import Ints
from voxdecode.data.greyordinates import SIDES
from voxdecode.data.mesh import Mesh

TEMPLATES = {10242: "fsaverage5", 32492: "fsLR"}  # by the vertices in each hemisphere


def template_of(n_vertices: set[int], named: str | None) -> str | None:
    """A file's `space` entity overrules the count, which other templates share."""
    template = TEMPLATES.get(min(n_vertices)) if len(n_vertices) == 1 else None
    return template if template and template.lower().startswith((named or "").lower()) else None


@cache
def fsaverage5_mesh(side: str) -> Mesh:
    """Midway between the white and the pial surface."""
    (white, faces), (pial, _) = _fsaverage5("white", side), _fsaverage5("pial", side)
    return Mesh((white + pial) / 2, faces)


@cache
def medial_wall(template: str, side: str) -> Ints:
    if template == "fsLR":
        lines = Path(__file__).with_name("fslr_wall.txt").read_text().splitlines()
        words = (word for line in lines if line.startswith(side) for word in line.split()[1:])
        ends = (map(int, word.split("-")) for word in words)
        return np.concatenate([np.arange(first, last + 1) for first, last in ends])
    # The flat map lacks the wall, and some slits, which are too narrow to have an inside.
    edges = fsaverage5_mesh(side).edges
    cut = ~np.isin(np.arange(edges.shape[0]), _fsaverage5("flat", side)[1])
    inside = cut & ~(edges @ ~cut)
    return np.flatnonzero(edges @ inside)


def _fsaverage5(name: str, side: str) -> Any:
    """Read one of nilearn's files, without the seconds that its import takes."""
    nilearn = find_spec("nilearn")
    assert nilearn and nilearn.origin
    folder = Path(nilearn.origin).parent / "datasets/data/fsaverage5"
    image: Any = nibabel.load(folder / f"{name}_{SIDES[side]}.gii.gz")
    return image.agg_data()
