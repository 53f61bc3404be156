"""What counts as inside a mask, wherever one is read."""

import nibabel as nib
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from support.bids import SHAPE, TARGET, save_image, sphere, write_betas
from support.extraction import Extraction, refusal
from support.maps import Lab, save

from voxdecode.errors import InputError
from voxdecode.inputs.binary import marked
from voxdecode.inputs.images import read_mask
from voxdecode.inputs.mni import mni_template
from voxdecode.plan import make_plan

CUBE = np.pad(np.ones((3, 3, 3), np.float32), 8)
BLURRED = gaussian_filter(CUBE, 1.5) / gaussian_filter(CUBE, 1.5).max()
NOISE = np.random.default_rng(0).standard_normal(CUBE.shape).astype(np.float32)
LABELS = 1 + np.arange(CUBE.size, dtype=np.float32).reshape(CUBE.shape)


@pytest.mark.parametrize(
    "values",
    [
        CUBE + 1e-16 * NOISE,
        255 * CUBE + 1e-5 * NOISE,
        0.01 * CUBE,
        np.where(CUBE, 1, np.nan),
        CUBE * LABELS + 1e-4 * NOISE,  # an atlas
        CUBE * (3.1 + abs(NOISE)),  # a z map that was thresholded
    ],
)
def test_noise_is_zero(values):
    np.testing.assert_array_equal(marked(values, None, "m"), CUBE)


@pytest.mark.parametrize(
    "values", [BLURRED, 100 * BLURRED, np.rint(100 * BLURRED), np.rint(255 * BLURRED), NOISE]
)
def test_a_graded_map_needs_a_threshold(values):
    with pytest.raises(InputError, match=r"graded map.*`threshold: "):
        marked(values, None, "m")
    half = float(values.max()) / 2
    np.testing.assert_array_equal(marked(values, half, "m"), values >= half)
    with pytest.raises(InputError, match="no value reaches"):
        marked(values, 1000, "m")


def test_real_atlases_are_masks_and_real_probabilities_are_not(shared):
    for path in (shared / "data/atlases").glob("*.nii.gz"):
        values = nib.load(path).get_fdata(dtype=np.float32)
        np.testing.assert_array_equal(marked(values, None, "m"), np.rint(values) != 0)
    with pytest.raises(InputError, match="graded"):
        marked(np.rint(100 * mni_template("gm")[1][::2, ::2, ::2]), None, "m")


def test_a_blurred_brain_mask_keeps_its_size(tmp_path):
    np.testing.assert_array_equal(read_mask(save(tmp_path / "m.nii", BLURRED)), BLURRED >= 0.5)


def test_regions_and_search_masks(tmp_path):
    betas, inside = write_betas(tmp_path), sphere(TARGET, 4)
    graded = save_image(tmp_path / "graded.nii", np.where(inside, 0.9, 0.02))
    noisy = save_image(tmp_path / "noisy.nii", inside + np.full(SHAPE, 1e-16))
    assert "`threshold: 0.45`" in refusal(betas=betas, rois=[{"name": "r", "mask": graded}])
    for keys in ({"mask": noisy}, {"mask": graded, "threshold": 0.5}):
        assert Extraction(betas=betas, rois=[{"name": "r"} | keys]).region()[1]["n_voxels"] == 7
    ball = {"name": "r", "center": TARGET, "radius": 4, "threshold": 0.5}
    assert "not to a sphere" in refusal(betas=betas, rois=[ball])
    search = {"name": "a", "kind": "searchlight", "betas": betas, "search_mask": graded}
    with pytest.raises(InputError, match="graded"):
        make_plan({"analyses": [search]})
    make_plan({"analyses": [search | {"threshold": 0.5}]})


def test_the_mask_of_maps(tmp_path):
    lab = Lab(tmp_path)
    save(tmp_path / "mask.nii", lab.inside + np.float32(1e-16))
    assert lab.survey().n_voxels == 60
    save(tmp_path / "mask.nii", np.where(lab.inside, 0.7, 0.1).astype("f4"))
    assert "graded map" in lab.refusal()
    assert lab.survey(threshold=0.7).n_voxels == 60
