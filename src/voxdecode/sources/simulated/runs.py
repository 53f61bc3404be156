"""Simulate block runs in which the conditions differ inside one sphere only."""

import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from voxdecode.arrays import Floats
from voxdecode.inputs.bold.confounds import MOTION
from voxdecode.seeds import generator
from voxdecode.sources.simulated import planted
from voxdecode.sources.simulated.brain import Brain
from voxdecode.sources.simulated.planted import (
    BLOCK_VOLUMES,
    CONDITIONS,
    REPETITION_TIME,
    REST_VOLUMES,
)
from voxdecode.tidy import write_tidy

N_VOLUMES = REST_VOLUMES + len(CONDITIONS) * (BLOCK_VOLUMES + REST_VOLUMES)
MOTION_STEP = (0.02, 0.02, 0.02, 0.0003, 0.0003, 0.0003)  # mm and radians per volume
AUTOCORRELATION = 0.5  # of the noise, from one volume to the next
# Standard deviations in image units; the brain's signal is about 1000.
NOISE, PATTERN, DRIFT, MOTION_ARTEFACT = 10.0, 2.4, 15.0, 0.5


def simulate_runs(folder: Path, seed: int) -> None:
    """Write a BIDS folder in MNI space, and the planted sphere in truth.tsv."""
    brain = Brain(planted.BOLD_VOXEL_MM)
    for subject in planted.SUBJECTS:
        _write_subject(brain, folder, subject, generator(seed, "simulated runs", subject))
    description = {"Name": "Simulated by voxdecode", "BIDSVersion": "1.9.0"}
    (folder / "dataset_description.json").write_text(json.dumps(description))
    truth = [(*planted.TARGET_CENTER, planted.TARGET_RADIUS)]
    write_tidy(pd.DataFrame(truth, columns=[*"xyz", "radius"]), folder / "truth.tsv", True)


def _write_subject(brain: Brain, folder: Path, subject: str, rng: np.random.Generator) -> None:
    func = folder / f"sub-{subject}" / "func"
    func.mkdir(parents=True, exist_ok=True)
    target = brain.distance(planted.TARGET_CENTER) <= planted.TARGET_RADIUS
    patterns = PATTERN * target * rng.standard_normal((len(CONDITIONS), len(target)))
    orders = rng.permutation(list(permutations(CONDITIONS)))[: planted.N_RUNS]
    sidecar = {"RepetitionTime": REPETITION_TIME, "TaskName": planted.TASK}
    for run, order in enumerate(orders, 1):
        stem = f"sub-{subject}_task-{planted.TASK}_run-{run:02}"
        events = _events(list(order))
        motion = rng.standard_normal((N_VOLUMES, len(MOTION))).cumsum(axis=0)
        series = _responses(events) @ patterns + _background(brain, motion, rng)
        brain.save(series.round().astype(np.int16), func / f"{stem}_bold.nii.gz", REPETITION_TIME)
        (func / f"{stem}_bold.json").write_text(json.dumps(sidecar))
        write_tidy(events, func / f"{stem}_events.tsv")
        confounds = pd.DataFrame(motion * MOTION_STEP, columns=MOTION)
        write_tidy(confounds, func / f"{stem}_desc-confounds_timeseries.tsv")


def _events(order: list[str]) -> pd.DataFrame:
    starts = REST_VOLUMES + (BLOCK_VOLUMES + REST_VOLUMES) * np.arange(len(order))
    onsets, duration = starts * REPETITION_TIME, BLOCK_VOLUMES * REPETITION_TIME
    return pd.DataFrame({"onset": onsets, "duration": duration, "trial_type": order})


def _responses(events: pd.DataFrame) -> Floats:
    """Each condition's block through a gamma response that peaks at 5 s: (volume, condition)."""
    times = np.arange(N_VOLUMES) * REPETITION_TIME
    response = times**5 * np.exp(-times)
    blocks = events.set_index("trial_type").loc[list(CONDITIONS)]
    since_onset = times[:, None] - blocks["onset"].to_numpy()
    boxcars = (since_onset >= 0) & (since_onset < blocks["duration"].to_numpy())
    return lfilter(response / response.sum(), [1], boxcars, axis=0)


def _background(brain: Brain, motion: Floats, rng: np.random.Generator) -> Floats:
    """Anatomy, autocorrelated noise, drift and motion artefacts: (volume, voxel)."""
    noise = brain.smooth_noise(rng, N_VOLUMES)
    noise[1:] *= np.sqrt(1 - AUTOCORRELATION**2)
    noise = lfilter([NOISE], [1, -AUTOCORRELATION], noise, axis=0)
    drift = DRIFT * np.linspace(-1, 1, N_VOLUMES)[:, None] * brain.smooth_noise(rng, 1)
    artefacts = MOTION_ARTEFACT * motion @ brain.smooth_noise(rng, len(MOTION))
    return 400 + 900 * brain.t1[brain.inside] + noise + drift + artefacts
