"""A results folder is judged by its own record, and nothing of the user's is ever replaced."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from support.designs import random_design, write_study
from support.workflow import jobs_run, run_workflow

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


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    analysis = write_study(folder / "data", random_design(0, studies=2)) | SMALL
    relative = {
        key: f"data/{Path(analysis[key]).name}" for key in ("samples", "labels", "features")
    }
    run_workflow(folder, [analysis | relative])
    return folder, analysis | relative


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
    rules = planned(tmp_path, [analysis])
    assert "gram" in rules
    assert "design" not in rules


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
