"""What a reader needs to repeat an analysis: versions and time."""

import platform
import re
from importlib import metadata
from pathlib import Path

import pandas as pd

from voxdecode.report.page import Table

TIMING = re.compile(r"Took (\S+) s, (\S+) s of CPU and (\d+) MB")


def versions() -> Table:
    needed = [line for line in metadata.requires("voxdecode") or [] if "extra ==" not in line]
    names = ["voxdecode", *(re.split(r"[^\w.-]", line)[0] for line in needed)]
    rows = [("Python", platform.python_version()), *((n, metadata.version(n)) for n in names)]
    return Table("versions", "Software.", pd.DataFrame(rows, columns=["Package", "Version"]))


def stage_times(logs: Path) -> Table:
    """Sum the timing lines of the logs, which are kept as logs/STAGE.log or under logs/STAGE/."""
    jobs = pd.DataFrame(
        [
            (log.relative_to(logs).parts[0].removesuffix(".log"), *map(float, found.groups()))
            for log in sorted(logs.rglob("*.log"), key=lambda log: log.stat().st_mtime)
            if (found := TIMING.search(log.read_text(errors="replace")))
        ],
        columns=["Stage", "wall", "cpu", "memory"],
    ).groupby("Stage", sort=False)
    frame = pd.DataFrame(
        {
            "Jobs": jobs.size(),
            "CPU time (s)": jobs["cpu"].sum().round(1),
            "Longest job (s)": jobs["wall"].max().round(1),
            "Peak memory (MB)": jobs["memory"].max().astype(int),
        }
    )
    return Table("timing", "Time per stage, from each job's latest run.", frame.reset_index())
