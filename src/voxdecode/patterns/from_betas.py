"""Patterns from the user's own estimates."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.data.grids import Grid, resample
from voxdecode.inputs.betas import Beta, beta_images, betas_by_run
from voxdecode.inputs.bold.bids import is_excluded
from voxdecode.inputs.images import Image, image_name, read_volumes
from voxdecode.patterns.subject import RunPatterns, Subject


def from_betas(
    label: str, betas: Sequence[Beta], wanted: list[str], exclude_runs: list[str] | None = None
) -> Subject:
    """Centre each voxel within each run, on the grid of the first image.

    Voxels are not scaled: a run's few betas give no usable spread, and other runs may be tested.
    """
    runs = betas_by_run(betas)
    used = [name for name in runs if not is_excluded(name, exclude_runs)]
    images = beta_images([row for name in used for row in runs[name]])
    subject = Subject(label, images[0], wanted)
    volumes = _on_grid(images, subject.grid)
    for name, rows in runs.items():
        if name in used:
            _add_run(subject, name, rows, volumes)
        else:
            subject.exclude(name, (row["condition"] for row in rows), "'exclude_runs' names it")
    return subject


def _add_run(
    subject: Subject, name: str, rows: list[Beta], volumes: Iterator[tuple[str, Floats]]
) -> None:
    maps, conditions, blocks = [], [], []
    numbers: dict[tuple[str, str], int] = {}
    for row in rows:
        image, volume = next(volumes)
        if np.nan_to_num(volume).any():
            subject.refuse_copy(image, volume)
            maps.append(volume)
            conditions.append(row["condition"])
            block = row["condition"], row["block"] or image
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


def _on_grid(images: list[Image], grid: Grid) -> Iterator[tuple[str, Floats]]:
    for image, volume in zip(images, read_volumes(images), strict=True):
        yield image_name(image), resample(volume, Grid.of(image), grid, nearest=True)
