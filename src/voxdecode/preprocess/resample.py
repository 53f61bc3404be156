"""Take each raw volume to 3 mm MNI space in one interpolation, with no smoothing."""

from pathlib import Path

import nibabel as nib
import numpy as np
from nibabel.affines import apply_affine
from nibabel.openers import ImageOpener

from voxdecode.arrays import Bools, Floats
from voxdecode.inputs.bold.runs import Run
from voxdecode.inputs.mni import NORMALISED_MM
from voxdecode.preprocess.scans import Series
from voxdecode.preprocess.template import template
from voxdecode.preprocess.volumes import Volume, grown

MIN_SIGNAL = 0.1  # of the brain's median; below it lie bone, air and dropout


class Resampler:
    """Composes the warp and the coregistration, which `positions` holds, with each volume's motion.

    `mask` is the brain and a voxel around it, where there is signal and every volume has data.
    """

    def __init__(
        self, runs: list[Run], motion: dict[str, Floats], mean: Volume, positions: Volume
    ) -> None:
        self.motion, self.brain = motion, template("brain", NORMALISED_MM)
        mni = self.brain.points()
        axes = [positions.with_values(positions.values[..., k]).at(mni) for k in range(3)]
        points = np.stack(axes, axis=-1)
        self.mask = grown(self.brain, NORMALISED_MM)
        for run in runs:
            self.mask[self.mask] = self._always_seen(run, points[self.mask])
        signal = mean.at(points[self.mask])
        self.mask[self.mask] = signal > MIN_SIGNAL * np.median(signal)
        self.points = points[self.mask]

    def write(self, run: Run, path: str | Path) -> None:
        """Save one run, by cubic splines, with 0 outside the mask; a volume at a time."""
        values = np.zeros(self.brain.shape, np.float32, order="F")
        with ImageOpener(str(path), "wb") as file:
            self._header(run).write_to(file)
            for volume, matrix in zip(Series(run.bold), self.motion[run.name], strict=True):
                values[self.mask] = volume.at(apply_affine(matrix, self.points), order=3)
                file.write(values.tobytes(order="F"))

    def _header(self, run: Run) -> nib.Nifti1Header:
        header = nib.Nifti1Header()
        header.set_data_dtype(np.float32)
        header.set_data_shape((*self.brain.shape, len(self.motion[run.name])))
        header.set_sform(self.brain.affine, "mni")
        header.set_qform(self.brain.affine, "mni")
        header.set_zooms((*self.brain.voxel_mm, run.repetition_time))
        header.set_xyzt_units("mm", "sec")
        return header

    def _always_seen(self, run: Run, points: Floats) -> Bools:
        view, seen = next(iter(Series(run.bold))), np.ones(len(points), bool)
        for matrix in self.motion[run.name]:
            seen &= view.contains(apply_affine(matrix, points))
        return seen
