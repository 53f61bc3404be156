"""`voxdecode predict neurosynth`, built from a mirror on disk."""

import argparse
import io
from contextlib import redirect_stdout

import nibabel
import numpy as np
import pytest
from nilearn.datasets import load_sample_motor_activation_image
from scipy.ndimage import gaussian_filter

from voxdecode.commands import predict
from voxdecode.data.grids import Grid, resample
from voxdecode.data.pooling import Pooling
from voxdecode.data.volume import Volume
from voxdecode.errors import InputError
from voxdecode.inputs.mni import mni_grid
from voxdecode.sources.neurosynth.authors import LARGEST_GROUP, author_groups
from voxdecode.tidy import read_tidy

pytestmark = pytest.mark.xdist_group("neurosynth")


def run(*words):
    parser = argparse.ArgumentParser()
    predict.add_arguments(parser)
    with redirect_stdout(io.StringIO()) as printed:
        predict.main(parser.parse_args(["neurosynth", *map(str, words)]))
    return read_tidy(io.StringIO(printed.getvalue()))


@pytest.fixture(scope="module")
def motor():
    return load_sample_motor_activation_image()


@pytest.fixture(scope="module")
def ranked(shared, motor, tmp_path_factory):
    """Once built, the decoder needs no mirror."""
    cache = tmp_path_factory.mktemp("cache")
    run(motor, "--cache", cache, "--mirror", shared / "data")
    return lambda *words: run(*words, "--cache", cache, "--mirror", cache / "nowhere")


def saved(path, values, affine):
    nibabel.Nifti1Image(values.astype("f4"), affine).to_filename(path)
    return path


def test_a_button_press_is_movement_and_other_topics_rank_apart(ranked, motor):
    table = ranked(motor)
    assert table["label"][0] == "17 movement" and table["predicted"][0] == 1
    assert sorted(label[:2] for label in table["label"]) == [f"{n:02}" for n in range(50)]
    assert (table["kind"] == "process").is_monotonic_decreasing


@pytest.mark.parametrize(
    ("peak", "topic"), [((56, -20, 4), "06"), ((10, 10, -8), "07"), ((26, -44, -10), "41")]
)
def test_one_blob_in_an_otherwise_empty_map(ranked, tmp_path, peak, topic):
    grid = mni_grid(3)
    points = nibabel.affines.apply_affine(grid.affine, np.moveaxis(np.indices(grid.shape), 0, -1))
    points[..., 0] = abs(points[..., 0])
    blob = np.linalg.norm(points - peak, axis=-1) < 9
    assert ranked(saved(tmp_path / "blob.nii", blob, grid.affine))["label"][0][:2] == topic


def test_scale_grid_smoothness_and_coverage_hardly_matter(ranked, motor, tmp_path):
    image, fine = nibabel.load(motor), mni_grid(2)
    values = image.get_fdata()
    cut = values.copy()
    cut[:, :, :10] = 0
    forms = {
        "scaled": (1000 * values, image.affine, 1e-5),
        "fine": (resample(values, Grid.of(image), fine), fine.affine, 0.1),
        "smooth": (gaussian_filter(values, 1) * (values != 0), image.affine, 0.1),
        "cut": (cut, image.affine, 0.2),
    }
    expected = ranked(motor).set_index("label")["score"]
    for name, (volume, affine, tolerance) in forms.items():
        scores = ranked(saved(tmp_path / f"{name}.nii", volume, affine)).set_index("label")["score"]
        assert (scores - expected).abs().max() < tolerance, name


def test_the_report_credits_neurosynth_and_replaces_no_map(ranked, motor, tmp_path):
    ranked(motor, "--report", tmp_path / "map.html")
    page = (tmp_path / "map.html").read_text()
    assert all(text in page for text in ("Open Database", "model-labelled", "reverse inference"))
    (tmp_path / "first.nii").write_text("precious")
    with pytest.raises(InputError, match="not a page"):
        ranked(motor, "--report", tmp_path / "first.nii")


def test_a_mirror_with_other_contents_is_refused(motor, tmp_path):
    (tmp_path / "mirror/neurosynth").mkdir(parents=True)
    (tmp_path / "mirror/neurosynth/LICENSE.txt").write_text("changed")
    with pytest.raises(InputError, match="checksum"):
        run(motor, "--cache", tmp_path / "cache", "--mirror", tmp_path / "mirror")


def test_peaks_pool_as_their_map_does_and_gaps_do_not_count():
    fine = Volume.of(np.ones((12, 9, 9), bool), np.diag([3.0, 3, 3, 1]))
    pooling = Pooling(fine, Volume.of(np.ones((4, 3, 3), bool), np.diag([10.0, 10, 10, 1])), 12)
    values = np.zeros((1, len(fine)))
    values[0, [5, 700]] = 1
    assert pooling.peaks(fine.voxels[[5, 700]]) == pytest.approx(pooling.maps(values)[0])
    ribbon = np.where(fine.voxels[:, 0] < 4, -2.0, np.nan)
    ribbon[0] = -1e-9  # so that it is not thresholded
    pooled = pooling.maps(ribbon[None])[0].reshape(4, 9)
    assert pooled[1] == pytest.approx(-2, abs=0.05) and np.isnan(pooled[3]).all()


def test_papers_are_grouped_by_their_authors_but_not_without_end():
    groups = author_groups(["Ax B, Cy D", "ax b, Ez F", "Go H, Cy D, Ax B", "Ij K, Cy D", ""])
    assert groups[0] == groups[1] == groups[2] != groups[3] != groups[4]
    chain = author_groups([f"A{n}, A{n + 1}, A{n + 2}" for n in range(500)])
    assert np.bincount(chain).max() == LARGEST_GROUP
