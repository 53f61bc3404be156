"""Patterns from the user's own estimates."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.data.grids import Grid, resample
from voxdecode.inputs.betas import Beta, betas_by_run
from voxdecode.inputs.bold.bids import is_excluded
from voxdecode.inputs.images import open_volume, read_voxels
from voxdecode.patterns.subject import RunPatterns, Subject


def from_betas(
    label: str, betas: Sequence[Beta], wanted: list[str], exclude_runs: list[str] | None = None
) -> Subject:
    """Centre each voxel within each run, on the grid of the first image.

    Voxels are not scaled: a run's few betas give no usable spread, and other runs may be tested.
    """
    runs = betas_by_run(betas)
    used = [name for name in runs if not is_excluded(name, exclude_runs)]
    subject = Subject(label, open_volume(runs[used[0]][0]["path"]), wanted)
    for name, rows in runs.items():
        if name in used:
            _add_run(subject, name, rows)
        else:
            subject.exclude(name, (row["condition"] for row in rows), "'exclude_runs' names it")
    return subject


def _add_run(subject: Subject, name: str, rows: list[Beta]) -> None:
    maps, conditions, blocks = [], [], []
    numbers: dict[tuple[str, str], int] = {}
    for row in rows:
        volume = _read(row["path"], subject.grid)
        if np.nan_to_num(volume).any():
            subject.refuse_copy(row["path"], volume)
            maps.append(volume)
            conditions.append(row["condition"])
            block = row["condition"], row["block"] or row["path"]
            blocks.append(numbers.setdefault(block, len(numbers)))
        else:  # what FSL and SPM write for a condition that a run lacks
            subject.count([row["condition"]], "excluded")
    n_maps = len(maps)
    if not subject.admit(name, np.array(conditions, dtype=str), np.ones(n_maps, bool)):
        return
    lowest, highest = reduce(np.minimum, maps), reduce(np.maximum, maps)
    inside = np.isfinite(lowest) & np.isfinite(highest) & (lowest < highest)
    values = np.array([volume[inside] for volume in maps])
    mean = np.zeros(subject.grid.shape)
    mean[inside] = values.mean(axis=0, dtype=float)
    values -= mean[inside]
    global_signal = values.sum(axis=1, keepdims=True, dtype=float) / max(inside.sum(), 1)
    subject.add(
        RunPatterns(
            values=values,
            inside=inside,
            mean=mean,
            conditions=np.array(conditions),
            blocks=np.array(blocks),
            block_conditions=np.array([condition for condition, _ in numbers]),
            times=np.full(n_maps, np.nan),
            confounds={"global_signal": global_signal},
            session=rows[0]["session"],
            task=rows[0]["task"],
        )
    )


def _read(path: str, grid: Grid) -> Floats:
    image = open_volume(path)
    return resample(read_voxels(image), Grid.of(image), grid, nearest=True)
