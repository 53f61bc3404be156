"""Describe each run's samples, and join the runs into a subject's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import Floats, Ints, Strings
from voxdecode.data.dataset import Samples
from voxdecode.inputs.audited import MEASURED, Features, audit_name
from voxdecode.patterns.noise import estimated_noise, if_unequal

SAME_ONSET = 0.5  # seconds between runs' events that share a place
SAME_DURATION = 0.1  # seconds; logs differ by a few frames
FILLED = 0.75  # the share of places that runs with one timing hold


@dataclass(frozen=True)
class Plan:
    """A run's blocks, whether or not they give a sample, and the order that they came in."""

    conditions: Strings  # (block,)
    slots: Ints  # (slot,): its block, or -1 for another event that took a turn, such as an error
    onsets: Floats  # (slot,)


@dataclass(frozen=True)
class RunSamples:
    plan: Plan
    blocks: Ints  # (sample,)
    times: Floats
    noise: Floats  # relative SD; NaN if only the values can show it
    features: Features  # for the audit
    session: str = ""
    task: str = ""

    @property
    def conditions(self) -> Strings:
        return self.plan.conditions[self.blocks]


def block_features(events: Features, event_blocks: Ints, blocks: Ints) -> Features:
    """Give each sample the mean of its block's events, less the run's mean.

    Whether a number is missing is a feature too: one condition may have no responses.
    """
    features: Features = {}
    size = max(blocks.max(), event_blocks.max()) + 1
    for (name, feature), values in events.items():
        known = np.isfinite(values) & (event_blocks >= 0)
        counts = np.bincount(event_blocks[known], minlength=size)[blocks]
        if not counts.any():
            continue
        sums = np.bincount(event_blocks[known], values[known], size)[blocks]
        means = sums[counts > 0] / counts[counts > 0]
        if np.ptp(means) > (SAME_DURATION if name == "duration" else 1e-9 * np.abs(means).max()):
            features[name, feature] = np.zeros(len(blocks))
            features[name, feature][counts > 0] = means - means.mean()
        if not counts.all():
            features[name, f"{feature} missing"] = (counts == 0) - np.mean(counts == 0)
    return features


def joined(runs: Sequence[RunSamples], values: Floats, audit: Sequence[str] = ()) -> Samples:
    """Describe (sample, column) values. `audit` is the config's key."""
    sizes, n_blocks = [len(run.blocks) for run in runs], [len(run.plan.conditions) for run in runs]
    numbers, firsts = np.repeat(np.arange(len(runs)), sizes), np.cumsum([0, *n_blocks[:-1]])
    conditions = np.concatenate([run.conditions for run in runs])
    noise, slots = np.concatenate([run.noise for run in runs]), _aligned([r.plan for r in runs])
    if np.isnan(noise).any():
        noise = estimated_noise(values, conditions, numbers)
    return Samples(
        conditions=conditions,
        runs=numbers,
        blocks=np.concatenate([run.blocks for run in runs]) + firsts[numbers],
        block_conditions=np.concatenate([run.plan.conditions for run in runs]),
        block_runs=np.repeat(np.arange(len(runs)), n_blocks),
        slots=np.where(slots >= 0, slots + firsts[:, None], -1),
        sessions=np.repeat([run.session for run in runs], sizes),
        tasks=np.repeat([run.task for run in runs], sizes),
        times=np.concatenate([run.times for run in runs]),
        noise=if_unequal(noise, conditions),
        confounds={name: _stacked(runs, name) for name in (*MEASURED, *map(audit_name, audit))},
    )


def _aligned(plans: list[Plan]) -> Ints:
    """Return (run, place) blocks, such that a trial that a run lost moves no other's place."""
    slots = [plan.slots for plan in plans]
    if len(set(map(len, slots))) == 1:
        return np.stack(slots)
    onsets = [plan.onsets[plan.slots >= 0] for plan in plans]
    slots = [own[own >= 0] for own in slots]
    places = _on_one_clock(onsets) or [np.arange(len(own)) for own in slots]
    aligned = np.full((len(plans), max(own.max() for own in places) + 1), -1)
    for row, where, blocks in zip(aligned, places, slots, strict=True):
        row[where] = blocks
    return aligned


def _on_one_clock(onsets: list[Floats]) -> list[Ints] | None:
    """Number each run's onsets among all runs', if the runs share their timing."""
    pooled = np.sort(np.concatenate(onsets))
    starts = pooled[np.diff(pooled, prepend=-np.inf) > SAME_ONSET]
    if np.isnan(pooled).any() or len(pooled) < FILLED * len(starts) * len(onsets):
        return None
    places: list[Ints] = [np.searchsorted(starts, own, side="right") - 1 for own in onsets]
    return places if all(np.diff(own).all() for own in places) else None


def _stacked(runs: Sequence[RunSamples], name: str) -> Floats:
    """Return (sample, feature). Motion needs every run; other features are 0 in runs without."""
    keys = dict.fromkeys(key for run in runs for key in run.features if key[0] == name)
    columns = [np.empty((sum(len(run.blocks) for run in runs), 0))]
    for key in keys:
        if name != "motion" or all(key in run.features for run in runs):
            parts = [run.features.get(key, np.zeros(len(run.blocks))) for run in runs]
            columns.append(np.concatenate(parts))
    return np.column_stack(columns)
