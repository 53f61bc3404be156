"""Cross-validated distances and the fits of models to them, for patterns in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from voxdecode.api.estimators import require_choice
from voxdecode.api.sweep import all_conditions
from voxdecode.arrays import Floats, Ints
from voxdecode.errors import InputError
from voxdecode.inference.permutation import p_values
from voxdecode.inference.rsa.fits import square
from voxdecode.inference.rsa.tests import Geometry, ModelTests
from voxdecode.inputs.models import ModelMatrix, predictions
from voxdecode.patterns.noise import equalised, estimated_noise, if_unequal
from voxdecode.within.categories import CategorySet
from voxdecode.within.distance.noise import NORMALISATIONS
from voxdecode.within.distance.pairs import PairDistances
from voxdecode.within.distance.score import MeanDistance
from voxdecode.within.relabel import null_scores


@dataclass(frozen=True)
class DistanceResult:
    matrix: pd.DataFrame  # between every two conditions
    score: float  # their mean distance, as it is tested
    p: float
    null: Floats  # (permutation,)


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
    normalisation: str = "multivariate",
    permutations: int = 1000,
    seed: int = 0,
) -> DistanceResult:
    """Return one subject's crossnobis distances between the conditions ``y``, and test their mean.

    Samples are in time order within runs. The null moves a block's samples together; a block ends
    where the condition or its name in ``blocks`` changes.
    """
    require_choice("normalisation", normalisation, NORMALISATIONS)
    if permutations < 0:
        raise InputError(f"permutations is {permutations}. Give 0 or more.")
    members = all_conditions(X, y, runs, blocks)
    dataset, samples = members.dataset, members.samples
    every = np.ones(len(samples), bool)
    design = samples.runs, samples.blocks, every, every
    pairs = PairDistances(members.labels, *design).in_region(dataset.values, normalisation)

    noise = estimated_noise(dataset.values, samples.conditions, samples.runs)
    values = equalised(dataset.with_samples(noise=if_unequal(noise, samples.conditions))).values

    def score(_: CategorySet, labellings: Ints) -> Floats:
        return MeanDistance(labellings, *design).in_region(values, normalisation).astype(float)

    observed = float(score(members, members.labels[None])[0])
    null = np.empty(0)
    if permutations:
        [null] = null_scores(members, seed, range(permutations), score, chance=0)
    names = pd.Series(np.asarray(y), np.asarray(y).astype(str)).drop_duplicates()[members.classes]
    matrix = pd.DataFrame(square(pairs), list(names), list(names)).sort_index().sort_index(axis=1)
    return DistanceResult(matrix, observed, float(p_values(observed, null)), null)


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
    geometry = Geometry("y", pairs, predictions(read, {"y": conditions})["y"])
    tests = ModelTests([geometry], list(map(str, subjects)), ["X"], permutations, alpha, seed)
    fits, comparisons = (table.drop(columns=["roi", "categories"]) for table in tests.tables())
    return ModelResult(fits, comparisons)


def _matrix(place: str, frame: pd.DataFrame) -> ModelMatrix:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{place}: give a DataFrame, with the conditions as index and columns.")
    rows, columns = (list(map(str, names)) for names in (frame.index, frame.columns))
    return ModelMatrix.of(place, rows, columns, frame.to_numpy(float))
