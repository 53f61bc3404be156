"""Zhang et al.'s decoding of one region. Nothing here comes from voxdecode."""

import time
from collections.abc import Sequence
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.preprocessing import scale
from sklearn.svm import SVC

REPETITION_TIME = 2.5
OBJECTS = ["bottle", "cat", "chair", "face", "house", "scissors", "scrambledpix", "shoe"]
CATEGORY_SETS = {"8-way": OBJECTS, "4-way": OBJECTS[1:5], "2-way": OBJECTS[3:5]}
SKIPPED = 2  # volumes at the start of a block, while the response rises


def read_patterns(bids: str | Path, mask: str | Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return subject 1's (volume, voxel) patterns, with their conditions and runs."""
    voxels = np.nonzero(np.asarray(nib.load(mask).dataobj))
    tables = sorted(Path(bids, "sub-1", "func").glob("*_events.tsv"))
    values, conditions = zip(*(_read_run(table, voxels) for table in tables), strict=True)
    runs = np.repeat(range(len(tables)), list(map(len, conditions)))
    return np.concatenate(values), np.concatenate(conditions), runs


def accuracy(
    values: np.ndarray, conditions: np.ndarray, runs: np.ndarray, wanted: Sequence[object]
) -> float:
    """Leave each run out of a linear SVM, whose C is one over the patterns' squared mean length."""
    rows = np.flatnonzero(np.isin(conditions, wanted))
    kernel, truth = values[rows] @ values[rows].T, pd.factorize(conditions[rows], sort=True)[0]
    lengths, guesses = np.sqrt(kernel.diagonal()), np.empty_like(truth)
    for train, test in LeaveOneGroupOut().split(rows, groups=runs[rows]):
        svm = SVC(C=lengths[train].mean() ** -2, kernel="precomputed")
        known = kernel[:, train]
        guesses[test] = svm.fit(known[train], truth[train]).predict(known[test])
    return float(np.mean(guesses == truth))


def seconds_per_draw(values: np.ndarray, conditions: np.ndarray, runs: np.ndarray) -> float:
    """CPU seconds to decode every category set from 10%, 20% ... 90% of the voxels."""
    order = np.random.default_rng(0).permutation(values.shape[1])
    subsets = [order[: round(share * len(order))] for share in np.arange(1, 10) / 10]
    start = time.process_time()
    for subset in subsets:
        drawn = values[:, subset]
        for wanted in CATEGORY_SETS.values():
            accuracy(drawn, conditions, runs, wanted)
    return time.process_time() - start


def _read_run(table: Path, voxels: tuple[np.ndarray, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Remove each voxel's linear trend, take the blocks' volumes, and standardise those."""
    bold = table.with_name(table.name.replace("events.tsv", "bold.nii.gz"))
    series = np.asarray(nib.load(bold).dataobj)[voxels].T.astype(float)
    times, events = REPETITION_TIME * np.arange(len(series)), pd.read_table(table)
    line = np.vander(times, 2)
    series -= line @ np.linalg.lstsq(line, series)[0]
    ends = events["onset"] + events["duration"]
    first, last = np.searchsorted(times, events["onset"]) + SKIPPED, np.searchsorted(times, ends)
    volumes = np.concatenate(list(map(np.arange, first, last)))
    return scale(series[volumes]), np.repeat(events["trial_type"].to_numpy(str), last - first)
