"""Patterns from the user's own estimates."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import compress

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.inputs.audited import Features, features
from voxdecode.inputs.betas import AUDITED, Beta, beta_images, betas_by_run
from voxdecode.inputs.bold.bids import is_excluded
from voxdecode.inputs.bold.events import Events, block_numbers, gap_within_blocks
from voxdecode.inputs.columns import read_columns
from voxdecode.inputs.images import image_name
from voxdecode.patterns.estimates import Recipe
from voxdecode.patterns.run_samples import Plan, RunSamples, block_features
from voxdecode.patterns.subject import RunPatterns, Subject


def from_betas(
    label: str, betas: Sequence[Beta], recipe: Recipe, exclude_runs: list[str] | None = None
) -> Subject:
    """Read the betas on the grid of the first, and centre each voxel within each run if asked.

    Voxels are not scaled: a run's few betas give no usable spread, and other runs may be tested.
    """
    runs = betas_by_run(betas)
    used = [name for name in runs if not is_excluded(name, exclude_runs)]
    images = beta_images([row for name in used for row in runs[name]])
    subject = Subject(label, images[0], recipe.wanted, recipe.audit or [])
    volumes = zip(map(image_name, images), read_columns(images, subject.space), strict=True)
    for name, rows in runs.items():
        if name in used:
            _add_run(subject, name, rows, volumes, recipe.center_betas)
        else:
            subject.exclude(name, (row["condition"] for row in rows), "'exclude_runs' names it")
    return subject


def _add_run(
    subject: Subject,
    name: str,
    rows: list[Beta],
    volumes: Iterator[tuple[str, Floats]],
    centre: bool,
) -> None:
    maps, kept = [], np.zeros(len(rows), bool)
    for index, row in enumerate(rows):
        image, volume = next(volumes)
        if np.nan_to_num(volume).any():
            subject.refuse_copy(image, volume)
            maps.append(volume)
            kept[index] = True
        else:  # what FSL and SPM write for a condition that a run lacks
            subject.count([row["condition"]], "excluded")
    conditions = np.array([row["condition"] for row in rows])[kept]
    if not subject.admit(name, conditions, np.ones(len(maps), bool)):
        return
    lowest, highest = reduce(np.minimum, maps), reduce(np.maximum, maps)
    inside = np.isfinite(lowest) & np.isfinite(highest) & (lowest < highest)
    values = np.array([volume[inside] for volume in maps])
    mean = np.zeros(len(subject.space))
    mean[inside] = values.mean(axis=0, dtype=float)
    if centre:
        values -= mean[inside]
    global_signal = values.sum(axis=1, dtype=float) / max(inside.sum(), 1)
    samples = beta_samples(rows, kept, {("global_signal", ""): global_signal})
    subject.add(RunPatterns(values, inside, mean, samples))


def beta_samples(rows: list[Beta], kept: Bools, measured: Features) -> RunSamples:
    """Describe one run's rows. If the order is known, one that is not `kept` keeps its place."""
    onsets = np.array([float(row["onset"] or "nan") for row in rows])
    planned = kept | np.isfinite(onsets)
    rows, onsets, kept = list(compress(rows, planned)), onsets[planned], kept[planned]
    conditions = np.array([row["condition"] for row in rows])
    blocks = _blocks(rows, Events(onsets, np.zeros(len(rows)), conditions))
    firsts = np.unique(blocks, return_index=True)[1]
    plan = Plan(conditions[firsts], np.arange(len(firsts)), onsets[firsts])
    if rows[0]["onset"] and len(firsts) == len(rows):  # the table's other rows took turns too
        places, total = [int(row["place"]) for row in rows], int(rows[0]["places"])
        plan = Plan(conditions, np.full(total, -1), np.full(total, np.nan))
        plan.slots[places], plan.onsets[places] = blocks, onsets
    audited: Features = {}
    for key in (key for key in rows[0] if key.startswith(AUDITED)):
        audited |= features(key.removeprefix(AUDITED), [row[key] for row in rows])
    audited = measured | block_features(audited, blocks, blocks[kept])
    unknown, session, task = np.full(kept.sum(), np.nan), rows[0]["session"], rows[0]["task"]
    return RunSamples(plan, blocks[kept], onsets[kept], unknown, audited, session, task)


def _blocks(rows: list[Beta], events: Events) -> Ints:
    """Follow the `block` column, or else the streaks that the onsets show."""
    if rows[0]["block"]:
        numbers: dict[tuple[str, str], int] = {}
        keys = ((row["condition"], row["block"]) for row in rows)
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    names = set(events.conditions)
    gap = rows[0]["onset"] and gap_within_blocks(events, names)
    return block_numbers(events, names, gap) if gap else np.arange(len(rows))
