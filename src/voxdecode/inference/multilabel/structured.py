"""Score SpaceNet's held-out predictions as the other models' are scored, but without a null."""

import numpy as np
import pandas as pd

from voxdecode.across.multilabel.scoring import SCORES
from voxdecode.arrays import Floats, Ints
from voxdecode.inference.multilabel.results import ModelResult, SplitResult
from voxdecode.inference.multilabel.tables import tidy_tables
from voxdecode.inputs.maps.labelled import LabelledSamples

COLUMNS = {
    "predictions": ["split", "model", "outer", "id", "label", "truth", "score", "predicted"],
    "scores": ["split", "model", "metric", "mean", "sd", "low", "high"],
}


def structured_tables(
    design: LabelledSamples, folds: dict[str, Ints], scores: Floats, seed: int
) -> dict[str, pd.DataFrame]:
    """Return the predictions and scores tables for (split, sample, label) held-out scores."""
    width, splits = len(SCORES) + len(design.labels), []
    for (split, its_folds), held_out in zip(folds.items(), scores, strict=True):
        model = ModelResult(
            held_out, np.nan * held_out, np.full(width, np.nan), np.empty((0, width))
        )
        unpermuted = np.empty((0, len(held_out)), int)
        result = SplitResult(split, design, its_folds, unpermuted, {"structured": model}, seed)
        splits.append(tidy_tables(result))
    return {name: pd.concat(t[name][columns] for t in splits) for name, columns in COLUMNS.items()}
