"""Measure a whole run's overhead by rule: python -m benchmarks.overhead CONFIG [SNAKEMAKE OPTIONS]

Overhead is all CPU time but the jobs' own work: Snakemake, and each worker's start, imports,
kernels and exit. Results go to a temporary folder, unless the options set `--config results=...`.
"""

import argparse
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.measure import ROOT, Row, Usage, new_folder, workflow

CORES = 2
PARTS = ["start", "imports", "kernels"]  # in the probe's order
REST = "Snakemake and exits"


@dataclass(frozen=True)
class WholeRun:
    usage: Usage
    rules: pd.DataFrame  # by rule: the number of jobs, their CPU seconds, and those of each part

    @property
    def shares(self) -> pd.Series:
        """Each part of the overhead, over all CPU time."""
        parts = self.rules[PARTS].sum()
        parts[REST] = self.usage.cpu - self.rules["cpu"].sum()
        return parts / self.usage.cpu

    def summary(self) -> str:
        parts = ", ".join(f"{part} {share:.1%}" for part, share in self.shares.items())
        size = f"{self.rules['jobs'].sum()} jobs in {self.usage.wall:.0f} s of wall clock"
        return f"{size}; overhead {self.shares.sum():.1%}: {parts}"

    def table(self) -> pd.DataFrame:
        overhead = self.rules[PARTS].sum(axis=1)
        shares = {"overhead, % of rule": self.rules["cpu"], "overhead, % of run": self.usage.cpu}
        table = self.rules.assign(**{key: 100 * overhead / of for key, of in shares.items()})
        return table.sort_values("overhead, % of run", ascending=False)


def whole_run(config: Path, *options: str, folder: Path = ROOT) -> WholeRun:
    """Run a config from scratch in `folder`, with the probe in every job."""
    records = new_folder() / "jobs.tsv"
    paths = [str(ROOT / "benchmarks" / "probe"), os.environ.get("PYTHONPATH")]
    probe = {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "PROBE_RECORDS": str(records)}
    usage = workflow(config, *options, folder=folder, variables=probe)
    jobs = pd.read_csv(records, sep="\t", names=["rule", "cpu", *PARTS])
    jobs.insert(0, "jobs", 1)
    return WholeRun(usage, jobs.groupby("rule").sum())


def demo() -> Iterator[Row]:
    config = Path("config/config.yaml")
    run = whole_run(config, "--cores", str(CORES))
    yield Row(f"a whole run on {CORES} cores", f"`{config}`", run.usage.cpu, note=run.summary())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.overhead", description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("options", nargs=argparse.REMAINDER, help=f"default: --cores {CORES}")
    given = parser.parse_args()
    run = whole_run(given.config, "--cores", str(CORES), *given.options, folder=Path.cwd())
    print(run.table().round(2).to_markdown())
    print(f"\n{run.usage.cpu:.1f} CPU seconds; {run.summary()}")
