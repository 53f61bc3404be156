"""The workflow's block test, for one person's patterns in memory."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_consistent_length, check_X_y

from voxdecode.api.sweep import all_conditions
from voxdecode.arrays import Floats, Strings
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.errors import InputError
from voxdecode.inference.finding import Finding
from voxdecode.inference.permutation import p_values
from voxdecode.inference.within.design import design_of
from voxdecode.inference.within.findings import finding
from voxdecode.inputs.bold.events import Events, gap_within_blocks
from voxdecode.inputs.row_order import rows_are_in_time
from voxdecode.patterns.noise import equalised, estimated_noise, if_unequal
from voxdecode.within.categories import CategorySet
from voxdecode.within.scoring import Scoring


def block_test(
    own: CategorySet, scoring: Scoring, batches: list[range], alpha: float
) -> tuple[Floats, Finding]:
    """Return the score followed by its null, and the finding."""
    design = SimpleNamespace(**design_of([own]))
    if batches and design.one_order:
        raise InputError(
            "The conditions come in one order in every run, so no test can tell them from the time "
            "in the run. If the rows are not in order of time, give each one's 'onset' in `groups`."
        )
    if batches and design.relabellings == 1:
        raise InputError(
            "This design cannot be tested: no relabelling within runs changes anything. Each run "
            "needs blocks of two conditions or more."
        )
    values, whole = equalised(own.dataset).values, Neighbourhoods.whole(len(own.dataset.space))
    null = [scoring.with_null(values, own, whole, batch)[0, 0, 1:] for batch in batches]
    scores = np.concatenate([scoring.observed(values, own, whole), *null])
    return scores, finding(design, float(p_values(scores[0], scores[1:])), alpha, len(scores) - 1)


def described(X: ArrayLike, y: ArrayLike, groups: pd.DataFrame) -> CategorySet:
    """Read the order and the noise as those of a table of betas are read."""
    values, names = check_X_y(X, np.asarray(y).astype(str), dtype=np.float32)
    check_consistent_length(values, groups)
    runs = np.unique(groups["run"], return_inverse=True)[1]
    times = _times(groups, names)
    order = np.lexsort((times, runs))
    values, names, runs, times = values[order], names[order], runs[order], times[order]
    blocks = np.asarray(groups["block"])[order] if "block" in groups else None
    streaky = np.array([_in_streaks(names[runs == run]) for run in np.unique(runs)])
    in_blocks = blocks is not None or streaky.all()
    if blocks is None and not np.isnan(times).any():
        blocks = np.where(streaky[runs], -1, np.arange(len(names)))
    own = all_conditions(values, names, runs, blocks)
    dataset = own.dataset.with_samples(times=times)
    if not in_blocks:
        dataset = dataset.with_samples(
            noise=if_unequal(estimated_noise(values, names, runs), names)
        )
    return replace(own, dataset=dataset)


def _times(groups: pd.DataFrame, names: Strings) -> Floats:
    if "onset" in groups:
        onsets = pd.to_numeric(groups["onset"], errors="coerce").to_numpy(float)
        if np.isnan(onsets).any() or groups.duplicated(["run", "onset"]).any():
            raise InputError("Each 'onset' must be a number that no other row of its run has.")
        return onsets
    runs = [names[rows] for rows in groups.groupby("run").indices.values()]
    known = rows_are_in_time([run.tolist() for run in runs])
    return np.arange(float(len(names))) if known else np.full(len(names), np.nan)


def _in_streaks(names: Strings) -> bool:
    trials = Events(np.arange(float(len(names))), np.zeros(len(names)), names)
    return gap_within_blocks(trials, set(names)) is not None
