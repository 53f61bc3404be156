"""The MNI152 template (ICBM 2009a, symmetric, as nilearn ships it), and its usual grid."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
from nibabel.affines import from_matvec

from voxdecode.arrays import Floats
from voxdecode.data.grids import Grid
from voxdecode.inputs.images import open_volume, read_voxels

MNI_TEMPLATE = "datasets/data/mni_icbm152_{}_tal_nlin_sym_09a_converted.nii.gz"
NORMALISED_MM = 3  # the voxels of preprocessed runs


def mni_template(name: str) -> tuple[Grid, Floats]:
    """Read nilearn's "t1" or "gm" map, from 0 to 1, without the seconds that its import takes."""
    nilearn = find_spec("nilearn")
    assert nilearn and nilearn.origin
    template = open_volume(Path(nilearn.origin).parent / MNI_TEMPLATE.format(name))
    values = read_voxels(template)
    return Grid.of(template), values / values.max()


def mni_grid(mm: int) -> Grid:
    """The usual box, whose voxels mirror each other about x = 0: 61 x 73 x 61 at 3 mm."""
    shape = tuple(side // mm + 1 for side in (180, 216, 180))
    return Grid(shape, from_matvec(mm * np.eye(3), [-90, -126, -72]))
