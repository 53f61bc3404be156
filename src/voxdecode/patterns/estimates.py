"""Which patterns a run gives, and how they follow from its time series."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import NamedTuple

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints, Strings
from voxdecode.inputs.audited import Features
from voxdecode.inputs.bold.events import (
    BLOCK_GAP,
    Events,
    block_numbers,
    block_volumes,
    gap_within_blocks,
    planned_blocks,
)
from voxdecode.patterns.cleaning import clean_volumes, residuals, zscore
from voxdecode.patterns.glm import Model, noise_of
from voxdecode.patterns.run_samples import Plan, RunSamples, block_features

BETAS_HIGH_PASS = 1 / 128  # Hz, as in SPM


@dataclass(frozen=True)
class Recipe:
    """The config's keys that turn runs into patterns, and the conditions that it names."""

    wanted: list[str] = field(default_factory=list)
    patterns: str | None = None
    condition_column: str = "trial_type"
    delay: float = 5.0
    drop_volumes: int = 0
    high_pass: float | None = None
    confounds: list[str] | None = None
    censor_fd: float | None = None
    max_censored: float = 0.5
    center_betas: bool = True
    audit: list[str] | None = None

    @property
    def cutoff(self) -> float:
        usual = BETAS_HIGH_PASS if self.patterns in ("trial-betas", "run-betas") else 0
        return usual if self.high_pass is None else self.high_pass


RECIPE_KEYS = [key.name for key in fields(Recipe) if key.name != "wanted"]


class Estimator(NamedTuple):
    apply: Callable[[Floats], Floats]  # from (volume, column) to (kept sample, column)
    noise: Floats  # (kept sample,) relative SD


@dataclass(frozen=True)
class Estimates:
    """A run's samples, in time order, including those that censoring takes."""

    plan: Plan  # the null moves a block's samples together
    blocks: Ints  # (sample,)
    times: Floats  # (sample,)
    kept: Bools  # (sample,)
    trials: Events  # those of the wanted conditions
    trial_blocks: Ints  # (trial,): the block that it gives samples to, or -1
    estimator: Callable[[Floats], Estimator]  # from the nuisance regressors

    @property
    def conditions(self) -> Strings:
        return self.plan.conditions[self.blocks]

    @property
    def lost(self) -> Strings:
        """The conditions of the trials that the run's volumes do not cover."""
        return self.trials.conditions[self.trial_blocks < 0]

    def samples(self, noise: Floats, measured: Features, session: str, task: str) -> RunSamples:
        """Describe the kept samples. `measured` holds what else the audit knows of them."""
        blocks, trials = self.blocks[self.kept], self.trials
        of_trials = {("duration", ""): trials.durations} | trials.features
        features = measured | block_features(of_trials, self.trial_blocks, blocks)
        return RunSamples(self.plan, blocks, self.times[self.kept], noise, features, session, task)


def plan_estimates(events: Events, times: Floats, usable: Bools, recipe: Recipe) -> Estimates:
    """Events that start after the last volume give nothing, and have no place in the plan."""
    wanted, begun = recipe.wanted, events[events.onsets < times[-1]]
    trials, step = events[events.among(wanted)], (times[-1] - times[0]) / (len(times) - 1)
    if recipe.patterns in ("trial-betas", "run-betas"):
        model, (plan, own) = Model.of(begun, wanted, times, usable), _planned(begun, wanted)
        betas = _trial_betas if recipe.patterns == "trial-betas" else _run_betas
        return betas(trials, model, plan, own, step)
    plan, own = _in_blocks(begun, wanted, BLOCK_GAP)
    timing = times, recipe.delay, recipe.drop_volumes
    volumes, blocks = block_volumes(planned_blocks(begun, wanted), *timing)
    taken = volumes[usable[volumes]]

    def estimator(nuisance: Floats) -> Estimator:
        return Estimator(lambda x: clean_volumes(x, taken, nuisance, usable), np.ones(len(taken)))

    covered = _padded(np.where(np.isin(own, blocks), own, -1), trials)
    return Estimates(plan, blocks, times[volumes], usable[volumes], trials, covered, estimator)


def _planned(events: Events, wanted: list[str]) -> tuple[Plan, Ints]:
    """Return the plan, and the block of each wanted event. Interleaved trials are a block each."""
    trials = events[events.among(wanted)]
    if gap := gap_within_blocks(trials, wanted):
        return _in_blocks(events, wanted, gap)
    turns = planned_blocks(events, wanted, -np.inf)
    is_trial = turns.among(wanted)
    slots = np.where(is_trial, is_trial.cumsum() - 1, -1)
    return Plan(trials.conditions, slots, turns.onsets), np.arange(len(trials))


def _in_blocks(events: Events, wanted: list[str], gap: float) -> tuple[Plan, Ints]:
    planned = planned_blocks(events, wanted, gap)
    numbers = block_numbers(events[events.among(wanted)], wanted, gap)
    plan = Plan(planned.conditions, np.arange(len(planned)), planned.onsets)
    return plan, np.flatnonzero(planned.among(wanted))[numbers]


def _padded(blocks: Ints, trials: Events) -> Ints:
    """Add the trials that start too late."""
    return np.append(blocks, np.full(len(trials) - len(blocks), -1))


def _trial_betas(trials: Events, model: Model, plan: Plan, blocks: Ints, step: float) -> Estimates:
    def estimator(nuisance: Floats) -> Estimator:
        weights = model.trial_weights(nuisance)
        return Estimator(
            lambda series: zscore(weights @ residuals(series, nuisance, model.usable)),
            noise_of(weights, step),
        )

    seen, covered = model.recorded, _padded(np.where(model.recorded, blocks, -1), trials)
    onsets = trials.onsets[: len(seen)][seen]
    return Estimates(plan, blocks[seen], onsets, model.kept[seen], trials, covered, estimator)


def _run_betas(trials: Events, model: Model, plan: Plan, blocks: Ints, step: float) -> Estimates:
    """A condition is one block, at all of its places. They come in order of their mean onsets."""
    names, codes = np.unique(plan.conditions, return_inverse=True)
    own = plan.slots >= 0
    taken = codes[plan.slots[own]]
    onsets = np.bincount(taken, plan.onsets[own]) / np.bincount(taken)
    order = np.argsort(onsets, kind="stable")
    pooled = np.argsort(order)[codes]
    plan = Plan(names[order], np.where(own, pooled[plan.slots], -1), plan.onsets)
    present = np.unique(pooled[blocks][model.recorded])
    members = pooled[blocks][:, None] == present
    kept, usable = model.kept @ members, model.usable

    def estimator(nuisance: Floats) -> Estimator:
        # Two z-scored betas would be 1 and -1, so the time series sets each voxel's scale.
        weights = model.condition_weights(members[:, kept], nuisance)
        centred, volumes = (weights - weights.mean(axis=0))[:, usable], np.flatnonzero(usable)
        return Estimator(
            lambda series: centred @ clean_volumes(series, volumes, nuisance, usable),
            noise_of(weights, step),
        )

    covered = _padded(np.where(model.recorded, pooled[blocks], -1), trials)
    return Estimates(plan, present, onsets[order][present], kept, trials, covered, estimator)
