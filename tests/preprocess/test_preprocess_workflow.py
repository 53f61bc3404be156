"""Raw BIDS through Snakemake, with patterns planted in the left auditory sphere."""

import gzip
import json

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from support.heads import HAXBY_BOLD, HAXBY_T1, QUICK_T1, Head, Spot, random_motion
from support.workflow import run_workflow

from voxdecode.inputs.bold.confounds import MOTION
from voxdecode.inputs.bold.runs import read_runs

pytestmark = pytest.mark.xdist_group("preprocess")

HEAD = Head(tilt=(18, -7, 10), shift=(2, -8, 10), scale=(0.88, 0.95, 0.9), warp_mm=4, seed=2)
LEFT, RIGHT = [-45, -21, 7], [45, -21, 7]
TR, BLOCK, REST = 2.5, 9, 6  # seconds, volumes, volumes
ANALYSIS = {
    "name": "raw",
    "kind": "roi",
    "preset": "zhang2017",
    "bids": "bids",
    "preprocess": True,
    "rois": [
        {"name": "left", "role": "target", "center": LEFT, "radius": 12},
        {"name": "right", "role": "control", "center": RIGHT, "radius": 12},
    ],
    "fractions": [1.0],
    "permutations": 0,
}
RUNS = "results/raw/work/preprocessed/1/runs.json"


def write_subject(folder, conditions, n_runs, t1_grid):
    """Write the BIDS folder, and return its analysis."""
    root = folder / "bids"
    for kind in ("anat", "func"):
        (root / "sub-1" / kind).mkdir(parents=True)
    (root / "task-see_bold.json").write_text(json.dumps({"RepetitionTime": TR}))
    if t1_grid:
        HEAD.t1(t1_grid).to_filename(root / "sub-1/anat/sub-1_T1w.nii.gz")
    patterns = {name: [Spot(LEFT, 12, seed)] for seed, name in enumerate(conditions)}
    for run in range(1, n_runs + 1):
        order = np.random.default_rng(run).permutation(list(conditions))
        shown = ["rest", *(c for name in order for c in ["rest"] * REST + [name] * BLOCK)]
        onsets = TR * (1 + REST + (REST + BLOCK) * np.arange(len(order)))
        events = pd.DataFrame({"onset": onsets, "duration": TR * BLOCK, "trial_type": order})
        stem = root / f"sub-1/func/sub-1_task-see_run-{run}"
        events.to_csv(f"{stem}_events.tsv", sep="\t", index=False)
        motion = random_motion(len(shown), seed=run, mm=2, degrees=2)
        HEAD.bold(HAXBY_BOLD, motion, shown, patterns, run=run).to_filename(f"{stem}_bold.nii.gz")
    return [ANALYSIS | {"categories": [{"name": "all", "conditions": list(conditions)}]}]


def assert_decoded_on_the_left_only(folder, chance, slack):
    accuracy = pd.read_csv(folder / "results/raw/accuracy.tsv", sep="\t")
    by_roi = accuracy.groupby("roi")["accuracy"].mean()
    print(by_roi)
    assert by_roi["left"] >= 0.9
    assert by_roi["right"] < chance + slack


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("raw")
    analyses = write_subject(folder, "ab", n_runs=4, t1_grid=QUICK_T1)
    run_workflow(folder, analyses)
    return folder, analyses


def test_the_pattern_is_decoded_where_it_was_planted_and_not_in_the_mirrored_sphere(done):
    assert_decoded_on_the_left_only(done[0], chance=0.5, slack=0.2)


def test_runs_come_out_in_3_mm_mni_space_with_their_confounds(done):
    run = read_runs(done[0] / RUNS)[-1]
    image = nib.load(done[0] / run.bold)
    assert image.shape == (61, 73, 61, 31)
    assert image.header.get_zooms() == (3, 3, 3, TR)
    assert image.header.get_value_label("sform_code") == "mni"
    mask = nib.load(done[0] / run.brain_mask).get_fdata() > 0
    np.testing.assert_array_equal(image.get_fdata().any(axis=-1), mask)
    confounds = pd.read_csv(done[0] / run.confounds, sep="\t")
    assert list(confounds) == [*MOTION, "framewise_displacement"]
    assert len(confounds) == 31


def test_the_report_shows_motion_and_registration(done):
    figures = {path.name for path in (done[0] / "results/raw/figures").iterdir()}
    assert {"motion_1.png", "registration_1.png"} <= figures
    assert "resampled once" in (done[0] / "results/raw/report.html").read_text()


def test_new_events_register_nothing_again_but_a_new_scan_does(done):
    folder, analyses = done
    events = folder / "bids/sub-1/func/sub-1_task-see_run-1_events.tsv"
    events.write_text(events.read_text() + "\n")
    planned = run_workflow(folder, analyses, "--dry-run").stdout
    assert "rule patterns" in planned
    assert not any(f"rule {step}" in planned for step in ("realign", "normalise", "resample"))
    anatomy = folder / "bids/sub-1/anat/sub-1_T1w.nii.gz"
    anatomy.write_bytes(anatomy.read_bytes() + gzip.compress(b""))
    assert "rule normalise" in run_workflow(folder, analyses, "--dry-run").stdout


@pytest.mark.slow
def test_a_t1_of_noise_stops_the_subject_with_its_cause(tmp_path):
    analyses = write_subject(tmp_path, "ab", n_runs=2, t1_grid=None)
    noise = QUICK_T1.image(1000 * np.random.default_rng(0).random(QUICK_T1.shape))
    noise.to_filename(tmp_path / "bids/sub-1/anat/sub-1_T1w.nii.gz")
    failed = run_workflow(tmp_path, analyses, check=False)
    assert failed.returncode != 0
    assert "sub-1_T1w.nii.gz: normalising the T1 to MNI space failed" in failed.stdout
    assert not (tmp_path / RUNS).exists()


@pytest.mark.slow
def test_without_a_t1_it_is_decoded_too_and_cores_change_no_voxel(tmp_path):
    volumes = []
    for cores, targets in ((1, []), (2, [RUNS])):
        folder = tmp_path / str(cores)
        run_workflow(folder, write_subject(folder, "ab", 4, t1_grid=None), *targets, cores=cores)
        volumes.append([nib.load(folder / r.bold).get_fdata() for r in read_runs(folder / RUNS)])
    np.testing.assert_array_equal(*volumes)
    assert_decoded_on_the_left_only(tmp_path / "1", chance=0.5, slack=0.2)


@pytest.mark.slow
def test_a_haxby_sized_subject(tmp_path):
    """Its logs hold the times and memory that docs/preprocessing.md quotes."""
    run_workflow(tmp_path, write_subject(tmp_path, "abcdefgh", n_runs=12, t1_grid=HAXBY_T1))
    assert_decoded_on_the_left_only(tmp_path, chance=0.125, slack=0.06)
