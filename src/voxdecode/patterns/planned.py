"""The samples that a subject will have, before any image is read."""

import numpy as np

from voxdecode.config.settings import WithinAnalysis
from voxdecode.data.dataset import Samples
from voxdecode.inputs.betas import Beta, betas_by_run
from voxdecode.inputs.bold.bids import is_excluded
from voxdecode.inputs.bold.confounds import read_confounds
from voxdecode.inputs.bold.find_runs import RunFinder
from voxdecode.inputs.conditions import wanted_conditions
from voxdecode.inputs.images import count_volumes, open_any
from voxdecode.patterns.estimates import RECIPE_KEYS, Recipe
from voxdecode.patterns.from_betas import beta_samples
from voxdecode.patterns.from_runs import plan_run
from voxdecode.patterns.run_samples import RunSamples, joined


def planned_samples(analysis: WithinAnalysis, label: str, betas: list[Beta] | None) -> Samples:
    """Empty maps, and motion that preprocessing has yet to measure, may still take some away."""
    runs = _of_betas(analysis, betas) if betas else _of_runs(analysis, label)
    runs = [run for run in runs if len(set(run.conditions)) > 1]
    return joined(runs, np.empty((sum(len(run.blocks) for run in runs), 0)))


def _of_betas(analysis: WithinAnalysis, betas: list[Beta]) -> list[RunSamples]:
    return [
        beta_samples(rows, np.ones(len(rows), bool), {})
        for name, rows in betas_by_run(betas).items()
        if not is_excluded(name, analysis.exclude_runs)
    ]


def _of_runs(analysis: WithinAnalysis, label: str) -> list[RunSamples]:
    keys = {key: getattr(analysis, key) for key in RECIPE_KEYS}
    recipe, runs = Recipe(wanted_conditions(analysis), **keys), []
    for run in RunFinder(analysis).runs(label)[0]:
        censored = np.zeros(count_volumes(open_any(run.bold)), bool)
        if not analysis.preprocess:
            censored = read_confounds(run, len(censored), None, recipe.censor_fd).censored
        estimates = plan_run(run, ~censored, recipe)
        if censored.mean() <= recipe.max_censored and estimates.kept.any():
            noise = np.ones(estimates.kept.sum())
            runs.append(estimates.samples(noise, {}, run.session, run.task))
    return runs
