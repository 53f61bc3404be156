from dataclasses import replace

import nibabel as nib
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.heads import HAXBY_BOLD, Grid, Head, Spot, random_motion, rigid

from voxdecode.errors import InputError
from voxdecode.preprocess.confounds import motion_table
from voxdecode.preprocess.realign import realign

HEAD = Head(tilt=(12, -5, 6), scale=(0.92, 0.95, 0.9), warp_mm=4, seed=1)
OBLIQUE = Grid((64, 64, 36), (3, -3, 4), oblique=(-15, 4, 0))
STILL = np.tile(np.eye(4), (5, 1, 1))


def estimate(folder, *images):
    paths = [str(folder / f"run-{index}.nii") for index in range(len(images))]
    for image, path in zip(images, paths, strict=True):
        image.to_filename(path)
    motion, mean = realign(paths)
    return motion_table(dict(zip(paths, motion, strict=True)), mean.centre)


def worst_errors(table, true_motion):
    """In millimetres and degrees."""
    true = true_motion @ np.linalg.inv(true_motion[0])
    turns = Rotation.from_euler("xyz", table[["rot_x", "rot_y", "rot_z"]].to_numpy(copy=True))
    degrees = np.degrees((turns.inv() * Rotation.from_matrix(true[:, :3, :3])).magnitude())
    mm = np.linalg.norm(table[["trans_x", "trans_y", "trans_z"]] - true[:, :3, 3], axis=1)
    return mm.max(), degrees.max()


@pytest.mark.parametrize("grid", [HAXBY_BOLD, OBLIQUE], ids=["haxby", "oblique-flipped"])
def test_known_motion_is_recovered_within_and_between_runs(tmp_path, grid):
    first = random_motion(10, seed=1, mm=3, degrees=3)
    second = random_motion(10, seed=2) @ rigid((2, -5, 4), (5, -2, 3))
    runs = HEAD.bold(grid, first, noise=0.03), HEAD.bold(grid, second, noise=0.03, run=1)
    mm, degrees = worst_errors(estimate(tmp_path, *runs), np.concatenate([first, second]))
    print(f"worst errors: {mm:.3f} mm, {degrees:.3f} degrees")
    assert mm < 0.2 and degrees < 0.2


def test_a_session_with_another_grid_origin_and_pose_is_found(tmp_path):
    moved = rigid((4, 10, -8), (12, -6, 8)) @ STILL
    elsewhere = replace(HAXBY_BOLD, header_shift=(60, -90, 40))
    table = estimate(tmp_path, HEAD.bold(OBLIQUE, STILL), HEAD.bold(elsewhere, moved, run=1))
    true = np.concatenate([STILL, rigid(elsewhere.header_shift) @ moved])
    assert max(worst_errors(table, true)) < 0.2


def test_a_strong_activation_is_not_taken_for_motion(tmp_path):
    patterns = {"on": [Spot((-50, -21, 7), 25, seed=0, amplitude=0.2)]}
    run = HEAD.bold(HAXBY_BOLD, STILL, ["off", "off", "on", "on", "off"], patterns, noise=0.002)
    assert max(worst_errors(estimate(tmp_path, run), STILL)) < 0.005


def test_framewise_displacement_is_powers_and_starts_afresh_in_each_run():
    run = np.array([np.eye(4), rigid((1, -2, 0), (0, 0, np.degrees(0.01)))])
    table = motion_table({"a": run, "b": run}, centre=np.zeros(3))
    np.testing.assert_allclose(table["framewise_displacement"], [np.nan, 3.5, np.nan, 3.5])


def test_nan_outside_the_head_and_a_bright_first_volume_do_no_harm(tmp_path):
    motion = random_motion(5, seed=3)
    run = HEAD.bold(HAXBY_BOLD, motion)
    values = np.where(run.get_fdata() < 30, np.nan, run.get_fdata() * [1.6, 1.2, 1, 1, 1])
    assert max(worst_errors(estimate(tmp_path, nib.Nifti1Image(values, run.affine)), motion)) < 0.2


@pytest.mark.parametrize(("spread", "cause"), [(0, "is blank"), (1000, "could not be realigned")])
def test_a_damaged_volume_is_named(tmp_path, spread, cause):
    values = HEAD.bold(HAXBY_BOLD, STILL).get_fdata()
    values[..., 2] = spread * np.random.default_rng(0).random(HAXBY_BOLD.shape)
    with pytest.raises(InputError, match=rf"run-0\.nii: volume 3 of 5 {cause}"):
        estimate(tmp_path, HAXBY_BOLD.image(values))


@pytest.mark.parametrize("axis", [1, 2])
def test_a_run_whose_header_points_the_wrong_way_is_named(tmp_path, axis):
    run = HEAD.bold(HAXBY_BOLD, STILL)
    with pytest.raises(InputError, match=r"run-1\.nii: realignment to .*run-0\.nii failed"):
        estimate(tmp_path, run, HAXBY_BOLD.image(np.flip(run.get_fdata(), axis)))


@pytest.mark.parametrize(
    ("shape", "affine", "cause"),
    [
        ((40, 40, 1), np.diag([3, 3, 3, 1]), "needs 8 slices"),
        ((10, 10, 10), np.diag([25, 25, 25, 1]), "voxels of at most 8 mm"),
        ((40, 40, 40), np.diag([0.003, 0.003, 0.003, 1]), "not the size of a human head"),
        ((120, 30, 30), None, "which side is left"),
    ],
)
def test_headers_that_rule_out_registration_are_refused(tmp_path, shape, affine, cause):
    with pytest.raises(InputError, match=cause):
        estimate(tmp_path, nib.Nifti1Image(np.ones((*shape, 3), np.int16), affine))
