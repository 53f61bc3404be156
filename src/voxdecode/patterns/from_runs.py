"""Patterns from a subject's time series, with one run in memory at a time."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from voxdecode.arrays import Bools, Floats
from voxdecode.data.space import Space
from voxdecode.data.volume import Volume
from voxdecode.errors import InputError
from voxdecode.inputs.bold.confounds import Confounds, read_confounds
from voxdecode.inputs.bold.events import read_events
from voxdecode.inputs.bold.runs import Run
from voxdecode.inputs.columns import stored_at
from voxdecode.inputs.images import count_volumes, each_volume, open_any, read_mask
from voxdecode.patterns.cleaning import drifts
from voxdecode.patterns.estimates import Estimates, Estimator, Recipe, plan_estimates
from voxdecode.patterns.run_samples import RunSamples
from voxdecode.patterns.subject import RunPatterns, Subject

CHUNK = 1024  # voxels cleaned at once, in double precision


def from_runs(
    label: str, runs: Sequence[Run], recipe: Recipe, excluded: Sequence[Run] = ()
) -> Subject:
    """All runs are put on the first one's grid. Those `excluded` are only counted."""
    subject = Subject(label, open_any(runs[0].bold), recipe.wanted, recipe.audit or [])
    for run in excluded:
        conditions: list[str] = []
        with suppress(InputError):  # damage may be why the user left it out
            n_volumes = count_volumes(open_any(run.bold))
            conditions += list(plan_run(run, np.ones(n_volumes, bool), recipe).conditions)
        subject.exclude(run.name, conditions, "'exclude_runs' names it")
    for run in runs:
        n_volumes = count_volumes(open_any(run.bold))
        confounds = read_confounds(
            run, n_volumes, recipe.confounds, recipe.censor_fd, subject.audit
        )
        estimates = plan_run(run, ~confounds.censored, recipe)
        untimed = [name for name in estimates.trials.untimed if name in recipe.wanted]
        subject.count([*estimates.lost, *untimed], "lost")
        if (share := confounds.censored.mean()) > recipe.max_censored:
            reason = f"{share:.0%} of its volumes are censored"
            subject.exclude(run.name, estimates.conditions, reason)
        elif subject.admit(run.name, estimates.conditions, estimates.kept):
            subject.add(_extract(run, subject, confounds, estimates, recipe))
    return subject


def _extract(
    run: Run, subject: Subject, confounds: Confounds, estimates: Estimates, recipe: Recipe
) -> RunPatterns:
    series, inside, mean = _read_series(run, subject.space, ~confounds.censored)
    subject.refuse_copy(run.bold, mean)
    values, samples = estimated(run, series, confounds, estimates, recipe)
    return RunPatterns(values, inside, mean, samples)


def plan_run(run: Run, usable: Bools, recipe: Recipe) -> Estimates:
    events = read_events(run.events, recipe.condition_column, recipe.wanted, recipe.audit or ())
    return plan_estimates(events, run.volume_times(len(usable)), usable, recipe)


def estimated(
    run: Run, series: Floats, confounds: Confounds, estimates: Estimates, recipe: Recipe
) -> tuple[Floats, RunSamples]:
    """Turn a run's (volume, column) series into (sample, column) patterns, and describe them."""
    usable = ~confounds.censored
    slow = drifts(run.volume_times(len(usable)), recipe.cutoff)
    nuisance = np.column_stack([slow, confounds.regressors])
    if nuisance.shape[1] > usable.sum() - 3:
        raise InputError(
            f"{run.bold}: {nuisance.shape[1]} drifts and confounds leave nothing of its "
            f"{usable.sum()} usable volumes. Name fewer 'confounds', or lower 'high_pass'."
        )
    # The audit asks if its series carry the conditions, so they keep what confounds would take.
    plain = estimates.estimator(slow)
    audited = {("global_signal", ""): series.mean(axis=1, dtype=float)} | confounds.features
    measured = dict(zip(audited, plain.apply(np.column_stack([*audited.values()])).T, strict=True))
    estimator = estimates.estimator(nuisance) if confounds.regressors.size else plain
    samples = estimates.samples(estimator.noise, measured, run.session, run.task)
    return _in_chunks(estimator, series), samples


def _read_series(run: Run, space: Space, usable: Bools) -> tuple[Floats, Bools, Floats]:
    """Return (volume, voxel) for the brain's finite and varying voxels, their mask and the mean."""
    image = open_any(run.bold)
    positions = stored_at(image, space)
    inside = positions >= 0
    if run.brain_mask and isinstance(space, Volume):
        inside &= read_mask(run.brain_mask, space.grid).ravel()
    columns = positions[inside]
    series, total = (
        np.zeros((len(usable), len(columns)), np.float32),
        np.zeros(max(positions.max(), 0) + 1),
    )
    lowest, highest = (np.full(len(columns), limit, np.float32) for limit in (np.inf, -np.inf))
    with np.errstate(invalid="ignore"):
        for row, volume, is_usable in zip(series, each_volume(image), usable, strict=True):
            if is_usable:
                stored = volume.ravel("F")
                stored.take(columns, out=row)
                total += stored[: len(total)]
                lowest, highest = np.minimum(lowest, row), np.maximum(highest, row)
    varies = np.isfinite(lowest) & np.isfinite(highest) & (lowest < highest)
    if not varies.any():
        raise InputError(
            f"{run.bold}: no voxel{' in its brain mask' if run.brain_mask else ''} is finite and "
            "varies over time. Replace the run, or name it under 'exclude_runs'."
        )
    inside[inside] = varies
    mean = np.where(positions >= 0, total[positions] / usable.sum(), np.nan)
    return series if varies.all() else series.compress(varies, axis=1), inside, mean


def _in_chunks(estimator: Estimator, series: Floats) -> Floats:
    chunks = (series[:, first : first + CHUNK] for first in range(0, series.shape[1], CHUNK))
    return np.hstack([estimator.apply(chunk.astype(float)).astype(np.float32) for chunk in chunks])
