"""Simulate an experiment's time series, and make its patterns with the workflow's own code."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from voxdecode.arrays import Floats, Ints
from voxdecode.calibration.within.designs import Experiment, draw_orders
from voxdecode.data.dataset import Dataset
from voxdecode.inputs.betas import Beta
from voxdecode.inputs.bold.confounds import Confounds, motion_features
from voxdecode.inputs.bold.events import Events
from voxdecode.inputs.bold.runs import Run
from voxdecode.patterns.estimates import Recipe, plan_estimates
from voxdecode.patterns.from_betas import beta_samples
from voxdecode.patterns.from_runs import estimated
from voxdecode.patterns.glm import responses_at
from voxdecode.patterns.run_samples import RunSamples, joined

RUN = Run("simulated", task="", session="", bold="", events="", repetition_time=2.0)
DELAY = Recipe().delay


@dataclass(frozen=True)
class Brain:
    """One subject's true patterns, each (..., voxel)."""

    conditions: Floats
    common: Floats
    places: Floats
    gain: Floats


def simulate(experiment: Experiment, rng: Generator, patterns: Floats) -> list[Dataset]:
    """Return each subject's patterns, given their (subject, condition, voxel) true ones."""
    subjects = []
    for orders, own in zip(draw_orders(experiment, rng), patterns, strict=True):
        shape = len(orders[0]), experiment.voxels
        trend = np.linspace(-1, 1, shape[0])[:, None] * rng.standard_normal(shape[1])
        places = experiment.position * (rng.standard_normal(shape) + trend)
        common = experiment.common * rng.standard_normal(shape[1])
        brain = Brain(own, common, places, rng.lognormal(0, 0.2, shape[1]))
        runs = [run for order in orders if (run := _run(experiment, brain, order, rng))]
        values = np.vstack([run[0] for run in runs])
        subjects.append(Dataset.of(values, joined([run[1] for run in runs], values)))
    return subjects


def random_patterns(experiment: Experiment, rng: Generator, size: float) -> Floats:
    """Draw (subject, condition, voxel) patterns. At size 1, a sound test mostly finds them.

    They shrink as the study grows, so that one size serves all cases.
    """
    times = RUN.volume_times(30)
    durations = np.resize(experiment.durations, len(experiment.counts))
    energies = (responses_at(times, np.zeros(len(durations)), durations) ** 2).sum(axis=0)
    energy = experiment.runs * np.min(experiment.counts * energies)
    scale = 6 * size / np.sqrt(energy) / (experiment.voxels * experiment.subjects) ** 0.25
    return scale * rng.standard_normal((experiment.subjects, len(durations), experiment.voxels))


def _run(
    experiment: Experiment, brain: Brain, order: Ints, rng: Generator
) -> tuple[Floats, RunSamples] | None:
    classes = len(experiment.counts)
    durations = np.resize(np.array(experiment.durations, float), classes)[order]
    steps = durations + experiment.rest + experiment.jitter * rng.random(len(order))
    onsets = 6 + steps.cumsum() - steps
    times = RUN.volume_times(int(onsets[-1] + durations[-1] + 14) // 2)
    response_times = rng.normal(0.7 + experiment.slower * (order == 0), 0.1)
    lengths = response_times if experiment.slower else durations
    amplitudes = brain.conditions[order] + brain.common + brain.places
    rho = experiment.autocorrelation
    series = lfilter(
        [np.sqrt(1 - rho**2)], [1, -rho], rng.standard_normal((experiment.voxels, len(times)))
    ).T
    series += responses_at(times, onsets, lengths) @ amplitudes

    # The event whose response each volume shows most, or -1.
    spans = Events(onsets + DELAY - 2, durations + 4, order.astype(str)).covers(times)
    showing = np.where(spans.any(axis=0), order[spans.argmax(axis=0)], -1)
    censored = (
        rng.random(len(times)) < np.append(np.resize(experiment.censored, classes), 0)[showing]
    )
    jerks = experiment.jerks * (showing == 0)[:, None] * rng.standard_normal((len(times), 6))
    motion = rng.standard_normal((len(times), 6)) + jerks
    series += np.abs(jerks[:, :1]) * brain.common  # signal is lost whichever way the head goes
    features = motion_features(0.02 * motion / np.repeat([1, 50], 3))
    confounds = Confounds(features, np.empty((len(times), 0)), censored)

    is_error = rng.random(len(order)) < experiment.errors
    names = np.where(is_error, "error", np.array(experiment.conditions)[order])
    events = Events(onsets, durations, names, {("response_time", ""): response_times})
    if not experiment.jitter and rng.random() < 0.5:
        events = events[~is_error]
    recipe = Recipe(experiment.conditions, experiment.patterns)
    estimates = plan_estimates(events, times, ~censored, recipe)
    if len(set(estimates.conditions[estimates.kept])) < 2:
        return None
    values, samples = estimated(RUN, brain.gain * series, confounds, estimates, recipe)
    return values, _as_table(samples, experiment.table == "onset") if experiment.table else samples


def _as_table(samples: RunSamples, with_onsets: bool) -> RunSamples:
    """Forget all that a table of betas does not say."""
    total = str(len(samples.times))
    rows: list[Beta] = [
        dict.fromkeys(("block", "session", "task"), "")
        | {"condition": name, "onset": str(time) if with_onsets else ""}
        | {"place": str(place), "places": total}
        for place, (name, time) in enumerate(zip(samples.conditions, samples.times, strict=True))
    ]
    return beta_samples(rows, np.ones(len(rows), bool), {})
