"""Costs through Snakemake: the difference between two fresh runs, one block apart."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks.baselines.multilabel import MODELS
from benchmarks.baselines.regions import read_patterns, seconds_per_draw
from benchmarks.inputs import (
    HAXBY_NAME,
    MapSet,
    haxby_analysis,
    openfmri,
    simulated,
    simulated_analysis,
)
from benchmarks.measure import Row, Usage, snakemake, workflow
from benchmarks.multilabel import seconds_per_permutation
from benchmarks.regions import haxby_run
from voxdecode.runtime.batches import BATCH_SIZE


@cache
def null_run(data: MapSet, permutations: int, cores: int) -> Usage:
    # Few features call every kernel, which leaves them all compiled on disk.
    seconds_per_permutation("svm", simulated(n=480, voxels=50), "unit")
    analysis = data.analysis(models=list(MODELS), permutations=permutations)
    return snakemake(analysis, "scores.tsv", cores)


def one_more_permutation() -> Iterator[Row]:
    for data in simulated(n=120, voxels=5000), simulated(), openfmri():
        few, many = null_run(data, 1, 1), null_run(data, 1 + BATCH_SIZE, 1)
        yield Row(
            "one more permutation of svm + logistic + ridge, through Snakemake",
            data.name,
            (many.cpu - few.cpu) / BATCH_SIZE,
            "scikit-learn",
            sum(data.baseline.values()),
            f"largest job: {many.megabytes:.0f} MB",
        )


def one_more_draw() -> Iterator[Row]:
    haxby_run()  # leaves the compiled kernels on disk
    extra = 2 * BATCH_SIZE  # one block would be lost in the noise of the other jobs
    both = {HAXBY_NAME: haxby_analysis(), "simulated": simulated_analysis((20, 20, 20))}
    for origin, analysis in both.items():
        few, many = (snakemake(analysis | {"draws": n}, "accuracy.tsv") for n in (1, 1 + extra))
        data = read_patterns(analysis["bids"], analysis["rois"][0]["mask"])
        yield Row(
            "one more draw of the sweep, through Snakemake",
            "{}, {:,} × {:,}".format(origin, *data[0].shape),
            (many.cpu - few.cpu) / extra,
            "scikit-learn",
            min(seconds_per_draw(*data) for _ in range(2)),
        )


def cores() -> Iterator[Row]:
    permutations = 1 + BATCH_SIZE
    for data in simulated(n=120, voxels=5000), openfmri():
        one, two = (null_run(data, permutations, cores) for cores in (1, 2))
        work = f"tables with {permutations} permutations, on two cores"
        yield Row(work, data.name, two.wall, "one core", one.wall, "wall-clock seconds")


def dry_run() -> Iterator[Row]:
    options = "--dry-run", "--config", "mirror=nowhere"
    for config in Path("config/config.yaml"), Path("config/papers.yaml"):
        wall = min(workflow(config, *options).wall for _ in range(2))
        yield Row("a dry run", f"`{config}`", wall, note="wall-clock seconds")
