"""Motion as a confounds table, with fMRIPrep's names and units."""

import numpy as np
import pandas as pd
from nibabel.affines import apply_affine
from scipy.spatial.transform import Rotation

from voxdecode.arrays import Floats
from voxdecode.inputs.bold.confounds import MOTION, framewise_displacement


def motion_table(motion: dict[str, Floats], centre: Floats) -> pd.DataFrame:
    """For each `run` and volume, how far the head has moved since the first run's first volume.

    Angles are about `centre`. About the header's origin, which can lie outside the head, a small
    nod would also read as a large shift.
    """
    from_first = np.linalg.inv(next(iter(motion.values()))[0])
    tables = {run: _table(matrices @ from_first, centre) for run, matrices in motion.items()}
    return pd.concat(tables, names=["run", "volume"]).reset_index()


def _table(matrices: Floats, centre: Floats) -> pd.DataFrame:
    shifts = [apply_affine(matrix, centre) - centre for matrix in matrices]
    angles = Rotation.from_matrix(matrices[:, :3, :3]).as_euler("xyz")
    parameters = np.hstack([shifts, angles]).round(6)
    displacement = np.r_[np.nan, framewise_displacement(parameters)[1:]]
    return pd.DataFrame(parameters, columns=MOTION).assign(framewise_displacement=displacement)
