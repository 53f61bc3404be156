"""A coarse brain in MNI space, on which data are simulated."""

from pathlib import Path

import nibabel as nib
import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy import ndimage

from voxdecode.arrays import Floats
from voxdecode.inputs.mni import mni_template

NOISE_SIGMA_VOXELS = 0.8


class Brain:
    """The MNI152 template at a coarse resolution. Values on it have the shape (..., voxel)."""

    def __init__(self, voxel_mm: int) -> None:
        grid, template = mni_template("t1")
        # The template has 1 mm voxels; this box leaves a small margin around the brain.
        corner, box = (20, 22, 0), template[20:178, 22:214, :160]
        self.affine = grid.affine @ from_matvec(voxel_mm * np.eye(3), corner)
        self.t1 = ndimage.uniform_filter(box, voxel_mm)[::voxel_mm, ::voxel_mm, ::voxel_mm]
        self.inside = self.t1 > 0.2
        self.positions = apply_affine(self.affine, np.argwhere(self.inside))

    def distance(self, center: tuple[int, int, int]) -> Floats:
        return np.linalg.norm(self.positions - center, axis=1)

    def smooth_noise(self, rng: np.random.Generator, count: int) -> Floats:
        """Return `count` independent fields of unit variance: (count, voxel)."""
        white = rng.standard_normal((count, *self.inside.shape), np.float32)
        fields = ndimage.gaussian_filter(white, NOISE_SIGMA_VOXELS, axes=(1, 2, 3), mode="wrap")
        return fields[:, self.inside] / fields.std()

    def save(self, values: np.ndarray, path: Path, repetition_time: float = 1.0) -> None:
        """Write (voxel,) as a volume or (time, voxel) as a run, zero outside the brain."""
        volumes = np.zeros(self.inside.shape + values.shape[:-1], values.dtype, order="F")
        volumes[self.inside] = values.T
        image = nib.Nifti1Image(volumes, self.affine)
        image.set_sform(self.affine, "mni")
        image.header.set_xyzt_units("mm", "sec")
        image.header["pixdim"][4] = repetition_time
        image.header["descrip"] = "simulated by voxdecode"
        nib.save(image, path)
