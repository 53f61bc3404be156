"""Run the workflow as a user does."""

import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]


def run_workflow(folder, analyses, *arguments, cores=1, check=True, **top_level):
    """Run in `folder`, with results in `folder/results`. Output and errors are in `.stdout`."""
    folder.mkdir(parents=True, exist_ok=True)
    config = folder / "config.yaml"
    config.write_text(yaml.safe_dump({"results": "results", "analyses": analyses} | top_level))
    command = [sys.executable, "-m", "snakemake", *arguments, "--snakefile", ROOT / "Snakefile"]
    done = subprocess.run(
        [*command, "--cores", str(cores), "--configfile", config],
        cwd=folder,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert not check or done.returncode == 0, done.stdout[-4000:]
    return done
