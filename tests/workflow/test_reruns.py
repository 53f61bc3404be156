"""What reruns after each kind of change, judged by the jobs that really run."""

import os
import resource
import shutil
import signal
import subprocess
from base64 import urlsafe_b64encode

import numpy as np
import pandas as pd
import pytest
from support.bids import ROIS, write_betas
from support.designs import random_design, write_study
from support.workflow import CAPTURED, ROOT, jobs_run, run_workflow, workflow_command

SCORES = "results/a/scores.tsv"
pytestmark = pytest.mark.xdist_group("reruns")


def small_analysis(folder):
    analysis = write_study(folder / "data", random_design(0, studies=2))
    return analysis | {"models": ["ridge"], "splits": ["subject"], "permutations": 100}


def copy_checkout(target):
    for name in ("src", "scripts", "workflow", "config", "envs", "profiles"):
        shutil.copytree(ROOT / name, target / name, copy_function=shutil.copy, dirs_exist_ok=True)
    shutil.copy(ROOT / "Snakefile", target)


def append(path, text):
    path.write_text(path.read_text() + text)


def test_code_changes_rerun_only_the_jobs_that_use_the_code(tmp_path, monkeypatch):
    checkout, analysis = tmp_path / "checkout", small_analysis(tmp_path)
    copy_checkout(checkout)
    monkeypatch.setenv("PYTHONPATH", str(checkout / "src"))

    def run(*targets):
        return jobs_run(run_workflow(tmp_path, [analysis], *targets, root=checkout))

    assert run()["train"] == 5
    copy_checkout(checkout)  # as a reinstall does
    ridge = checkout / "src/voxdecode/solvers/one_vs_all/ridge.py"
    ridge.write_text(ridge.read_text().replace('"""', '"""Reworded. ', 1) + "# a comment\n")
    assert not run()
    append(checkout / "src/voxdecode/report/style.py", "EDITED = 1\n")
    assert set(run()) == {"multilabel_report", "index", "all"}
    append(ridge, "EDITED = 1\n")
    assert set(run(SCORES)) == {"train", "multilabel_null", "multilabel_gather"}


def test_the_scheduler_wakes_once_a_job_and_a_deleted_report_comes_back(tmp_path):
    analysis = small_analysis(tmp_path)
    done = run_workflow(tmp_path, [analysis], "--verbose")
    assert 0 < done.stdout.count("Resources before job selection") <= jobs_run(done).total() + 1
    page = tmp_path / "results" / analysis["name"] / "report.html"
    page.unlink()
    run_workflow(tmp_path, [analysis])
    assert page.exists()


def test_asking_for_more_runs_only_what_is_new(tmp_path):
    analysis = small_analysis(tmp_path)

    def run(**changes):
        analysis.update(changes)
        return jobs_run(run_workflow(tmp_path, [analysis], SCORES))

    run()
    before = pd.read_csv(tmp_path / "results/a/null.tsv", sep="\t")
    assert run(permutations=200) == {
        "multilabel_null": 1,
        "permutations": 1,
        "multilabel_gather": 1,
    }
    after = pd.read_csv(tmp_path / "results/a/null.tsv", sep="\t")
    pd.testing.assert_frame_equal(after[: len(before)], before)
    assert run(models=["ridge", "popularity"]) == {
        "train": 5,
        "multilabel_null": 2,
        "multilabel_gather": 1,
    }


def test_more_draws_regions_or_subjects_run_only_their_own_jobs(tmp_path):
    betas = write_betas(tmp_path / "betas", subjects=["ann", "bob"])
    target, other = ({**roi, "role": "target"} for roi in ROIS[:2])
    analysis = {"name": "a", "kind": "roi", "betas": betas, "rois": [target], "subjects": ["ann"]}
    analysis |= {"fractions": [0.5], "permutations": 0}

    def run(**changes):
        analysis.update(changes)
        return jobs_run(run_workflow(tmp_path, [analysis], "results/a/accuracy.tsv"))

    def accuracy():
        return pd.read_csv(tmp_path / "results/a/accuracy.tsv", sep="\t")

    run()
    before = accuracy()
    assert run(draws=200) == {"roi_sweep": 1, "roi_gather": 1}
    pd.testing.assert_frame_equal(accuracy().query("draw < 100").reset_index(drop=True), before)
    one_region = {"region": 1, "roi_null": 1, "roi_sweep": 2, "roi_gather": 1}
    assert run(rois=[target, other]) == one_region
    added = run(subjects=["ann", "bob"])
    assert (added["patterns"], added["region"], added["roi_sweep"]) == (1, 1, 2)


def test_changed_inputs_never_leave_stale_results(tmp_path):
    analysis, seen = small_analysis(tmp_path) | {"permutations": 0}, []

    def run(**top_level):
        jobs = jobs_run(run_workflow(tmp_path, [analysis], SCORES, **top_level))
        predictions = (tmp_path / "results/a/predictions.tsv").read_text()
        assert predictions not in seen
        seen.append(predictions)
        return jobs

    run()
    labels = tmp_path / "data/labels.tsv"
    labels.write_text(labels.read_text().replace("L0", "L9"))
    assert not {"take_features", "gram"} & set(run())
    np.save(analysis["features"], np.load(analysis["features"])[::-1])
    os.utime(analysis["features"], (1e9, 1e9))  # as when an older file is moved into place
    run()
    run(seed=1)
    shutil.rmtree(tmp_path / ".snakemake")
    run(seed=2)


def test_a_broken_run_finishes_with_the_numbers_of_an_unbroken_one(tmp_path):
    analysis = small_analysis(tmp_path)
    command = workflow_command(tmp_path, [analysis], SCORES)

    for rule in ("gram", "train", "multilabel_null", "multilabel_gather"):
        until = [*command, "--until", rule]
        with subprocess.Popen(until, cwd=tmp_path, start_new_session=True, **CAPTURED) as run:
            lines = iter(run.stdout)
            assert any(line.startswith(f"localrule {rule}:") for line in lines)
            output = next(line for line in lines if "output:" in line).split()[1].strip(",")
            started = (
                tmp_path / ".snakemake/incomplete" / urlsafe_b64encode(output.encode()).decode()
            )
            while not started.exists():
                assert run.poll() is None
            os.killpg(run.pid, signal.SIGKILL)
            (tmp_path / output).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / output).write_text("cut short")

    def full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, 12_000))

    assert subprocess.run(command, cwd=tmp_path, preexec_fn=full_disk, **CAPTURED).returncode

    # The unbroken run shares the working folder, at the same time, and has two cores.
    with subprocess.Popen(command, cwd=tmp_path, **CAPTURED) as resumed:
        other = ["other/a/scores.tsv", *command[4:], "--config", "results=other", "--cores", "2"]
        subprocess.run([*command[:3], *other], cwd=tmp_path, check=True, **CAPTURED)
        output = resumed.communicate()[0]
    assert resumed.returncode == 0, output
    for name in ("scores.tsv", "null.tsv", "predictions.tsv"):
        assert (tmp_path / "results/a" / name).read_text() == (
            tmp_path / "other/a" / name
        ).read_text()
