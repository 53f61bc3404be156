"""The jobs that turn fits into tables, maps and a report. No baseline makes the same things."""

from collections.abc import Iterator
from typing import Any

from benchmarks.inputs import HAXBY_NAME, haxby_analysis, simulated, simulated_analysis
from benchmarks.maps import on_images
from benchmarks.measure import Row, write_config
from benchmarks.overhead import whole_run

STAGES = {"_gather": "tests and tables", "decoder_maps": "brain maps", "_report": "report"}


def reports() -> Iterator[Row]:
    """Short runs of each kind, of which only the last jobs count, with their own imports."""
    for name, analysis in _analyses():
        config = write_config(analysis | {"name": "bench", "permutations": 19})
        seconds = whole_run(config, "--cores", "1", folder=config.parent).rules["cpu"]
        parts = {
            stage: seconds[rule]
            for ending, stage in STAGES.items()
            for rule in seconds.index
            if rule.endswith(ending)
        }
        note = ", ".join(f"{stage} {value:.2g}" for stage, value in parts.items())
        yield Row(f"tables and report, `{analysis['kind']}`", name, sum(parts.values()), note=note)


def _analyses() -> Iterator[tuple[str, dict[str, Any]]]:
    for data in simulated(n=120, voxels=5000), simulated():
        yield data.name, on_images(data) | {"models": ["ridge"]}
    runs = {
        HAXBY_NAME: haxby_analysis(),
        "simulated, 20 × 20 × 20": simulated_analysis((20,) * 3),
    }
    for name, analysis in runs.items():
        yield name, analysis | {"draws": 1}
        shared = {key: analysis[key] for key in ("bids", "task", "preprocess", "categories")}
        yield name, shared | {"kind": "searchlight"}
