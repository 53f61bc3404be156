"""Run the workflow as a user does."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
CAPTURED = {"text": True, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}


def workflow_command(folder, analyses, *arguments, cores=1, root=ROOT, **top_level):
    """Write a config into `folder`, and return the command that runs it from there."""
    folder.mkdir(parents=True, exist_ok=True)
    config = folder / "config.yaml"
    config.write_text(yaml.safe_dump({"results": "results", "analyses": analyses} | top_level))
    command = [sys.executable, "-m", "snakemake", *arguments, "--snakefile", root / "Snakefile"]
    return [*command, "--cores", str(cores), "--configfile", config]


def run_workflow(folder, analyses, *arguments, check=True, **options):
    """Run in `folder`, with results in `folder/results`. Output and errors are in `.stdout`."""
    command = workflow_command(folder, analyses, *arguments, **options)
    done = subprocess.run(command, cwd=folder, **CAPTURED)
    assert not check or done.returncode == 0, done.stdout[-4000:]
    return done


def jobs_run(done):
    """Count a run's finished jobs by rule."""
    return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", done.stdout))
