"""What an image's name and header say about the space that it is in."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
from nibabel.affines import apply_affine, obliquity

from voxdecode.config.settings import (
    WithinAnalysis,
)
from voxdecode.data.grids import Grid
from voxdecode.inputs.bold.bids import entities_of

Space = Literal["mni", "native", "unknown"]
NATIVE_SPACES = ("native", "t1w", "t2w", "anat", "func", "boldref", "sbref", "individual", "orig")
SCANNER_CODE, MNI_CODE = 1, 4  # NIfTI's
# The boxes of SPM, FSL, AFNI and fMRIPrep have their centres here. A scanner's is near zero.
MNI_CENTRE, MNI_CENTRE_SLACK = (0, -18, 13), (5, 5, 10)


def space_of(image: Any, stated: str | None = None) -> Space:
    """Trust the file's space entity, then the space that the config states, then the header."""
    named = entities_of(Path(image.get_filename()).name).get("space") or stated
    if named:
        is_native = named.lower() in NATIVE_SPACES
        return "mni" if named.lower().startswith("mni") else "native" if is_native else "unknown"
    grid = Grid.of(image)
    centre = apply_affine(grid.affine, (np.array(grid.shape) - 1) / 2)
    code = int(image.header.get("sform_code", 0)) or int(image.header.get("qform_code", 0))
    in_mni_box = (np.abs(centre - MNI_CENTRE) <= MNI_CENTRE_SLACK).all() and not is_oblique(grid)
    if code == MNI_CODE or in_mni_box:
        return "mni"
    return "native" if code == SCANNER_CODE else "unknown"


def stated_space(analysis: WithinAnalysis) -> str | None:
    """The key `space` speaks of the files as given, and preprocessing moves them to MNI space."""
    return None if analysis.preprocess else analysis.space


def is_oblique(grid: Grid) -> bool:
    """No template is tilted."""
    return bool(obliquity(grid.affine).max() > np.radians(0.1))
