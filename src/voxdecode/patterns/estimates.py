"""Which patterns a run gives, and how they follow from its time series."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints, Strings
from voxdecode.inputs.bold.events import (
    Events,
    block_numbers,
    block_volumes,
    gap_within_blocks,
    planned_blocks,
)
from voxdecode.patterns.cleaning import clean_volumes, residuals, zscore
from voxdecode.patterns.glm import Model

BETAS_HIGH_PASS = 1 / 128  # Hz, as in SPM
Estimator = Callable[[Floats], Floats]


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

    @property
    def cutoff(self) -> float:
        usual = BETAS_HIGH_PASS if self.patterns in ("trial-betas", "run-betas") else 0
        return usual if self.high_pass is None else self.high_pass


RECIPE_KEYS = [key.name for key in fields(Recipe) if key.name != "wanted"]


@dataclass(frozen=True)
class Estimates:
    """A run's samples, in time order, including those that censoring takes."""

    block_conditions: Strings  # (block,) as planned; the null moves a block's samples together
    blocks: Ints  # (sample,)
    times: Floats  # (sample,)
    kept: Bools  # (sample,)
    # From the nuisance regressors to a function that turns (volume, column) into (kept, column).
    estimator: Callable[[Floats], Estimator]

    @property
    def conditions(self) -> Strings:
        return self.block_conditions[self.blocks]


def plan_estimates(events: Events, times: Floats, usable: Bools, recipe: Recipe) -> Estimates:
    if recipe.patterns == "trial-betas":
        return _trial_betas(events, times, usable, recipe.wanted)
    if recipe.patterns == "run-betas":
        return _run_betas(events, times, usable, recipe.wanted)
    planned = planned_blocks(events, recipe.wanted)
    volumes, blocks = block_volumes(planned, times, recipe.delay, recipe.drop_volumes)

    def estimator(nuisance: Floats) -> Estimator:
        return lambda series: clean_volumes(series, volumes[usable[volumes]], nuisance, usable)

    return Estimates(planned.conditions, blocks, times[volumes], usable[volumes], estimator)


def _trial_betas(events: Events, times: Floats, usable: Bools, wanted: list[str]) -> Estimates:
    trials, model = events[events.among(wanted)], Model.of(events, wanted, times, usable)
    planned, blocks = trials, np.arange(len(trials))
    if gap := gap_within_blocks(trials, wanted):
        planned = planned_blocks(events, wanted, gap)
        blocks = np.flatnonzero(planned.among(wanted))[block_numbers(trials, wanted, gap)]

    def estimator(nuisance: Floats) -> Estimator:
        weights = model.trial_weights(nuisance)
        return lambda series: zscore(weights @ residuals(series, nuisance, usable))

    run = model.recorded
    return Estimates(
        planned.conditions, blocks[run], trials.onsets[run], model.kept[run], estimator
    )


def _run_betas(events: Events, times: Floats, usable: Bools, wanted: list[str]) -> Estimates:
    trials, model = events[events.among(wanted)], Model.of(events, wanted, times, usable)
    names = np.unique(trials.conditions)
    onsets = np.full(len(names), np.nan)  # interleaved trials put the conditions in no order
    if gap := gap_within_blocks(trials, wanted):
        planned = planned_blocks(events, wanted, gap)
        names = np.unique(planned.conditions)
        onsets = np.array([planned.onsets[planned.conditions == name].mean() for name in names])
        names, onsets = names[np.argsort(onsets)], np.sort(onsets)
    blocks = np.flatnonzero(np.isin(names, trials.conditions[model.recorded]))
    members = trials.conditions[:, None] == names[blocks]
    kept = model.kept @ members

    def estimator(nuisance: Floats) -> Estimator:
        # Two z-scored betas would be 1 and -1, so the time series sets each voxel's scale.
        weights = model.condition_weights(members[:, kept], nuisance)[:, usable]
        weights -= weights.mean(axis=0)
        volumes = np.flatnonzero(usable)
        return lambda series: weights @ clean_volumes(series, volumes, nuisance, usable)

    return Estimates(names, blocks, onsets[blocks], kept, estimator)
