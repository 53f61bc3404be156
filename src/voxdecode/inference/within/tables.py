"""Tidy tables of the valid tests of regions and parcels. `score` is the measure's column."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from voxdecode.inference.null import NullScores
from voxdecode.inference.sign_flip import sign_flip_test
from voxdecode.inference.within.design import GROUP
from voxdecode.inference.within.results import KEYS, Study
from voxdecode.tidy import long_table


def tests_table(scores: NullScores) -> pd.DataFrame:
    """The block permutation test of each subject, and of their mean if there are several."""
    tables = [scores.table("score", within="subject")]
    if len(scores.axes["subject"]) > 1:
        tables.append(scores.mean("subject").table("score").assign(subject=GROUP))
    return pd.concat(tables)


def sizes_table(regions: pd.DataFrame) -> pd.DataFrame:
    """Each subject's voxel counts, and the rounded mean of those who cover a region."""
    own = regions[["subject", "roi", "n_voxels"]].assign(n_subjects=1 * (regions["n_voxels"] > 0))
    group = own.groupby("roi", as_index=False)[["n_voxels", "n_subjects"]].sum()
    group["n_voxels"] = np.rint(group["n_voxels"] / group["n_subjects"].clip(lower=1)).astype(int)
    return pd.concat([own, group.assign(subject=GROUP)])


def null_table(scores: NullScores) -> pd.DataFrame:
    """The null behind the verdict: the subjects' mean, with both sides shuffled if it crosses."""
    mean = scores.mean("subject")
    axes = {**mean.axes, "permutation": range(mean.permutations)}
    return long_table(axes, score=np.moveaxis(mean.null[..., 0], 0, -1)).dropna()


def controls_table(
    study: Study, matched: Sequence[str], rois: list[str], alpha: float, seed: int
) -> pd.DataFrame:
    """Each target against each control, in the subjects who cover it."""
    pairs: dict[str, dict[str, list[tuple[int, np.ndarray]]]] = {roi: {} for roi in rois}
    for _, arrays in study.read(matched):
        columns = (arrays[name] for name in ("roi", "control", "n_voxels", "scores"))
        for roi, control, size, scores in zip(*columns, strict=True):
            pairs[roi].setdefault(control, []).append((size, scores))
    rows = []
    for roi, control, own in ((name, *pair) for name in rois for pair in pairs[name].items()):
        size, scores = (np.array(column) for column in zip(*own, strict=True))
        for name, (target, other) in zip(study.categories, scores.T, strict=True):
            test = vars(sign_flip_test(target - other, alpha, seed)).values()
            rows.append(
                (roi, control, name, round(size.mean()), target.mean(), other.mean(), *test)
            )
    names = "roi control categories n_voxels score control_score difference p low high"
    return pd.DataFrame(rows, columns=names.split())


def predictions_table(study: Study, paths: Sequence[str]) -> pd.DataFrame:
    """Each tested sample of each named ROI. A class goes by its name in training."""
    tables = []
    for subject, arrays in study.read(paths):
        for roi, each in zip(arrays["roi"], arrays.get("predicted", ()), strict=False):
            for own, predicted in zip(study.sets[subject], each, strict=True):
                tested, classes = np.flatnonzero(predicted >= 0), np.array(own.classes)
                columns = {
                    "sample": tested,
                    "run": own.samples.runs[tested],
                    "block": own.samples.blocks[tested],
                    "time": own.samples.times[tested],
                    "condition": classes[own.labels[tested]],
                    "predicted_condition": classes[predicted[tested]],
                }
                keys = {"subject": subject, "roi": str(roi), "categories": own.name}
                tables.append(pd.DataFrame(keys | columns))
    names = [*KEYS, "sample", "run", "block", "time", "condition", "predicted_condition"]
    return pd.concat(tables) if tables else pd.DataFrame(columns=names)


def accuracy_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """Each subject's balanced accuracy, and their mean."""
    hits = predictions.assign(
        accuracy=predictions["condition"] == predictions["predicted_condition"]
    )
    recalls = hits.groupby([*KEYS, "condition"])[["accuracy"]].mean()
    own = recalls.groupby(KEYS).mean()
    group = own.groupby(KEYS[1:]).mean().assign(subject=GROUP)
    return pd.concat([own.reset_index(), group.reset_index()])


def confusion_table(predictions: pd.DataFrame) -> pd.DataFrame:
    cells = predictions.groupby([*KEYS, "condition", "predicted_condition"], sort=False)
    return cells.size().reset_index(name="count")
