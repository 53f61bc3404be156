"""What the workflow's jobs load, and do for all the features and for each region."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from voxdecode.across.prediction.conditional import Shuffles
from voxdecode.across.prediction.crossval import Validation, cohort_folds
from voxdecode.across.prediction.models import Named
from voxdecode.across.prediction.scaling import Matrix
from voxdecode.arrays import ArrayRecord, Floats, Ints, Strings
from voxdecode.data.cohort import Cohort
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.patterns.coverage import Coverage

ALL = "all"


@dataclass(frozen=True)
class Observed(ArrayRecord):
    """One split and model on the real target. Metrics are as `measure` returns them."""

    rois: Strings  # `ALL` comes first
    folds: Ints  # (sample,): the fold in which each is tested
    plain: Floats  # (roi, metric)
    adjusted: Floats  # (roi, metric)
    covariates: Floats  # (metric,): of the covariates alone
    predicted: Floats  # (roi, sample)
    scores: Floats  # (2, column, sample): the plain and the adjusted ones, of all features


def load_matrix(files: Any, is_table: bool) -> Matrix:
    features = np.load(files.features, mmap_mode="r")
    if (gapped := Coverage.load(files.used).reopened(features)) is not None:
        return Matrix(gapped, is_table, has_gaps=True)
    return Matrix(features, is_table, np.load(files.gram) if files.get("gram") else None)


@dataclass(frozen=True)
class Job:
    whole: Validation
    regions: Neighbourhoods
    seed: int

    @classmethod
    def load(cls, files: Any, split: str, model: str, settings: dict[str, Any]) -> "Job":
        cohort, seed = Cohort.load(files.cohort), settings["seed"]
        folds = cohort_folds(cohort, split, settings["folds"], seed)
        whole = Validation(Named(model), load_matrix(files, settings["is_table"]), cohort, folds)
        regions = (
            Neighbourhoods.load(files.regions) if files.get("regions") else Neighbourhoods.of([])
        )
        return cls(whole, regions, seed)

    def observed(self) -> Observed:
        cohort, plain, adjusted, predicted = self.whole.cohort, [], [], []
        scores: list[Floats] = []
        for validation in self._validations():
            first = validation.plain()
            second = validation.beyond_covariates() if cohort.confounds else first
            plain.append(first[0])
            adjusted.append(second[0])
            predicted.append(cohort.target.decide(first[1]))
            scores = scores or [first[1], second[1]]
        alone = self.whole.by_covariates() if cohort.confounds else np.nan * plain[0]
        rois, folds = np.append(ALL, self.regions.names), self.whole.test_folds
        return Observed(rois, folds, *map(np.array, (plain, adjusted, alone, predicted, scores)))

    def null(self, numbers: range) -> Floats:
        """Return (permutation, roi, metric), each from the whole analysis with its tuning."""
        labellings = Shuffles(self.whole.cohort, self.seed).labellings(numbers)
        return np.stack([each.adjusted(labellings) for each in self._validations()], axis=1)

    def _validations(self) -> Iterator[Validation]:
        yield self.whole
        for columns in self.regions:
            yield replace(self.whole, matrix=self.whole.matrix.take(columns))
