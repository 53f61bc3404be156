"""List every problem with a config and its data, and estimate time and memory.

Only tables, masks and the headers of other images are read. Nothing is written.
"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

from voxdecode.config.file import DEFAULT_CONFIG, read_config
from voxdecode.config.settings import (
    Analysis,
    MultilabelAnalysis,
    WithinAnalysis,
)
from voxdecode.inputs.survey.findings import Survey
from voxdecode.words import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("config", nargs="?", type=Path, help="default: voxdecode.yaml, or the demo")
    choice.add_argument("--configfile", type=Path, help="the same, as `voxdecode run` takes it")


def main(arguments: argparse.Namespace) -> None:
    # Imported here so that the other commands start at once.
    from voxdecode.commands.estimates import estimate
    from voxdecode.plan import make_plan

    path = arguments.config or arguments.configfile
    if not path and DEFAULT_CONFIG.exists():
        path = DEFAULT_CONFIG
    plan = make_plan(read_config(path) if path else {})
    print(f"{path or 'The offline demo'}: no problems found.")

    total = 0.0
    for name, analysis in plan.analyses.items():
        cost = estimate(analysis, plan.surveys[name])
        total += sum(cost.stages.values())
        stages = (f"{stage} {_duration(time)}" for stage, time in cost.stages.items() if time)
        print(f"\n{name} ({analysis.kind})")
        for line in _contents(analysis, plan.surveys[name]):
            print(f"  {line}")
        print(f"  CPU time: {', '.join(stages)}")
        print(f"  Memory: about {cost.megabytes / 1000:.1f} GB for the largest job")
    cores = os.cpu_count() or 1
    print(f"\nEstimated time: about {_duration(total / cores)} with --cores {cores}.")


def _contents(analysis: Analysis, data: Survey) -> Iterator[str]:
    """Say how the data were understood, so that the user can see a misreading."""
    if isinstance(analysis, MultilabelAnalysis):
        columns = "features" if analysis.features else "voxels"
        labels = counted(data.n_labels, "label")
        yield f"{data.n_samples:,} samples, {data.n_voxels:,} {columns}, {labels}"
        yield f"Splits: {', '.join(analysis.splits)}. Models: {', '.join(analysis.models)}"
    elif isinstance(analysis, WithinAnalysis):
        with_runs = [f"{label} ({count} runs)" for label, count in data.n_runs.items()]
        yield f"Subjects: {', '.join(with_runs or data.subjects)}"
        patterns = analysis.patterns or "patterns"
        yield f"Up to {data.n_samples:,} {patterns} of about {data.n_voxels:,} voxels each"
        for category in analysis.categories:
            yield f"{category.name}: {', '.join(category.conditions)}"
    if analysis.source not in (None, "simulated"):
        yield "Sizes are estimates until the data are downloaded. Download time is not counted."
    if isinstance(analysis, MultilabelAnalysis) and analysis.structured:
        yield "The `structured` fits are not counted, and may take longer than all the rest."


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(1, seconds):.0f} s"
