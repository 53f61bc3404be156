"""Spheres, masks and atlas labels, and the spaces that they must share with the images."""

import nibabel
import numpy as np
import pytest
from nibabel.affines import from_matvec
from nibabel.eulerangles import euler2mat
from support.bids import AFFINE, MNI, SHAPE, TARGET, save_image, sphere, write_bids, write_fmriprep
from support.extraction import Extraction, accuracy, refusal

from voxdecode.config.settings import Roi
from voxdecode.data.grids import Grid
from voxdecode.data.volume import Volume
from voxdecode.errors import InputError
from voxdecode.patterns.regions import place_rois

TILTED = from_matvec(euler2mat(x=0.02)) @ AFFINE
FINE = from_matvec(np.diag([-1, 1, 1]), [-10.5, -69.5, -25.5])  # four voxels to one, mirrored


def roi(**keys):
    return [{"name": "roi"} | keys]


def finer(values):
    return np.kron(values, np.ones((4, 4, 4)))[::-1]


def rewrite(study, affine, code):
    for path in study.glob("sub-*/func/*.nii.gz"):
        save_image(path, nibabel.load(path).get_fdata(), affine, code)


def test_a_sphere_holds_the_voxels_whose_centres_it_holds(original):
    region, facts = Extraction(bids=original, rois=roi(center=TARGET, radius=8)).region()
    np.testing.assert_array_equal(
        region.space.on_grid(np.ones(len(region.space), bool)), sphere(TARGET, 8)
    )
    assert (facts["n_voxels"], facts["coverage"]) == (33, 1)


def test_coverage_counts_what_the_view_and_the_brain_mask_cut_off(tmp_path):
    write_fmriprep(tmp_path)
    facts = Extraction(bids=tmp_path, rois=roi(center=[-56, -56, -8], radius=4)).region()[1]
    assert (facts["n_voxels"], facts["coverage"]) == (5, 5 / 7)
    with pytest.raises(InputError, match="outside the brain mask"):
        Extraction(bids=tmp_path, rois=roi(center=[-44, -56, -4], radius=1)).region()


def test_masks_and_atlases_may_be_on_another_grid(original, tmp_path):
    target = sphere(TARGET)
    atlas = np.where(target, 3 + np.indices(SHAPE)[0] % 2, 1)
    rois = [
        {"name": "nan", "mask": save_image(tmp_path / "a.nii", np.where(target, 1, np.nan))},
        {"name": "fine", "mask": save_image(tmp_path / "b.nii", finer(target)[..., None], FINE)},
        {
            "name": "atlas",
            "mask": save_image(tmp_path / "c.nii", finer(atlas), FINE),
            "labels": [3, 4],
        },
    ]
    found = Extraction(bids=original, rois=rois)
    for index in range(3):
        region, facts = found.region(index)
        np.testing.assert_array_equal(
            region.space.on_grid(np.ones(len(region.space), bool)), target
        )
        assert facts["coverage"] == 1


def test_each_subject_may_have_a_mask(study):
    write_bids(study, subjects=["02"], n_runs=2)
    rois = roi(mask=str(study / "sub-{subject}.nii"))
    save_image(study / "sub-01.nii", sphere(TARGET))
    assert "sub-02.nii: there is no such file" in refusal(bids=study, rois=rois)
    save_image(study / "sub-02.nii", sphere(TARGET, 4))
    assert Extraction("02", bids=study, rois=rois).region()[1]["n_voxels"] == 7


@pytest.mark.parametrize(
    ("center", "low", "high"), [([0, 0, 0], 0.55, 0.65), ([-26, -12, 34], 0, 0.06)]
)
def test_grey_matter_shares_of_the_two_white_matter_spheres(center, low, high):
    grid = Grid((61, 73, 61), from_matvec(3 * np.eye(3), [-90, -126, -72]))
    space = Volume.of(np.ones(grid.shape, bool), grid.affine, mni=True)
    _, facts = place_rois(space, [Roi("sphere", center=center, radius=12)], "01")
    assert low < facts["grey_matter"].item() < high


def test_grey_matter_is_given_only_in_mni_space(study):
    rewrite(study, AFFINE, "aligned")
    assert np.isnan(Extraction(bids=study).region()[1]["grey_matter"])
    assert Extraction(bids=study, space="MNI152").region()[1]["grey_matter"] > 0.5


@pytest.mark.parametrize(
    ("values", "affine", "keys", "message"),
    [
        (np.zeros(SHAPE), AFFINE, {}, "all its voxels are zero"),
        (np.ones(SHAPE), AFFINE, {"labels": [1, 7]}, "no voxel has the label 7"),
        (np.full(SHAPE, 0.5), AFFINE, {"labels": [1]}, "whole numbers"),
        (np.ones(SHAPE), np.eye(4), {}, "outside subject 01's field of view"),
        (np.ones(SHAPE), from_matvec(np.eye(3), [36, 0, 0]) @ AFFINE, {}, "not in the same space"),
        (np.ones((*SHAPE, 2)), AFFINE, {}, "holds 2 volumes"),
    ],
)
def test_unusable_masks_are_refused(original, tmp_path, values, affine, keys, message):
    mask = save_image(tmp_path / "mask.nii", values, affine)
    assert message in refusal(bids=original, rois=roi(mask=mask, **keys))


def test_unusable_spheres_are_refused(original):
    far, tiny = roi(center=[500, 0, 0], radius=9), roi(center=[-42, -54, -14], radius=1)
    assert "field of view (x -58 to -10," in refusal(bids=original, rois=far)
    assert "Make it larger" in refusal(bids=original, rois=tiny)


def test_mni_regions_on_images_as_scanned_are_refused(study, tmp_path):
    rewrite(study, TILTED, "scanner")
    atlas = roi(mask=save_image(tmp_path / "atlas.nii", finer(sphere(TARGET)), FINE))
    for keys in ({}, {"rois": atlas}):
        assert "Set `preprocess: true`" in refusal(bids=study, **keys)
    own = roi(mask=save_image(tmp_path / "own.nii", sphere(TARGET), TILTED))
    for keys in ({"rois": own}, {"space": "native"}):
        assert accuracy(Extraction(bids=study, **keys).region()[0]) > 0.95


def test_the_papers_spheres_on_raw_haxby_runs_are_refused(shared):
    spheres = roi(center=[0, 0, 0], radius=12, space="mni")
    assert "is in MNI space, but" in refusal(bids=shared / "data/haxby-slice", rois=spheres)


def test_an_atlas_label_on_real_runs(shared):
    haxby = shared / "data/haxby-25mm"
    path = haxby / "derivatives/masks/hoc.nii.gz"
    atlas = nibabel.load(path).get_fdata()
    label = int(np.bincount(atlas[atlas > 0].astype(int)).argmax())
    region, _ = Extraction(bids=haxby, rois=roi(mask=str(path), labels=[label])).region()
    np.testing.assert_array_equal(
        region.space.on_grid(np.ones(len(region.space), bool)), atlas == label
    )
    assert len(region.values) == 12 * 8 * 9


def test_spaces_in_file_names_must_agree(tmp_path):
    write_fmriprep(tmp_path, spaces=(MNI, "T1w"), subjects=("01", "02"), n_runs=2)
    assert "needs images in a standard space" in refusal(bids=tmp_path, space="T1w")
    mask = save_image(tmp_path / "space-T1w_mask.nii", finer(sphere(TARGET)), FINE)
    assert "Normalise the mask" in refusal(bids=tmp_path, space=MNI, rois=roi(mask=mask))
