"""Tidy tables of the valid tests of an ROI analysis."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from voxdecode.arrays import Floats, Ints
from voxdecode.inference.sign_flip import sign_flip_test
from voxdecode.inference.within.results import GROUP, KEYS, Study, stacked
from voxdecode.inference.within.scores import Scores
from voxdecode.tidy import long_table


def tests_table(study: Study, scores: Scores, axis: str, names: Sequence[str]) -> pd.DataFrame:
    """The block permutation test of each subject, and of their mean if there are several."""
    levels = [(study.subjects, scores), *[([GROUP], scores.mean())] * study.has_group]
    return pd.concat(
        long_table(
            {"subject": subjects, axis: names, "categories": study.categories},
            accuracy=level.observed,
            p=level.p(),
            p_corrected=level.corrected_p(),
        )
        for subjects, level in levels
    )


def sizes_table(study: Study, sizes: Ints) -> pd.DataFrame:
    """The whole regions' (subject, ROI) voxel counts, and the group's rounded mean."""
    rows = np.vstack([sizes, np.rint(sizes.mean(axis=0)).astype(int)])
    return long_table({"subject": [*study.subjects, GROUP], "roi": study.rois}, n_voxels=rows)


def null_table(study: Study, scores: Scores) -> pd.DataFrame:
    """The null behind the verdict: the subjects' mean, with both sides shuffled if it crosses."""
    null = scores.mean().null[:, 0, ..., 0].transpose(1, 2, 0)
    axes = {"roi": study.rois, "categories": study.categories, "permutation": range(null.shape[2])}
    return long_table(axes, accuracy=null)


def controls_table(study: Study, matched: Sequence[str], given: dict[str, Any]) -> pd.DataFrame:
    """Each target against each control, from files ordered by subject, target and control."""
    targets, controls = (
        [roi.name for roi in given["rois"] if roi.role == role] for role in ("target", "control")
    )
    shape = (len(study.subjects), len(targets), len(controls))
    sizes = stacked(matched, "n_voxels").reshape(shape)
    scores: Floats = stacked(matched, "accuracy").reshape(*shape, 2, len(study.categories))
    rows = []
    for cell in product(*map(range, (*shape[1:], len(study.categories)))):
        target, control = scores[:, cell[0], cell[1], :, cell[2]].T
        test = sign_flip_test(target - control, given["alpha"], given["seed"])
        names = targets[cell[0]], controls[cell[1]], study.categories[cell[2]]
        size = round(sizes[:, cell[0], cell[1]].mean())
        rows.append((*names, size, target.mean(), control.mean(), *vars(test).values()))
    columns = "roi control categories n_voxels accuracy control_accuracy difference p low high"
    return pd.DataFrame(rows, columns=columns.split())


def predictions_table(study: Study, wholes: Sequence[str]) -> pd.DataFrame:
    """Each tested sample of each whole ROI. A class goes by its name in training."""
    tables = []
    cells = product(zip(study.subjects, study.sets, strict=True), study.rois)
    for ((subject, sets), roi), path in zip(cells, wholes, strict=True):
        for found, predicted in zip(sets, np.load(path)["predicted"], strict=True):
            tested, classes = np.flatnonzero(predicted >= 0), np.array(found.classes)
            columns = {
                "sample": tested,
                "run": found.samples.runs[tested],
                "block": found.samples.blocks[tested],
                "time": found.samples.times[tested],
                "condition": classes[found.labels[tested]],
                "predicted_condition": classes[predicted[tested]],
            }
            keys = {"subject": subject, "roi": roi, "categories": found.name}
            tables.append(pd.DataFrame(keys | columns))
    return pd.concat(tables)


def confusion_table(predictions: pd.DataFrame) -> pd.DataFrame:
    cells = predictions.groupby([*KEYS, "condition", "predicted_condition"], sort=False)
    return cells.size().reset_index(name="count")
