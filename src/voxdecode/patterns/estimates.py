"""Which patterns a run gives, and how they follow from its time series."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints, Strings
from voxdecode.inputs.events import Events, block_numbers, block_volumes, is_block_design
from voxdecode.patterns.cleaning import clean_volumes, residuals, zscore
from voxdecode.patterns.glm import joint_weights, separate_weights, trial_responses

BETAS_HIGH_PASS = 1 / 128  # Hz, as in SPM
SEEN = 0.5  # a trial needs this share of its response's energy in usable volumes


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

    conditions: Strings
    blocks: Ints
    times: Floats
    kept: Bools
    # From the nuisance regressors to a function that turns (volume, column) into (kept, column).
    estimator: Callable[[Floats], Callable[[Floats], Floats]]


def plan_estimates(events: Events, times: Floats, usable: Bools, recipe: Recipe) -> Estimates:
    if recipe.patterns in ("trial-betas", "run-betas"):
        return _betas(events, times, usable, recipe)
    volumes, conditions, blocks = block_volumes(
        events, recipe.wanted, times, recipe.delay, recipe.drop_volumes
    )

    def estimator(nuisance: Floats) -> Callable[[Floats], Floats]:
        return lambda series: clean_volumes(series, volumes[usable[volumes]], nuisance, usable)

    return Estimates(conditions, blocks, times[volumes], usable[volumes], estimator)


def _betas(events: Events, times: Floats, usable: Bools, recipe: Recipe) -> Estimates:
    """Conditions that the config does not name are modelled, and give no patterns."""
    responses, energy = trial_responses(events, times)
    is_wanted = events.among(recipe.wanted)
    others = _by_condition(responses[:, ~is_wanted], events.conditions[~is_wanted])
    chosen = is_wanted & ((responses**2).sum(axis=0) > SEEN * energy)
    cut_off = responses[:, is_wanted & ~chosen]  # by the ends of the run
    trials, responses = events[chosen], responses[:, chosen]
    kept = (responses[usable] ** 2).sum(axis=0) > SEEN * energy[chosen]
    in_blocks = is_block_design([trials], recipe.wanted)

    if recipe.patterns == "trial-betas":
        # The trials of one block share their noise, so the null must move them together.
        blocks = block_numbers(trials, recipe.wanted) if in_blocks else np.arange(len(trials))
        conditions, onsets = trials.conditions, trials.onsets
        rest = cut_off.sum(axis=1) + responses[:, ~kept].sum(axis=1)
    else:
        conditions = np.unique(trials.conditions)
        members = trials.conditions[:, None] == conditions
        onsets = trials.onsets @ members / members.sum(axis=0)
        order = np.argsort(onsets) if in_blocks else np.arange(len(conditions))
        conditions, members, blocks = conditions[order], members[:, order], np.arange(len(order))
        onsets = onsets[order] if in_blocks else np.full(len(order), np.nan)
        responses, kept = responses @ members, kept @ members
        others = np.column_stack([others, cut_off, responses[:, ~kept]])

    def estimator(nuisance: Floats) -> Callable[[Floats], Floats]:
        modelled = np.column_stack([nuisance, others])
        if recipe.patterns == "trial-betas":
            weights = separate_weights(responses[:, kept], rest, modelled, usable)
            return lambda series: zscore(weights @ residuals(series, nuisance, usable))
        # Two z-scored betas would be 1 and -1, so the time series sets each voxel's scale.
        weights = joint_weights(responses[:, kept], modelled, usable)
        weights -= weights.mean(axis=0)
        return lambda series: (
            weights[:, usable] @ clean_volumes(series, np.flatnonzero(usable), nuisance, usable)
        )

    return Estimates(conditions, blocks, onsets, kept, estimator)


def _by_condition(responses: Floats, conditions: Strings) -> Floats:
    return responses @ (conditions[:, None] == np.unique(conditions))
