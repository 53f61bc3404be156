"""What the jobs of one rule cost, and what follows for a run.

Seconds are CPU seconds on one core of a cloud server, read from jobs' logs. Solvers take longer
on some data than on other, so expect to be off by a factor of two.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

JOB_SECONDS = 0.05  # scheduling a job and starting it in a worker
START_SECONDS = 5  # loading Snakemake, and each worker's imports
PYTHON_MEGABYTES = 300
TARGET_SECONDS = 60  # long enough to hide a job's start on a cluster, and short enough to share
LARGEST_BATCH = 1000


@dataclass(frozen=True)
class Step:
    """All jobs of one rule in one analysis."""

    rule: str
    title: str  # `check` adds up the steps that share a title
    seconds: float  # the work of all its jobs together
    jobs: int = 1
    megabytes: float = 0  # the arrays of its largest job
    disk: float = 0  # megabytes that all its jobs leave behind
    longest: float = 0  # seconds of its longest job, if they are unequal

    @property
    def cpu(self) -> float:
        return self.seconds + self.jobs * JOB_SECONDS

    @property
    def job_seconds(self) -> float:
        return max(self.longest, self.seconds / max(1, self.jobs))

    @property
    def mem_mb(self) -> int:
        """What to ask of a cluster: room for Snakemake and the compiler, and twice the estimate."""
        return int(400 + 2 * (PYTHON_MEGABYTES + self.megabytes))

    @property
    def runtime(self) -> int:
        """Minutes to ask of a cluster: enough to compile kernels, and for a slow node."""
        return math.ceil(5 + 6 * self.job_seconds / 60)


# The steps of one stage can run side by side, and each stage waits for the one before it.
Stages = list[list[Step]]


def batch_size(seconds_each: float, setup: float = 0) -> int:
    """How many permutations or draws make a job, given what a job does once, before them.

    The size is a round number that ignores the total, so asking for more keeps finished batches.
    """
    seconds = max(TARGET_SECONDS, 10 * setup)
    sizes = (1, 2, 5, 10, 20, 50, 100, 200, 500, LARGEST_BATCH)
    return max((size for size in sizes if size * seconds_each <= seconds), default=1)


def all_steps(stages: Stages) -> list[Step]:
    return [step for stage in stages for step in stage if step.jobs]


def wall_seconds(analyses: Iterable[Stages], cores: int) -> float:
    """Analyses share the cores, but none is quicker than its own stages in a row."""
    cpu = slowest = 0.0
    for stages in analyses:
        cpu += sum(step.cpu for step in all_steps(stages))
        slowest = max(slowest, sum(_stage_seconds(all_steps([stage]), cores) for stage in stages))
    return START_SECONDS + max(cpu / cores, slowest)


def _stage_seconds(steps: list[Step], cores: int) -> float:
    return max([sum(step.cpu for step in steps) / cores, *(step.job_seconds for step in steps)])
