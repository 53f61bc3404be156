import numpy as np
import pytest

from voxdecode.inputs.images import open_volume, write_volume
from voxdecode.inputs.mni import NORMALISED_MM, mni_grid
from voxdecode.inputs.spaces import space_of, stated_space


@pytest.mark.parametrize(("preprocess", "expected"), [(True, "mni"), (False, "native")])
def test_runs_stated_to_be_native_are_in_mni_space_once_preprocessed(
    tmp_path, preprocess, expected
):
    grid, path = mni_grid(NORMALISED_MM), tmp_path / "sub-1_bold.nii.gz"
    write_volume(np.ones(grid.shape, bool), grid, path, is_mni=True)
    stated = stated_space({"space": "native", "preprocess": preprocess})
    assert space_of(open_volume(path), stated) == expected
