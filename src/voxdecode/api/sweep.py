"""The voxel sweep, for patterns in memory."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_consistent_length, check_X_y

from voxdecode.config.settings import Category
from voxdecode.data.dataset import Dataset, Samples
from voxdecode.errors import InputError
from voxdecode.within.categories import CategorySet, category_sets
from voxdecode.within.scoring import Scoring
from voxdecode.within.sweep import Draws, sweep

TENTHS = tuple(tenth / 10 for tenth in range(1, 11))


def voxel_sweep(
    X: ArrayLike,
    y: ArrayLike,
    runs: ArrayLike,
    *,
    fractions: Sequence[float] = TENTHS,
    draws: int = 100,
    seed: int = 0,
) -> pd.DataFrame:
    """Decode conditions ``y`` from random subsets of voxels, leaving one run out at a time.

    Returns the SVM's balanced ``accuracy`` for each ``n_voxels`` and ``draw``.
    """
    if draws < 1 or not len(fractions) or not all(0 < share <= 1 for share in fractions):
        raise InputError("Give one draw or more, and fractions above 0 and at most 1.")
    own = all_conditions(X, y, runs)
    by_size = sweep(
        Draws(own.dataset.values, [own], Scoring(seed=seed), "X"), list(fractions), range(draws)
    )
    rows = [(size, *row) for size, scores in by_size.items() for row in enumerate(scores[:, 0])]
    return pd.DataFrame(rows, columns=["n_voxels", "draw", "accuracy"])


def all_conditions(
    X: ArrayLike, y: ArrayLike, runs: ArrayLike, blocks: ArrayLike | None = None
) -> CategorySet:
    """Samples are in time order within runs. A block ends where its name or condition changes."""
    values, conditions = check_X_y(X, np.asarray(y).astype(str), dtype=np.float32)
    check_consistent_length(values, runs, blocks)
    if len(set(conditions)) < 2:
        raise InputError("y holds one condition. Give two or more.")
    run_codes = np.unique(np.asarray(runs), return_inverse=True)[1]
    order = np.argsort(run_codes, kind="stable")
    names = None if blocks is None else np.asarray(blocks)[order]
    dataset = Dataset.of(values[order], Samples.of(conditions[order], run_codes[order], names))
    return category_sets(dataset, [Category("y", sorted(set(conditions)))], "X")[0]
