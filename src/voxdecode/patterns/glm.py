"""Betas per trial or per condition, as weights on one run's volumes."""

import warnings

import numpy as np

from voxdecode.arrays import Bools, Floats
from voxdecode.inputs.events import Events
from voxdecode.patterns.cleaning import residuals

RESPONSE_LENGTH = 32.0  # seconds


def trial_responses(events: Events, times: Floats) -> tuple[Floats, Floats]:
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


def separate_weights(responses: Floats, rest: Floats, nuisance: Floats, usable: Bools) -> Floats:
    """Return (trial, volume): least squares separate (Mumford et al. 2012).

    Each trial's model has that trial, and one regressor for all other trials whatever their
    condition, so the betas do not depend on the labels. `rest` is the summed response, (volume,),
    of trials that get no beta.
    """
    own = residuals(responses, nuisance, usable)
    everything = own.sum(axis=1) + residuals(rest[:, None], nuisance, usable)[:, 0]
    models = np.stack([own.T, everything - own.T], axis=2)
    return np.linalg.pinv(models, 1e-10)[:, 0]


def joint_weights(responses: Floats, nuisance: Floats, usable: Bools) -> Floats:
    """Return (regressor, volume): ordinary least squares with all regressors in one model."""
    return np.linalg.pinv(residuals(responses, nuisance, usable), 1e-10)
