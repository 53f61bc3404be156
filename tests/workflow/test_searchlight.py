import json
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from support.bids import (
    AFFINE,
    SHAPE,
    TARGET,
    save_image,
    save_table,
    simulate_run,
    sphere,
    write_betas,
    write_bids,
)
from support.workflow import jobs_run, run_workflow

from voxdecode.tidy import read_tidy

pytestmark = pytest.mark.xdist_group("searchlight")

ALL = {"name": "all three", "conditions": ["face", "house", "shoe"]}


def searchlight(betas, **keys):
    return {"name": "s", "kind": "searchlight", "betas": betas, "radius": 4.5} | keys


def volume(folder, path):
    return nib.load(folder / "maps" / f"{path}.nii.gz").get_fdata()


@pytest.fixture(scope="module")
def betas(tmp_path_factory):
    return write_betas(tmp_path_factory.mktemp("betas"), ("01", "02"), n_runs=8)


@pytest.fixture(scope="module")
def results(tmp_path_factory, betas):
    folder, inside = tmp_path_factory.mktemp("run"), np.ones(SHAPE)
    for subject, edge in (("01", 0), ("02", -1)):
        save_image(folder / f"{subject}.nii", inside * (np.arange(12) != edge % 12)[:, None, None])
    mask, categories = str(folder / "{subject}.nii"), [ALL | {"name": "all"}]
    analysis = searchlight(betas, categories=categories, permutations=99, search_mask=mask)
    analysis["atlas"] = save_image(folder / "atlas.nii", 1 + sphere(TARGET, 14))
    run_workflow(folder, [analysis])
    return folder / "results" / "s"


def test_the_group_map_finds_the_planted_sphere_alone(results):
    passed = volume(results, "group/all_significant") > 0
    assert passed[sphere(TARGET, 5)].all()
    assert not passed[~sphere(TARGET, 9 + 4.5 + 7)].any()  # enhancement may add a rim
    assert np.array_equal(passed, volume(results, "group/all_logp") >= -np.log10(0.0501))
    cluster = read_tidy(results / "clusters.tsv").query("subject == 'group'").iloc[0]
    assert cluster["n_voxels"] == passed.sum()
    assert np.linalg.norm(cluster[["x", "y", "z"]].to_numpy(float) - TARGET) <= 9 + 4.5
    [verdict] = json.loads((results / "summary.json").read_text())["verdicts"]
    assert verdict["outcome"] == "yes" and verdict["headline"].endswith("1 significant cluster")
    assert str(cluster["region"]) == "2" and cluster["regions"].startswith("2 (")
    assert 0 < volume(results, "group/all_prevalence").max() < 0.05**0.5
    assert "global_signal" in set(read_tidy(results / "audit.tsv")["confound"])


def test_the_group_map_is_the_mean_at_shared_centres(results):
    own = [volume(results, f"{subject}/all_accuracy") for subject in ("01", "02")]
    shared = volume(results, "group/all_searched") > 0
    assert shared.sum() == shared[1:-1, :, :-1].size == shared[1:-1, :, :-1].sum()
    mean = np.mean(own, axis=0) * shared
    np.testing.assert_allclose(volume(results, "group/all_accuracy"), mean, atol=1e-6)


def test_a_missing_mask_is_refused_before_any_job(tmp_path, betas):
    done = run_workflow(tmp_path, [searchlight(betas, search_mask="nowhere.nii")], check=False)
    assert done.returncode and "voxdecode: " in done.stdout and "nowhere.nii" in done.stdout


@pytest.mark.slow
def test_subjects_on_different_grids_get_no_group_and_no_verdict_without_a_null(tmp_path):
    betas = write_betas(tmp_path, ("01", "02"))
    for path in pd.read_table(betas).query("subject == 2")["path"]:
        save_image(
            Path(tmp_path, path),
            nib.load(tmp_path / path).get_fdata(),
            AFFINE @ np.diag([1.1, 1, 1, 1]),
        )
    analysis = searchlight(betas, categories=[ALL], permutations=0, classifier="svm", chunks=2)
    run_workflow(tmp_path, [analysis])
    folder = tmp_path / "results" / "s"
    assert "There is no group map" in (folder / "report.html").read_text()
    verdicts = json.loads((folder / "summary.json").read_text())["verdicts"]
    assert [verdict["headline"] for verdict in verdicts] == ["Cannot be tested"] * 2


@pytest.mark.slow
def test_one_order_is_never_significant(tmp_path):
    bids = write_bids(tmp_path / "bids")
    events, values = simulate_run("every run")
    for number, path in enumerate(sorted(Path(bids).rglob("*_bold.nii.gz"))):
        save_image(path, values + np.random.default_rng(number).normal(size=values.shape), tr=2)
        save_table(Path(str(path).replace("bold.nii.gz", "events.tsv")), events)
    run_workflow(tmp_path, [searchlight(None, bids=bids, permutations=99)])
    folder = tmp_path / "results" / "s"
    [verdict] = json.loads((folder / "summary.json").read_text())["verdicts"]
    assert verdict["headline"] == "Confounded with order"
    assert read_tidy(folder / "clusters.tsv").empty
    assert not list(folder.glob("maps/*/*_logp.nii.gz"))


@pytest.mark.slow
def test_cross_decoding_finds_shared_patterns_only(tmp_path):
    betas = write_betas(tmp_path, n_runs=16)
    table = pd.read_table(betas, dtype=str)
    table["session"] = np.where(table["run"].astype(int) <= 8, "1", "2")
    table.to_csv(betas, sep="\t", index=False)
    swapped = {"session": "2", "conditions": ["house", "shoe", "face"]}
    categories = [ALL | {"test": {"session": "2"}}, ALL | {"name": "swapped", "test": swapped}]
    run_workflow(tmp_path, [searchlight(betas, categories=categories, permutations=199)])
    verdicts = json.loads((tmp_path / "results/s/summary.json").read_text())["verdicts"]
    assert [verdict["outcome"] for verdict in verdicts] == ["yes", "no"]


@pytest.mark.slow
def test_a_costly_classifier_keeps_its_work_and_a_new_correction_scores_nothing(tmp_path, betas):
    mask = save_image(tmp_path / "mask.nii", sphere(TARGET, 6))
    analysis = searchlight(betas, classifier="lda", search_mask=mask, permutations=100, chunks=2)
    target = "results/s/scores.tsv"
    assert jobs_run(run_workflow(tmp_path, [analysis], target))["searchlight_null"] == 4
    analysis["permutations"] = 150
    assert jobs_run(run_workflow(tmp_path, [analysis], target))["searchlight_null"] == 4
    assert read_tidy(tmp_path / target)["p_corrected"].min() == pytest.approx(1 / 151)
    jobs = jobs_run(run_workflow(tmp_path, [analysis | {"correction": "cluster"}], target))
    assert jobs == {"searchlight_test": 1, "searchlight_gather": 1}
