"""Tidy tables of the voxel sweep, and of the paper's tests on it."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from voxdecode.inference import zhang
from voxdecode.inference.within.results import GROUP, KEYS, Study
from voxdecode.tidy import long_table
from voxdecode.within.sweep import subset_size


def accuracy_table(study: Study, sweeps: Sequence[str]) -> pd.DataFrame:
    """Every draw, from files ordered by subject, ROI and block."""
    cells = np.reshape(list(sweeps), (len(study.subjects) * len(study.rois), -1))
    tables = []
    for (subject, roi), paths in zip(product(study.subjects, study.rois), cells, strict=True):
        blocks = [dict(np.load(path)) for path in paths]
        for size in blocks[0]:
            scores = np.concatenate([block[size] for block in blocks]).T
            axes = {"categories": study.categories, "draw": range(scores.shape[1])}
            table = long_table(axes, accuracy=scores)
            tables.append(table.assign(subject=subject, roi=roi, n_voxels=int(size)))
    return pd.concat(tables)[[*KEYS, "n_voxels", "draw", "accuracy"]]


def curves_table(
    study: Study, accuracy: pd.DataFrame, sizes: pd.DataFrame, fractions: list[float]
) -> pd.DataFrame:
    """Mean accuracy at each size. Subjects' regions differ, so the group's is at each fraction."""
    steps = sizes.merge(pd.DataFrame({"fraction": sorted(fractions)}), how="cross")
    steps["n_voxels"] = list(map(subset_size, steps["fraction"], steps["n_voxels"]))
    means = accuracy.groupby([*KEYS, "n_voxels"], sort=False, as_index=False)["accuracy"].mean()
    curves = steps.merge(means).assign(sem=np.nan)
    if study.has_group:
        group = curves.groupby(["roi", "fraction", "categories"], sort=False, as_index=False).agg(
            n_voxels=("n_voxels", "mean"), accuracy=("accuracy", "mean"), sem=("accuracy", "sem")
        )
        curves = pd.concat([curves, group.assign(subject=GROUP).round({"n_voxels": 0})])
    # In a small region, several fractions give one size.
    curves = curves.drop_duplicates([*KEYS, "n_voxels"], keep="last").astype({"n_voxels": int})
    return curves[[*KEYS, "fraction", "n_voxels", "accuracy", "sem"]]


def with_binomial(table: pd.DataFrame, design: pd.DataFrame) -> pd.DataFrame:
    """Add the design's columns to a table of accuracies, and the binomial test."""
    table = table.merge(design, on=["subject", "categories"])
    columns = (table[name].to_numpy() for name in ("accuracy", "n_samples", "chance"))
    return table.assign(p_binomial=zhang.binomial_p(*columns))


def slopes_table(curves: pd.DataFrame) -> pd.DataFrame:
    """Each subject's gain in accuracy per voxel, and the group's t-test of them."""
    subjects = curves[curves["subject"] != GROUP].groupby(KEYS, sort=False)
    rows = [
        (*keys, zhang.slope(curve["n_voxels"].to_numpy(), curve["accuracy"].to_numpy()))
        for keys, curve in subjects
    ]
    slopes = pd.DataFrame(rows, columns=[*KEYS, "slope"])
    tests = [
        (GROUP, *keys, np.mean(own.to_numpy()), len(own) - 1, *zhang.slope_test(own.to_numpy()))
        for keys, own in slopes.groupby(KEYS[1:], sort=False)["slope"]
        if len(own) > 1
    ]
    blank = (np.nan,) * 3
    return pd.DataFrame(
        [*(row + blank for row in rows), *tests], columns=[*KEYS, "slope", "df", "t", "p"]
    )
