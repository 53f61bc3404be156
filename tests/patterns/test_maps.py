import nibabel as nib
import numpy as np
import pytest
from nilearn.datasets import load_mni152_brain_mask
from nilearn.image import resample_to_img
from support.maps import AFFINE, SHAPE, Lab, save, write_table
from support.workflow import run_workflow

from voxdecode.errors import InputError
from voxdecode.inputs.maps.files import open_maps
from voxdecode.inputs.maps.samples import read_samples
from voxdecode.inputs.masks import reference_mask
from voxdecode.patterns import gram
from voxdecode.patterns.feature_matrix import write_features
from voxdecode.patterns.maps import masked_rows


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def masked(lab, **keys):
    """Return the features, each map's coverage and the mask."""
    given, problems, path = lab.analysis(**keys), [], lab.folder / "features.npy"
    maps = open_maps(read_samples(given["samples"]), given["mask"], problems)
    assert not problems
    coverage = write_features(masked_rows(maps), maps.mask.size, path, "lab")
    return np.load(path), coverage, maps.mask


def reoriented(volume):
    return nib.Nifti1Image(volume, AFFINE).as_reoriented([[1, -1], [0, 1], [2, -1]])


SAME_MAP = {
    "a b é.nii.gz": lambda v: nib.Nifti1Image(v, AFFINE),
    "nifti2.nii": lambda v: nib.Nifti2Image(v.astype("f8"), AFFINE),
    "pair.hdr": lambda v: nib.Nifti1Pair(v, AFFINE),
    "analyze.img": lambda v: nib.Spm2AnalyzeImage(v, AFFINE),
    "one_volume.nii": lambda v: nib.Nifti1Image(v[..., None], AFFINE),
    "rounded.nii": lambda v: nib.Nifti2Image(v, AFFINE + np.diag([1e-7, -1e-7, 1e-7, 0])),
    "flipped.nii": reoriented,
}


@pytest.mark.parametrize("name", SAME_MAP)
@pytest.mark.parametrize("keys", [{}, {"mask": None}])
def test_the_same_map_in_another_form_gives_the_same_features(lab, name, keys):
    clean, _, mask = masked(lab, **keys)
    np.testing.assert_array_equal(clean, lab.volumes[:, mask.inside])
    lab.samples[0]["path"] = name
    SAME_MAP[name](lab.volumes[0]).to_filename(lab.path(0))
    np.testing.assert_array_equal(masked(lab, **keys)[0], clean)


def test_scaled_integers(lab):
    nib.Nifti1Image(lab.volumes[0], AFFINE, dtype="i2").to_filename(lab.path(0))
    assert nib.load(lab.path(0)).dataobj.slope < 0.01
    np.testing.assert_allclose(masked(lab)[0][0], lab.volumes[0][lab.inside], atol=1e-4)


@pytest.mark.parametrize("missing", [np.nan, np.inf, 0])
def test_only_voxels_that_all_maps_cover_are_used(lab, missing):
    lab.volumes[::2, 1] = missing
    lab.volumes[3, :, 2:], lab.volumes[5] = missing, missing  # a poor map and an empty one
    for row, volume in enumerate(lab.volumes):
        save(lab.path(row), volume)
    features, coverage, _ = masked(lab)
    lab.inside[1] = False
    np.testing.assert_array_equal(features, np.delete(lab.volumes, [3, 5], 0)[:, lab.inside])
    assert coverage.covered[:6].tolist() == [0.75, 1, 0.75, 0.2, 0.75, 0]


def test_zeros_from_rounding_are_values(lab):
    for row, volume in enumerate(lab.volumes):
        save(lab.path(row), np.rint(2 * volume))
    np.testing.assert_array_equal(masked(lab)[0], np.rint(2 * lab.volumes)[:, lab.inside])


def test_another_grid_is_resampled_as_nilearn_does(lab):
    affine = np.array([[-5.0, 0, 0, 31], [0, 5, 0, -47], [0, 0, 5, -13], [0, 0, 0, 1]])
    save(lab.path(0), np.random.default_rng(1).random((12, 13, 10), np.float32), affine)
    expected = resample_to_img(lab.path(0), lab.folder / "mask.nii", interpolation="linear")
    np.testing.assert_allclose(masked(lab)[0][0], expected.get_fdata()[lab.inside], atol=1e-6)


@pytest.mark.parametrize("missing", [np.nan, 0])
def test_resampling_neither_spreads_a_gap_nor_blends_it_in(lab, missing):
    shifted, volume = AFFINE.copy(), np.full((4, 7, 5), 3.0)
    shifted[0, 3] += 2
    volume[2] = missing
    save(lab.path(0), volume, shifted)
    given = lab.analysis()
    row = next(masked_rows(open_maps(read_samples(given["samples"]), given["mask"], [])))
    np.testing.assert_allclose(row.reshape(4, -1).mean(axis=1), [3, np.nan, 3, np.nan])


def test_default_mask_is_nilearns_and_at_2_mm_for_mixed_grids(lab):
    np.testing.assert_array_equal(reference_mask(None).inside, load_mni152_brain_mask().get_fdata())
    assert masked(lab, mask=None)[2].grid.shape == SHAPE
    save(lab.path(0), lab.volumes[0], AFFINE @ np.diag([0.9, 0.9, 0.9, 1]))
    mask, expected = masked(lab, mask=None)[2], load_mni152_brain_mask(resolution=2)
    np.testing.assert_array_equal(mask.grid.affine, expected.affine)
    np.testing.assert_array_equal(mask.inside, expected.get_fdata())


def test_what_only_the_voxels_reveal_is_refused(lab):
    save(lab.path(5), lab.volumes[0])
    with pytest.raises(InputError, match=r"stop_02.nii: this image is a copy of .*go_01.nii"):
        masked(lab)
    for row, volume in enumerate(lab.volumes):
        save(lab.path(row), volume * ~lab.inside)
    with pytest.raises(InputError, match="every value of every sample is zero"):
        masked(lab)


def test_gram_is_float64_and_the_same_on_any_threads(tmp_path):
    features = np.random.default_rng(0).normal(1000, 1, (gram.ROWS + 70, gram.COLUMNS + 9))
    features = features.astype("f4")
    np.save(tmp_path / "x.npy", features)
    result = gram.gram_matrix(tmp_path / "x.npy")
    np.testing.assert_allclose(result, features.astype("f8") @ features.T, rtol=1e-13)
    np.testing.assert_array_equal(result, result.T)
    np.testing.assert_array_equal(result, gram.gram_matrix(tmp_path / "x.npy", threads=2))


def test_new_labels_rerun_neither_masking_nor_the_gram_matrix(lab):
    work = lab.folder / "results/lab/work"
    targets = ["results/lab/work/gram.npy", "results/lab/work/design.npz"]
    analysis = lab.analysis(subjects=["01", "03"])
    run_workflow(lab.folder, [analysis], *targets)
    kept = lab.volumes[[0, 1, 2, 3, 8, 9, 10, 11]][:, lab.inside].astype("f8")
    np.testing.assert_allclose(np.load(work / "gram.npy"), kept @ kept.T)

    lab.labels[3]["labels"] = "daydreaming"
    made = (work / "gram.npy").stat().st_mtime_ns
    write_table(lab.folder / "labels.tsv", lab.labels)
    run_workflow(lab.folder, [analysis], *targets)
    assert "daydreaming" in np.load(work / "design.npz")["labels"]
    assert (work / "gram.npy").stat().st_mtime_ns == made
