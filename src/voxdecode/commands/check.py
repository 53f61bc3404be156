"""List every problem with a config and its data, and estimate time, memory and disk.

Only tables, masks and the headers of other images are read. Nothing is written.
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from voxdecode.config.file import DEFAULT_CONFIG, read_config
from voxdecode.config.settings import (
    AcrossAnalysis,
    Analysis,
    PredictionAnalysis,
    WithinAnalysis,
)
from voxdecode.costs.steps import PYTHON_MEGABYTES, Step, all_steps, wall_seconds
from voxdecode.inputs.survey.findings import Survey
from voxdecode.words import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("config", nargs="?", type=Path, help="default: voxdecode.yaml, or the demo")
    choice.add_argument("--configfile", type=Path, help="the same, as `voxdecode run` takes it")


def main(arguments: argparse.Namespace) -> None:
    # Imported here so that the other commands start at once.
    from voxdecode.commands.obstacles import require_free_way
    from voxdecode.commands.outlooks.outlook import outlook_lines
    from voxdecode.costs.kinds import stages_of
    from voxdecode.plan import make_plan

    path = arguments.config or arguments.configfile
    if not path and DEFAULT_CONFIG.exists():
        path = DEFAULT_CONFIG
    plan = make_plan(read_config(path) if path else {})
    require_free_way(plan, path)
    print(f"{path or 'The offline demo'}: no problems found.")

    costs = {name: stages_of(plan.analyses[name], data) for name, data in plan.surveys.items()}
    for name, analysis in plan.analyses.items():
        print(f"\n{name} ({analysis.kind})")
        data = plan.surveys[name]
        for line in (
            *_contents(analysis, data),
            *(f"Note: {note}" for note in data.notes),
            *outlook_lines(analysis, data),
            *_costs(all_steps(costs[name])),
        ):
            print(f"  {line}")
    cores = os.cpu_count() or 1
    seconds = wall_seconds(costs.values(), cores)
    print(f"\nEstimated time: about {_duration(seconds)} with --cores {cores}.")


def _costs(steps: list[Step]) -> Iterator[str]:
    seconds: dict[str, float] = defaultdict(float)
    for step in steps:
        seconds[step.title] += step.cpu
    memory = PYTHON_MEGABYTES + max(step.megabytes for step in steps)
    yield f"CPU time: {', '.join(f'{title} {_duration(time)}' for title, time in seconds.items())}"
    yield f"Memory: about {_size(memory)} for the largest of {sum(s.jobs for s in steps):,} jobs"
    yield f"Disk: about {_size(sum(step.disk for step in steps))}"


def _contents(analysis: Analysis, data: Survey) -> Iterator[str]:
    """Say how the data were understood, so that the user can see a misreading."""
    if isinstance(analysis, AcrossAnalysis):
        columns = "features" if analysis.features else data.unit
        what = counted(data.n_labels, "label")
        if isinstance(analysis, PredictionAnalysis):
            what = f"{data.n_groups['subject']:,} people, {counted(data.n_groups['site'], 'site')}"
        yield f"{data.n_samples:,} samples, {data.n_voxels:,} {columns}, {what}"
        yield f"Splits: {', '.join(analysis.splits)}. Models: {', '.join(analysis.models)}"
    elif isinstance(analysis, WithinAnalysis):
        for runs in dict.fromkeys(map(data.n_runs.get, data.subjects)):
            labels = [label for label in data.subjects if data.n_runs.get(label) == runs]
            having = f" with {runs} runs" if runs else ""
            yield f"{counted(len(labels), 'subject')}{having}: {', '.join(labels)}"
        patterns = analysis.patterns or "patterns"
        yield f"Up to {data.n_samples:,} {patterns} of about {data.n_voxels:,} {data.unit} each"
        for category in analysis.categories:
            yield f"{category.name}: {', '.join(category.conditions)}"
    if analysis.source not in (None, "simulated"):
        yield "Sizes are estimates until the data are downloaded. Download time is not counted."


def _size(megabytes: float) -> str:
    return f"{megabytes / 1000:.1f} GB" if megabytes >= 200 else f"{max(1, megabytes):.0f} MB"


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(1, seconds):.0f} s"
