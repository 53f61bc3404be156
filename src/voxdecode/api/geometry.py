"""Cross-validated distances and the fits of models to them, for patterns in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_consistent_length

from voxdecode.api.estimators import require_choice
from voxdecode.api.patterns import block_test, described
from voxdecode.arrays import Floats
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.errors import InputError
from voxdecode.inference.finding import Finding
from voxdecode.inference.permutation import p_values
from voxdecode.inference.rsa.fits import square
from voxdecode.inference.rsa.tests import Geometry, ModelTests
from voxdecode.inference.within.design import design_of
from voxdecode.inputs.models import ModelMatrix, predictions
from voxdecode.runtime.batches import batch_names, batch_range
from voxdecode.within.decode import Method
from voxdecode.within.distance.noise import NORMALISATIONS
from voxdecode.within.distance.subject import region_distances
from voxdecode.within.measures import DISTANCE
from voxdecode.within.scoring import Scoring


@dataclass(frozen=True)
class DistanceResult:
    matrix: pd.DataFrame  # between every two conditions
    score: float  # their mean distance, as it is tested
    p: float
    null: Floats  # (permutation,)
    finding: Finding


@dataclass(frozen=True)
class ModelResult:
    fits: pd.DataFrame  # a row per subject, and the group, and model
    comparisons: pd.DataFrame  # a row per pair of models


def distances(
    X: ArrayLike,
    y: ArrayLike,
    runs: ArrayLike,
    *,
    blocks: ArrayLike | None = None,
    onsets: ArrayLike | None = None,
    normalisation: str = "multivariate",
    permutations: int = 1000,
    alpha: float = 0.05,
    seed: int = 0,
) -> DistanceResult:
    """Return one subject's crossnobis distances between the conditions ``y``, and test their mean.

    The test is that of `permutation_test`, with ``runs``, ``blocks`` and ``onsets`` as its groups.
    A design that it would refuse still gets its distances, with no p and a finding that says why.
    """
    require_choice("normalisation", normalisation, NORMALISATIONS)
    if permutations < 0:
        raise InputError(f"permutations is {permutations}. Give 0 or more.")
    given = {"run": runs, "block": blocks, "onset": onsets}
    check_consistent_length(y, *given.values())
    groups = pd.DataFrame({key: np.asarray(own) for key, own in given.items() if own is not None})
    members = described(X, y, groups)
    whole = Neighbourhoods.whole(len(members.dataset.space))
    [pairs] = region_distances(members, whole, normalisation)
    scoring = Scoring(DISTANCE, Method(normalisation=normalisation), seed=seed)
    batches = [batch_range(name) for name in batch_names(permutations, 1000)]
    is_testable = design_of([members])["relabellings"] > 1
    scores, found = block_test(members, scoring, batches if is_testable else [], alpha)
    names = pd.Series(np.asarray(y), np.asarray(y).astype(str)).drop_duplicates()[members.classes]
    matrix = pd.DataFrame(square(pairs), list(names), list(names)).sort_index().sort_index(axis=1)
    score, null = float(scores[0]), scores[1:]
    return DistanceResult(matrix, score, float(p_values(score, null)), null, found)


def fit_models(
    matrices: Sequence[pd.DataFrame] | Mapping[str, pd.DataFrame],
    models: Mapping[str, pd.DataFrame],
    *,
    permutations: int = 1000,
    alpha: float = 0.05,
    seed: int = 0,
) -> ModelResult:
    """Fit each model to each subject's distances, and test and compare the fits across subjects.

    All matrices have the conditions as their index and columns, in any order.
    """
    if isinstance(matrices, pd.DataFrame):
        matrices = [matrices]
    subjects = dict(matrices.items() if isinstance(matrices, Mapping) else enumerate(matrices))
    if not subjects or not models or permutations < 0 or not 0 < alpha < 1:
        raise InputError("Give a subject, a model, 0 permutations or more, and alpha from 0 to 1.")
    own = [_matrix(f"subject {name}", frame) for name, frame in subjects.items()]
    conditions = sorted(own[0].conditions)
    for matrix in own:
        if matrix.lacks(conditions) or len(matrix.conditions) != len(conditions):
            raise InputError(f"{matrix.place}: its conditions are not those of {own[0].place}.")
    read = {name: _matrix(f"model '{name}'", frame) for name, frame in models.items()}
    pairs = np.array([[matrix.pairs(conditions)] for matrix in own])
    geometry = Geometry("y", pairs, predictions(read, {"y": conditions})["y"], [True] * len(own))
    tests = ModelTests([geometry], list(map(str, subjects)), ["X"], permutations, alpha, seed)
    fits, comparisons = (table.drop(columns=["roi", "categories"]) for table in tests.tables())
    return ModelResult(fits, comparisons)


def _matrix(place: str, frame: pd.DataFrame) -> ModelMatrix:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{place}: give a DataFrame, with the conditions as index and columns.")
    rows, columns = (list(map(str, names)) for names in (frame.index, frame.columns))
    return ModelMatrix.of(place, rows, columns, frame.to_numpy(float))
