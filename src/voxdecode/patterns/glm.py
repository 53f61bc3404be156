"""Betas per trial or per condition, as weights on one run's volumes."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from math import factorial

import numpy as np

from voxdecode.arrays import Bools, Floats
from voxdecode.inputs.bold.events import Events
from voxdecode.patterns.cleaning import CONSTANT, residuals

RESPONSE_LENGTH = 32.0  # seconds
NOISE_MEMORY = 2.0  # seconds in which the noise's autocorrelation is taken to fall to 1/e
IMPULSE = 0.02  # seconds
SEEN = 0.5  # a beta from less than this share of a response's energy is mostly noise


@dataclass(frozen=True)
class Model:
    """One run's regressors. Its trials are the events of the wanted conditions."""

    responses: Floats  # (volume, trial)
    others: Floats  # (volume, condition): those that are modelled and give no patterns
    usable: Bools  # (volume,)
    recorded: Bools  # (trial,): the run holds its response
    kept: Bools  # (trial,): the usable volumes do

    @classmethod
    def of(cls, events: Events, wanted: Collection[str], times: Floats, usable: Bools) -> "Model":
        responses, energy = _trial_responses(events, times)
        is_trial = events.among(wanted)
        others = responses @ (events.conditions[:, None] == np.unique(events.conditions[~is_trial]))
        own, least = responses[:, is_trial], SEEN * energy[is_trial]
        recorded, kept = ((part**2).sum(axis=0) > least for part in (own, own[usable]))
        return cls(own, others, usable, recorded, kept)

    def trial_weights(self, nuisance: Floats) -> Floats:
        """Return (kept trial, volume): least squares separate (Mumford et al. 2012).

        Each trial's model has that trial, and one regressor for all other trials whatever their
        condition, so the betas do not depend on the labels.
        """
        trials = self._without(nuisance, self.responses).T
        own = trials[self.kept]
        return np.linalg.pinv(np.stack([own, trials.sum(axis=0) - own], axis=2), CONSTANT)[:, 0]

    def condition_weights(self, members: Bools, nuisance: Floats) -> Floats:
        """Return (condition, volume) from one model, for `members` of (trial, condition)."""
        nuisance = np.column_stack([nuisance, self.responses[:, ~members.any(axis=1)]])
        return np.linalg.pinv(self._without(nuisance, self.responses @ members), CONSTANT)

    def _without(self, nuisance: Floats, regressors: Floats) -> Floats:
        return residuals(regressors, np.column_stack([nuisance, self.others]), self.usable)


def noise_of(weights: Floats, step: float) -> Floats:
    """Return the SD that noise of unit SD gives each row of (beta, volume) weights."""
    variances = np.vecdot(weights, weights)
    for lag in range(1, min(int(4 * NOISE_MEMORY / step) + 1, weights.shape[1])):
        products = np.vecdot(weights[:, lag:], weights[:, :-lag])
        variances += 2 * np.exp(-lag * step / NOISE_MEMORY) * products
    return np.sqrt(variances)


def responses_at(times: Floats, onsets: Floats, durations: Floats) -> Floats:
    """Convolve each event with SPM's response: (time, event).

    A long event levels off at 1. As in SPM, one of 0 s is an impulse with the area of 1 s.
    """
    since, lengths = times[:, None] - onsets, np.where(durations > 0, durations, IMPULSE)
    rise, fall = (np.interp(lags, *_step_response()) for lags in (since, since - lengths))
    return (rise - fall) / np.where(durations > 0, 1, IMPULSE)


@cache
def _step_response() -> tuple[Floats, Floats]:
    """Integrate a gamma density that peaks at 5 s, less a sixth of one that peaks at 15 s."""
    lags = np.linspace(0, RESPONSE_LENGTH, 3201)
    peak, undershoot = (lags**mode * np.exp(-lags) / factorial(mode) for mode in (5, 15))
    area = np.cumsum(peak - undershoot / 6)
    return lags, area / area[-1]


def _trial_responses(events: Events, times: Floats) -> tuple[Floats, Floats]:
    """Return (volume, event) responses, and their sums of squares had the run gone on."""
    step = (times[-1] - times[0]) / (len(times) - 1)
    margin = step * np.arange(1, RESPONSE_LENGTH / step + 1)
    longer = np.concatenate([times[0] - margin[::-1], times, times[-1] + margin])
    responses = responses_at(longer, events.onsets, events.durations)
    return responses[len(margin) : -len(margin)], (responses**2).sum(axis=0)
