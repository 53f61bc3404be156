"""Cross-validate a model on real and shuffled targets, with and without the covariates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from voxdecode.across.folds import TEST, UNUSED, groups_of, make_folds, outer_sides
from voxdecode.across.prediction.covariates import covariate_basis, span
from voxdecode.across.prediction.metrics import measure
from voxdecode.across.prediction.models import Learner, Named
from voxdecode.across.prediction.scaling import Matrix
from voxdecode.arrays import Floats, Ints
from voxdecode.data.cohort import Cohort
from voxdecode.data.target import Classes, Labellings
from voxdecode.seeds import generator

SCORES_IN_MEMORY, SCORES_IN_CACHE = 2**26, 2**18
UNKNOWN_CLASS = -10.0  # the score of a class that a training set lacks
CURVE_SHARES, CURVE_DRAWS = (0.125, 0.25, 0.5, 0.75), 3


def cohort_folds(cohort: Cohort, split: str, folds: int | str, seed: int) -> Ints:
    """`folds` is a number or "leave-one-out".

    Folds are blind to the target: ones that suited it would not suit its shuffles.
    """
    groups = int(groups_of(cohort.groups, split).max()) + 1
    return make_folds(cohort.groups, split, seed, count=groups if isinstance(folds, str) else folds)


@dataclass(frozen=True)
class Validation:
    """Metrics are vectors as `measure` returns them."""

    learner: Learner
    matrix: Matrix
    cohort: Cohort
    folds: Ints

    @cached_property
    def basis(self) -> Floats:
        return covariate_basis(self.cohort)

    @property
    def test_folds(self) -> Ints:
        return (self.folds == TEST).argmax(axis=0)

    def plain(self) -> tuple[Floats, Floats]:
        """Return the metrics and the (column, sample) scores, with no regard to covariates."""
        return self._observed(np.ones((len(self.cohort), 1)))

    def beyond_covariates(self) -> tuple[Floats, Floats]:
        """The same with the covariates taken out."""
        return self._observed(self.basis)

    def adjusted(self, labellings: Labellings) -> Floats:
        """Return (labelling, metric), with the covariates taken out: what is tested."""
        axes = span(self.basis) if self.cohort.confounds else None
        metrics: list[Floats] = [np.empty((0, len(self.cohort.target.metrics) + 1))]
        for many in self._chunks(labellings, SCORES_IN_MEMORY):
            scores = self._scores(labellings[many], self.basis)
            for few in self._chunks(labellings[many], SCORES_IN_CACHE):
                metrics.append(measure(self.cohort, labellings[many][few], scores[few], axes))
        return np.vstack(metrics)

    def by_covariates(self) -> Floats:
        """Return the metrics of the default model when it sees the covariates alone."""
        return replace(self, learner=Named("auto"), matrix=Matrix(self.basis)).plain()[0]

    def learning_curve(self, seed: int) -> Iterator[tuple[float, int, Floats]]:
        """Yield the mean number of people trained on, the draw, and the plain metrics."""
        people = self.cohort.people
        for draw in range(CURVE_DRAWS):
            order = generator(seed, "learning curve", draw).permutation(people.max() + 1)[people]
            for share in (*CURVE_SHARES, 1.0) if draw == 0 else CURVE_SHARES:
                folds, sizes = self.folds.copy(), []
                for fold in folds:
                    queue = np.unique(order[fold >= 0])
                    sizes.append(max(1, round(share * len(queue))))
                    fold[(fold >= 0) & (order > queue[sizes[-1] - 1])] = UNUSED
                if min(sizes) > 2 or share == 1:
                    yield float(np.mean(sizes)), draw, replace(self, folds=folds).plain()[0]

    def _observed(self, basis: Floats) -> tuple[Floats, Floats]:
        truth, axes = self.cohort.target.values[None], span(basis) if basis.shape[1] > 1 else None
        scores = self._scores(truth, basis)
        return measure(self.cohort, truth, scores, axes)[0], scores[0]

    def _scores(self, labellings: Labellings, basis: Floats) -> Floats:
        target = self.cohort.target
        dtype = np.float32 if isinstance(target, Classes) else np.float64
        scores = np.empty((len(labellings), target.width, len(self.cohort)), dtype)
        for inner in self.folds:
            score, (train, test) = (
                self.learner(self.matrix, self.cohort, basis, inner),
                outer_sides(inner),
            )
            for few in self._chunks(labellings, SCORES_IN_CACHE):
                found = score(labellings[few])
                if isinstance(target, Classes):
                    _rule_out_unknown(found, target.members(labellings[few][:, train]).any(axis=-1))
                scores[few, :, test] = found
        return scores

    def _chunks(self, labellings: Labellings, values: int) -> list[slice]:
        size = max(values // (self.cohort.target.width * len(self.cohort)), 16)
        return [slice(start, start + size) for start in range(0, len(labellings), size)]


def _rule_out_unknown(scores: Floats, known: Any) -> None:
    """`known` is (labelling, class)."""
    if scores.shape[1] == 1:
        scores[~known[:, 0]], scores[~known[:, 1]] = -UNKNOWN_CLASS, UNKNOWN_CLASS
    else:
        scores[~known] = UNKNOWN_CLASS
