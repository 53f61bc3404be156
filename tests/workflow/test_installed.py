"""voxdecode away from its checkout: installed, and as a module of another workflow."""

import os
import shutil
import site
import subprocess
import sys

import pytest
import yaml
from support.designs import random_design, write_study
from support.workflow import CAPTURED, ROOT


def succeed(*command, **options):
    done = subprocess.run(command, **CAPTURED, **options)
    assert done.returncode == 0, done.stdout[-4000:]
    return done.stdout


def small_config(folder):
    analysis = write_study(folder, random_design(0, studies=3))
    analysis |= {"name": "my maps", "models": ["ridge"], "splits": ["subject"], "permutations": 0}
    return {"analyses": [analysis]}


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_runs_from_a_read_only_install(tmp_path, origin):
    environment, work = tmp_path / "environment", tmp_path / "an empty folder"
    work.mkdir()
    succeed(sys.executable, "-m", "venv", "--without-pip", environment)
    (packages,) = environment.glob("lib/*/site-packages")
    # Borrow the dependencies; a path listed here does not bring the editable install with it.
    (packages / "dependencies.pth").write_text(site.getsitepackages()[0])
    pip = [environment / "bin/python", "-m", "pip"]
    package = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        succeed(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    succeed(*pip, "install", "--no-deps", "--ignore-installed", package)
    succeed("chmod", "-R", "a-w", packages)
    before = set(packages.rglob("*"))

    run = [environment / "bin/voxdecode", "run", "--cores", "2"]
    inactive = {"cwd": work, "env": os.environ | {"PATH": "/usr/bin:/bin", "PYTHONPATH": ""}}
    assert "simulate_runs" in succeed(*run, "--dry-run", **inactive)
    (work / "voxdecode.yaml").write_text(yaml.safe_dump(small_config(tmp_path / "data")))
    output = succeed(*run, "--verbose", **inactive)
    assert str(packages / "voxdecode/bundled/profiles/default") in output
    assert "my%20maps/report.html" in (work / "results/index.html").read_text()
    assert set(packages.rglob("*")) == before
    if origin == "wheel":
        succeed(*run, "--configfile", "voxdecode.yaml", "--report", "all.html", **inactive)
        assert "Prevalence of each label" in (work / "all.html").read_text()


def test_works_as_a_module(tmp_path):
    (tmp_path / "Snakefile").write_text(
        f"module voxdecode:\n"
        f"    snakefile: {str(ROOT / 'Snakefile')!r}\n"
        f"    config: {small_config(tmp_path / 'data') | {'results': 'decoded'}}\n"
        f"use rule * from voxdecode as voxdecode_*\n"
    )
    target = "decoded/my maps/scores.tsv"
    succeed(sys.executable, "-m", "snakemake", target, "--cores", "1", cwd=tmp_path)
    assert "subject\tridge\tauc" in (tmp_path / target).read_text()

    # Neither the time of a file nor Snakemake's own notes decide.
    shutil.rmtree(tmp_path / ".snakemake")
    (tmp_path / "data/labels.tsv").touch()
    dry_run = sys.executable, "-m", "snakemake", target, "--dry-run"
    assert "Nothing to be done" in succeed(*dry_run, cwd=tmp_path)
