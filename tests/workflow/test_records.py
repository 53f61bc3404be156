"""A results folder is judged by its own record, and nothing of the user's is ever replaced."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from support.designs import random_design, write_study
from support.workflow import CAPTURED, jobs_run, run_workflow

from voxdecode.commands.obstacles import require_free_way
from voxdecode.errors import InputError
from voxdecode.plan import make_plan

pytestmark = pytest.mark.xdist_group("records")
SMALL = {"models": ["ridge"], "splits": ["subject"], "permutations": 0}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if ".snakemake" not in path.parts}


def planned(folder, analyses, *targets, **top_level):
    printed = run_workflow(folder, analyses, *targets, "--dry-run", **top_level).stdout
    return set(re.findall(r"^(?:local)?rule (\w+):", printed, re.MULTILINE))


def voxdecode_run(folder, analyses, *arguments, **top_level):
    (folder / "voxdecode.yaml").write_text(yaml.safe_dump({"analyses": analyses} | top_level))
    command = [sys.executable, "-c", "from voxdecode.cli import main; main()", "run", *arguments]
    return subprocess.run([*command, "--cores", "1"], cwd=folder, **CAPTURED)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    analysis = write_study(folder / "data", random_design(0, studies=2)) | SMALL
    relative = {
        key: f"data/{Path(analysis[key]).name}" for key in ("samples", "labels", "features")
    }
    return folder, analysis | relative, voxdecode_run(folder, [analysis | relative])


@pytest.fixture
def analysis(finished, tmp_path, monkeypatch):
    """A copy of the project in `tmp_path`, with new times and without Snakemake's notes."""
    ignore = shutil.ignore_patterns(".snakemake")
    options = {"copy_function": shutil.copy, "ignore": ignore, "dirs_exist_ok": True}
    shutil.copytree(finished[0], tmp_path, **options)
    monkeypatch.chdir(tmp_path)
    return finished[1]


def test_a_copied_moved_and_renamed_folder_keeps_its_work_and_notices_edits(tmp_path, analysis):
    Path("results").rename("moved")
    assert not planned(tmp_path, [analysis], results="moved")
    Path("moved/a").rename("moved/b")
    before = contents(tmp_path / "moved")
    rules = planned(tmp_path, [analysis | {"name": "b", "tune_on": "f1"}], results="moved")
    assert "train" in rules
    assert not {"design", "folds", "gram"} & rules
    assert contents(tmp_path / "moved") == before


def test_an_older_folder_that_comes_back_is_judged_by_its_own_record(tmp_path, analysis):
    shutil.copytree("results", "older")
    folds = "results/a/work/folds/subject.npy"
    assert jobs_run(run_workflow(tmp_path, [analysis], folds, seed=1)) == {"folds": 1}
    shutil.rmtree("results")
    Path("older").rename("results")
    assert planned(tmp_path, [analysis], folds, seed=1) == {"folds"}


def test_an_input_of_the_same_size_and_time_is_noticed(tmp_path, analysis):
    features = Path(analysis["features"])
    then = features.stat()
    np.save(features, np.load(features)[::-1])
    os.utime(features, ns=(then.st_atime_ns, then.st_mtime_ns))
    printed = voxdecode_run(tmp_path, [analysis], "-n").stdout
    assert "rule gram:" in printed
    assert "rule take_features:" in printed


def test_the_users_files_stop_a_run_and_a_check_before_any_job(tmp_path, analysis):
    Path("results/a/figures/mine.png").write_text("mine")
    Path("results/a/figures/.DS_Store").write_text("litter")
    Path("results/a/notes.txt").write_text("in nobody's way")
    Path("results/a/scores.tsv").write_text("edited")
    Path("results/index.html").write_text("my own page")
    analysis = analysis | {"samples": shutil.copy(analysis["samples"], "results/a/samples.tsv")}
    before = contents(tmp_path / "results")
    done = run_workflow(tmp_path, [analysis], check=False)
    assert done.returncode
    assert contents(tmp_path / "results") == before
    with pytest.raises(InputError) as refusal:
        require_free_way(make_plan(yaml.safe_load(Path("config.yaml").read_text())), "config.yaml")
    for message in done.stdout, str(refusal.value):
        assert re.findall(r"^  - (.*)", message, re.MULTILINE) == [
            "results/a/figures/mine.png",
            "results/a/samples.tsv (an input)",
            "results/a/scores.tsv",
            "results/index.html",
        ]


def test_a_run_is_quiet_and_ends_with_its_verdicts(finished):
    folder, _, done = finished
    assert done.returncode == 0, done.stdout
    (verdict,) = json.loads((folder / "results/a/summary.json").read_text())["verdicts"]
    *_, report, line, index = done.stdout.splitlines()
    assert done.stdout.count("\n") < 10
    assert report == "a: results/a/report.html"
    assert line.endswith(verdict["headline"])
    assert "results/index.html" in index


def test_a_failure_shows_its_cause_and_its_log(tmp_path, analysis):
    gram = Path("results/a/work/gram.npy")
    gram.write_bytes(b"x" * gram.stat().st_size)
    done = voxdecode_run(tmp_path, [analysis | {"tune_on": "f1"}], "results/a/scores.tsv")
    cause, log, _ = done.stdout.splitlines()[-3:]
    assert done.returncode == 1
    assert done.stdout.count("\n") < 10
    assert cause.startswith("voxdecode: the step 'train' failed: ValueError")
    assert "Traceback" in Path(log.removeprefix("  Log: ")).read_text()


def test_only_current_results_stand_beside_a_new_report(tmp_path, analysis):
    decoder = Path("results/a/decoders/ridge.npz").read_bytes()
    Path("results/a/decoders/mine.npz").write_text("mine")
    run_workflow(tmp_path, [analysis | {"models": ["logistic"]}])
    assert sorted(path.name for path in Path("results/a/decoders").iterdir()) == [
        "logistic.npz",
        "mine.npz",
    ]
    assert Path("results/a/work/earlier/decoders/ridge.npz").read_bytes() == decoder


def test_an_analysis_named_after_its_data_folder_leaves_the_data_alone(tmp_path, analysis):
    Path("data/figures").mkdir()
    Path("data/figures/mine.png").write_text("mine")
    before = contents(tmp_path / "data")
    done = voxdecode_run(tmp_path, [analysis | {"name": "data"}], results=".")
    assert done.returncode
    assert done.stdout.splitlines()[1:] == [
        "  - data/figures/mine.png",
        "  - data/samples.tsv (an input)",
    ]
    assert contents(tmp_path / "data") == before


@pytest.mark.parametrize("before", [[], ["--retries", "1"], ["--configfile"]])
def test_run_takes_a_config_as_check_does(analysis, tmp_path, before):
    (tmp_path / "other.yaml").write_text(yaml.safe_dump({"analyses": [analysis]}))
    done = voxdecode_run(tmp_path, "not a list", *before, "other.yaml")
    assert done.returncode == 0, done.stderr
    assert "report.html" in done.stdout
