import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
from nibabel.affines import apply_affine
from scipy import ndimage
from support.heads import HAXBY_BOLD, HAXBY_T1, Grid, Head, rigid
from threadpoolctl import threadpool_limits

from voxdecode.errors import InputError
from voxdecode.preprocess import greedy
from voxdecode.preprocess.coregister import coregister
from voxdecode.preprocess.normalise import EPI, T1, normalise
from voxdecode.preprocess.scans import read_anatomy
from voxdecode.preprocess.template import template
from voxdecode.preprocess.volumes import Volume

pytestmark = pytest.mark.xdist_group("registration")

HEAD = Head(tilt=(20, -9, 12), scale=(0.9, 0.95, 0.88), warp_mm=4, seed=1)
OBLIQUE_T1 = Grid((96, 124, 124), (-2, 2, -2), oblique=(-12, 5, 8), header_shift=(70, -110, 90))
# Commissure, ventricles, poles, and the auditory and temporal spheres on both sides.
LANDMARKS = np.array(
    [
        *[(0, 2, -4), (-12, 22, 6), (12, 22, 6), (0, -44, -32), (-20, 60, 10), (20, -94, 4)],
        *[(-46, -22, 8), (46, -22, 8), (-52, -54, -16), (52, -54, -16), (-36, -24, 60)],
    ]
)


def volume(image):
    return Volume(image.get_fdata(dtype=np.float32).squeeze(), image.affine)


def epi_of(head, grid=HAXBY_BOLD):
    return volume(head.bold(grid, [np.eye(4)]))


def with_header(scan, matrix):
    return Volume(scan.values, matrix @ scan.affine)


def in_brain(field):
    return field[template("brain", 2).values > 0.5]


def mni_errors(head, grid, positions):
    """Distances from the truth: at the landmarks, and in the whole brain."""
    reached = head.to_mni(positions.values - grid.header_shift)
    errors = positions.with_values(np.linalg.norm(reached - positions.points(), axis=-1))
    landmarks, brain = errors.at(LANDMARKS), in_brain(errors.values)
    print(f"landmarks {landmarks.max():.2f}, mean {brain.mean():.2f}", np.quantile(brain, 0.99))
    return landmarks, brain


def coregistration_error(fit, positions, t1_grid, epi_grid):
    points = in_brain(positions.values)
    true = points - t1_grid.header_shift + epi_grid.header_shift
    return np.linalg.norm(apply_affine(fit.matrix, points) - true, axis=1).max()


@pytest.fixture(scope="module")
def t1():
    return volume(HEAD.t1(OBLIQUE_T1))


@pytest.fixture(scope="module")
def positions(t1):
    return normalise(t1, T1, "t1.nii").positions


def test_a_known_warp_is_recovered_through_the_skull_on_an_oblique_flipped_grid(positions):
    landmarks, brain = mni_errors(HEAD, OBLIQUE_T1, positions)
    assert landmarks.max() < 1.5
    assert np.quantile(brain, 0.99) < 3


def test_without_a_t1_the_mean_epi_recovers_it():
    landmarks, brain = mni_errors(HEAD, HAXBY_BOLD, normalise(epi_of(HEAD), EPI, "").positions)
    assert landmarks.max() < 3
    assert brain.mean() < 1.5


@pytest.mark.parametrize(
    "grid",
    [HAXBY_BOLD, Grid((72, 72, 14), (3, 3, 3), (10, 0, 0), OBLIQUE_T1.header_shift)],
    ids=["haxby-far-from-the-t1", "slab"],
)
def test_the_epi_is_coregistered(t1, positions, grid):
    fit = coregister(epi_of(HEAD, grid), t1, positions, "t1.nii")
    assert coregistration_error(fit, positions, OBLIQUE_T1, grid) < 1


@pytest.mark.parametrize(
    ("header", "cause"),
    [(np.diag([-1, 1, 1, 1]), "Left and right"), (rigid(degrees=(90, 0, 0)), "does not line up")],
    ids=["mirrored", "on-its-back"],
)
def test_a_failed_coregistration_stops_with_its_cause(t1, positions, header, cause):
    with pytest.raises(InputError, match=rf"t1\.nii: coregistering .* failed.*{cause}"):
        coregister(with_header(epi_of(HEAD), header), t1, positions, "t1.nii")


def test_a_t1_that_faces_backwards_stops_with_its_cause(t1):
    with pytest.raises(InputError, match=r"t1\.nii: normalising the T1 .* does not line up"):
        normalise(with_header(t1, rigid(degrees=(0, 0, 180))), T1, "t1.nii")


@pytest.mark.slow
def test_a_slab_cannot_be_normalised_alone():
    with pytest.raises(InputError, match=r"covers \d+% of the brain.*Give this subject a T1"):
        normalise(epi_of(HEAD, Grid((72, 72, 14), (3, 3, 3))), EPI, "bold.nii")


@pytest.mark.slow
def test_strong_coil_shading_does_not_move_the_coregistration(t1, positions):
    epi = epi_of(HEAD)
    offsets = epi.points() - epi.centre
    shading = np.exp(-0.006 * offsets[..., 1] + 8e-5 * (offsets**2).sum(axis=-1))
    fit = coregister(epi.with_values(epi.values * shading), t1, positions, "t1.nii")
    assert coregistration_error(fit, positions, OBLIQUE_T1, HAXBY_BOLD) < 1


def test_the_library_repeats_whatever_the_threads():
    fixed, region = template("t1", 6), template("brain", 6).values > 0.5
    moving = fixed.onto(fixed, apply_affine(rigid((2, 1, -2), (2, 0, 3)), fixed.points()))
    found, before = [], sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()
    for threads in (1, 2):
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads)
        with threadpool_limits(threads):
            matrix = greedy.linear(fixed, moving, region, 12, greedy.LOCAL_CORRELATION)
            found.append((matrix, greedy.nonlinear(fixed, moving, region, 8, "5x5")))
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(before)
    np.testing.assert_equal(*found)
    assert np.abs(found[0][1]).max() > 1


@pytest.fixture(scope="module")
def real(shared):
    t1, epi = (
        read_anatomy(str(shared / "data" / "anatomy" / f"{name}.nii.gz"))
        for name in ("chris_t1", "fmri_pitch")
    )
    return t1, epi, normalise(t1, T1, "chris_t1")


def test_a_real_t1_lands_with_its_scalp_outside_the_templates_brain(real):
    image, brain = real[2].image, template("brain", 2).values > 0.5
    assert np.corrcoef(image.values[brain], template("t1", 2).values[brain])[0, 1] > 0.65
    # Just outside the brain there must be dark fluid and bone, rather than more brain.
    rim = ndimage.binary_dilation(brain, iterations=2) & ~ndimage.binary_dilation(brain)
    assert np.median(image.values[rim]) < 0.5 * np.median(image.values[brain])


def test_a_real_epi_fills_the_real_t1s_brain(real):
    t1, epi, normalised = real
    fit = coregister(epi, t1, normalised.positions, "chris_t1")
    points = apply_affine(fit.matrix, in_brain(normalised.positions.values))
    assert (epi.at(points[epi.contains(points)]) > epi.values.mean()).mean() > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("recipe", [T1, EPI], ids=["t1", "epi"])
def test_a_real_scan_lands_in_the_same_place_when_tilted_scaled_and_reordered(real, recipe):
    scan = real[0] if recipe is T1 else real[1]
    change = rigid((80, -120, 100), (-25, 12, -15)) @ np.diag([1.05, 0.94, 1.03, 1])
    image = nib.Nifti1Image(scan.values, change @ scan.affine)
    changed = volume(image.as_reoriented([[2, -1], [0, 1], [1, 1]]))
    before, after = (normalise(each, recipe, "").positions.values for each in (scan, changed))
    errors = in_brain(np.linalg.norm(apply_affine(change, before) - after, axis=-1))
    print(f"mean {errors.mean():.2f}", np.quantile(errors, 0.99))
    assert errors.mean() < 1 and np.quantile(errors, 0.99) < 3


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_random_heads_in_haxbys_geometry(seed):
    rng = np.random.default_rng(seed)
    tilt, shift = rng.uniform(-1, 1, (2, 3)) * [(35, 15, 15), (4, 15, 20)]
    head = Head(tuple(tilt), tuple(shift), tuple(rng.uniform(0.8, 1, 3)), warp_mm=4, seed=seed)
    t1, epi = volume(head.t1(HAXBY_T1, noise=0.05)), epi_of(head)
    by_t1, by_epi = normalise(t1, T1, ""), normalise(epi, EPI, "")
    fit = coregister(epi, t1, by_t1.positions, "")
    error = coregistration_error(fit, by_t1.positions, HAXBY_T1, HAXBY_BOLD)
    print(f"coregistration {error:.2f}", by_t1.agreement, by_epi.agreement, fit.agreement)
    assert error < 1
    assert mni_errors(head, HAXBY_T1, by_t1.positions)[0].max() < 3
    assert mni_errors(head, HAXBY_BOLD, by_epi.positions)[0].max() < 3
