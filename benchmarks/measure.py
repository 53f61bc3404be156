"""Clocks for calls, programs and workflow runs, and the rows that they fill."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import numpy as np
import yaml

ROOT = Path(__file__).parents[1]
SCRATCH = TemporaryDirectory(prefix="voxdecode-bench-")
HEADERS = "work", "input", "voxdecode, s", "baseline", "baseline, s", "ratio", "note"
SLICED = "baseline scaled up from a slice"
BOTH_SLICED = "both scaled up from a slice"
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# A child's peak memory starts at its parent's size, so a small program starts and measures it.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10))
"""


@dataclass(frozen=True)
class Row:
    """Times are CPU seconds, unless the note says otherwise."""

    work: str
    input: str
    ours: float
    baseline: str = ""
    theirs: float | None = None
    note: str = ""

    def cells(self) -> list[str]:
        versus = ["", ""]
        if self.theirs is not None:
            versus = [_figure(self.theirs), f"{_figure(self.theirs / self.ours)}×"]
        return [self.work, self.input, _figure(self.ours), self.baseline, *versus, self.note]


def _figure(value: float) -> str:
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")


@dataclass(frozen=True)
class Usage:
    """What a program and all its children used; ``megabytes`` is the largest one's peak."""

    folder: Path
    cpu: float
    wall: float
    megabytes: float

    def memory_against(self, other: "Usage") -> str:
        return f"{self.megabytes:.0f} MB against {other.megabytes:.0f} MB"


def new_folder() -> Path:
    return Path(mkdtemp(dir=SCRATCH.name))


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    """Return a call's result and its CPU seconds."""
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def cpu(work: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    return timed(work, *arguments, **options)[1]


def warm_cpu(work: Callable[..., Any], *arguments: Any) -> float:
    """Time a second call, after the first has loaded or compiled what it needs."""
    work(*arguments)
    return cpu(work, *arguments)


def python(
    *arguments: str | Path, folder: Path = ROOT, variables: dict[str, str] | None = None
) -> Usage:
    """Run Python with one BLAS thread in a new process."""
    command = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    start, environment = time.perf_counter(), os.environ | ONE_THREAD | (variables or {})
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr[-4000:])
    seconds, megabytes = map(float, done.stdout.split())
    return Usage(folder, seconds, time.perf_counter() - start, megabytes)


def workflow(
    config: Path, *options: str, folder: Path = ROOT, variables: dict[str, str] | None = None
) -> Usage:
    """Run a config from `folder`, with its results in a new folder."""
    elsewhere = new_folder() / "elsewhere.yaml"
    elsewhere.write_text(yaml.safe_dump({"results": str(elsewhere.with_name("results"))}))
    files = "--configfile", config, elsewhere, "--snakefile", ROOT / "Snakefile"
    return python("-m", "snakemake", *files, *options, folder=folder, variables=variables)


def write_config(*analyses: dict[str, Any]) -> Path:
    """Write a config in a new folder, whose ``results`` it names."""
    config = new_folder() / "config.yaml"
    settings = {"results": str(config.with_name("results")), "analyses": list(analyses)}
    config.write_text(yaml.safe_dump(settings))
    return config


def snakemake(analysis: dict[str, Any], target: str, cores: int = 1) -> Usage:
    """Make one of an analysis's files from scratch, in the returned folder's ``results/bench``."""
    config = write_config(analysis | {"name": "bench"})
    options = "--snakefile", ROOT / "Snakefile", "--configfile", config
    made = config.parent / "results" / "bench" / target
    return python("-m", "snakemake", made, *options, "--cores", str(cores), folder=config.parent)
