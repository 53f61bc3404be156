"""Betas per trial or per condition, as weights on one run's volumes."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import Bools, Floats
from voxdecode.inputs.bold.events import Events
from voxdecode.patterns.cleaning import CONSTANT, residuals

RESPONSE_LENGTH = 32.0  # seconds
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


def _trial_responses(events: Events, times: Floats) -> tuple[Floats, Floats]:
    """Convolve each event with SPM's response: (volume, event).

    Also returns each response's sum of squares, had the run gone on at both ends.
    """
    from nilearn.glm.first_level import compute_regressor

    step = times[1] - times[0]
    margin = int(np.ceil(RESPONSE_LENGTH / step))
    longer = times[0] + step * np.arange(-margin, len(times) + margin)
    responses = np.zeros((len(longer), len(events)))
    with warnings.catch_warnings(action="ignore"):  # about events far outside the run
        for i, (onset, duration) in enumerate(zip(events.onsets, events.durations, strict=True)):
            event = np.array([[onset - longer[0]], [duration], [1]])
            responses[:, i] = compute_regressor(event, "spm", longer - longer[0])[0][:, 0]
    return responses[margin:-margin], (responses**2).sum(axis=0)
