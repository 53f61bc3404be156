"""Tidy tables of the voxel sweep, and of the paper's tests on it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from voxdecode.inference import zhang
from voxdecode.inference.within.design import GROUP
from voxdecode.inference.within.results import KEYS, Study
from voxdecode.within.sweep import subset_size


def draws_table(study: Study, sweeps: Sequence[str], rois: list[str]) -> pd.DataFrame:
    """Every draw, in the order of the subjects and regions, and then by size and category set."""
    tables = [
        pd.DataFrame({name: arrays[name] for name in ("roi", "n_voxels", "draw")}).assign(
            subject=subject, categories=categories, score=scores
        )
        for subject, arrays in study.read(sweeps)
        for categories, scores in zip(study.categories, arrays["scores"].T, strict=True)
        if len(scores)
    ]
    kinds = dict.fromkeys(KEYS, str) | {"n_voxels": int, "draw": int, "score": float}
    table = pd.concat(tables or [pd.DataFrame(columns=list(kinds))]).astype(kinds)
    orders = {"subject": study.subjects, "roi": rois, "categories": study.categories}
    ranks = {key: pd.Index(names).get_indexer(table[key]) for key, names in orders.items()}
    keys = table["draw"], ranks["categories"], table["n_voxels"], ranks["roi"], ranks["subject"]
    return table.iloc[np.lexsort(keys)][list(kinds)]


def curves_table(
    study: Study, draws: pd.DataFrame, sizes: pd.DataFrame, fractions: list[float]
) -> pd.DataFrame:
    """The mean score at each size. Subjects' regions differ, so the group's is at each fraction."""
    steps = sizes.merge(pd.DataFrame({"fraction": sorted(fractions)}), how="cross")
    steps["n_voxels"] = list(map(subset_size, steps["fraction"], steps["n_voxels"]))
    means = draws.groupby([*KEYS, "n_voxels"], sort=False, as_index=False)["score"].mean()
    curves = steps.merge(means).assign(sem=np.nan)
    if study.has_group:
        group = curves.groupby(["roi", "fraction", "categories"], sort=False, as_index=False).agg(
            n_voxels=("n_voxels", "mean"), score=("score", "mean"), sem=("score", "sem")
        )
        curves = pd.concat([curves, group.assign(subject=GROUP).round({"n_voxels": 0})])
    # In a small region, several fractions give one size.
    curves = curves.drop_duplicates([*KEYS, "n_voxels"], keep="last").astype({"n_voxels": int})
    return curves[[*KEYS, "fraction", "n_voxels", "score", "sem"]]


def with_binomial(table: pd.DataFrame, design: pd.DataFrame) -> pd.DataFrame:
    """Add the design's columns to a table of accuracies, and the binomial test."""
    table = table.merge(design, on=["subject", "categories"])
    scored = table[table["score"].notna()]
    columns = (scored[name].to_numpy() for name in ("score", "n_samples", "chance"))
    return table.assign(p_binomial=pd.Series(zhang.binomial_p(*columns), scored.index))


def slopes_table(curves: pd.DataFrame) -> pd.DataFrame:
    """Each subject's gain in accuracy per voxel, and the group's t-test of them."""
    subjects = curves[curves["subject"] != GROUP].groupby(KEYS, sort=False)
    rows = [
        (*keys, zhang.slope(curve["n_voxels"].to_numpy(), curve["score"].to_numpy()))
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
