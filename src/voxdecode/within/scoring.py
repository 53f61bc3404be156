"""Score a subject's category sets in any neighbourhoods, under the true labels and the null."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.config.settings import Category, WithinAnalysis
from voxdecode.data.dataset import Dataset
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.patterns.noise import equalised
from voxdecode.within.categories import CategorySet, category_sets
from voxdecode.within.decode import Folds, Method, balanced_accuracy, predict
from voxdecode.within.measures import ACCURACY, MEASURES, Measure
from voxdecode.within.relabel import null_scores
from voxdecode.within.variants import PLAIN, Variant


@dataclass(frozen=True)
class Scoring:
    """What is measured, and how."""

    measure: Measure = ACCURACY
    method: Method = field(default_factory=Method)
    variant: Variant = PLAIN
    seed: int = 0

    @classmethod
    def of(cls, given: WithinAnalysis, variant: str = "plain") -> Self:
        """From the keys that `SCORING_KEYS` lists."""
        changed = Variant.named(variant, given.seed)
        method = Method(given.classifier, normalisation=given.normalisation)
        return cls(MEASURES[given.measure], method, changed, given.seed)

    def observed(self, values: Floats, own: CategorySet, members: Neighbourhoods) -> Floats:
        """Return each neighbourhood's score under the true labels."""
        return self._scores(values, own, members, own.labels[None])[:, 0]

    def with_null(
        self, values: Floats, own: CategorySet, members: Neighbourhoods, permutations: range
    ) -> Floats:
        """Return (neighbourhood, null, 1 + permutation) scores, the observed one first."""
        if not permutations:
            return self.observed(values, own, members)[:, None, None]
        observed = []

        def score(decoded: CategorySet, labellings: Ints) -> Floats:
            """The true labels ride along, as most of the work depends on no label."""
            scores = self._scores(values, decoded, members, np.vstack([decoded.labels, labellings]))
            if decoded is own:
                observed.append(scores[:, :1, None])
            return scores[:, 1:]

        null = null_scores(own, self.seed, permutations, score, self.measure)
        return np.concatenate([observed[0].repeat(null.shape[1], axis=1), null], axis=2)

    def stored(
        self, values: Floats, own: CategorySet, members: Neighbourhoods, permutations: range
    ) -> Any:
        """The same in the measure's steps, or as float32: what a searchlight keeps."""
        scores = self.with_null(values, own, members, permutations)
        if self.measure.steps is None:
            return scores.astype(np.float32)
        scores *= self.measure.steps
        return np.rint(scores, out=scores).astype(np.int16)

    def prepared(self, own: CategorySet, labellings: Ints) -> tuple[Ints, Folds, Method]:
        """The labellings, folds and method, as the variant changes them."""
        samples, variant = own.samples, self.variant
        folds = replace(own.folds, blocks=samples.blocks, runs=samples.runs)
        method = replace(variant.applied_to(self.method), confounds=variant.confounds(own.dataset))
        return variant.labellings(labellings, own.dataset), folds, method

    def _scores(
        self, values: Floats, own: CategorySet, members: Neighbourhoods, labellings: Ints
    ) -> Floats:
        if not len(members):
            return np.empty((0, len(labellings)))
        return self.measure.score(values, members, *self.prepared(own, labellings))


def load_sets(
    dataset: Dataset, categories: list[Category], subject: str, variant: Variant = PLAIN
) -> list[CategorySet]:
    """Code the category sets on the patterns as they are scored."""
    return category_sets(variant.samples(equalised(dataset)), categories, subject)


def predictions(values: Floats, sets: list[CategorySet], scoring: Scoring = Scoring()) -> Ints:
    """Return the (set, sample) classes predicted from (sample, voxel) values; -1 if untested."""
    predicted = np.empty((len(sets), len(values)), int)
    for row, own in enumerate(sets):
        labels, folds, method = scoring.prepared(own, own.labels[None])
        predicted[row] = predict(values, labels, folds, method, method.confounds)[0]
    return predicted


def accuracies(values: Floats, sets: list[CategorySet], variant: Variant = PLAIN) -> Floats:
    """Return each set's balanced accuracy from all the values."""
    labels = np.stack([own.labels for own in sets])
    return balanced_accuracy(labels, predictions(values, sets, Scoring(variant=variant)))


def null_accuracies(
    values: Floats,
    sets: list[CategorySet],
    seed: int,
    permutations: range,
    variant: Variant = PLAIN,
) -> Floats:
    """Return their (permutation, set, null) accuracies; a plain set repeats its one null to fit."""
    scoring, whole = Scoring(variant=variant, seed=seed), Neighbourhoods.whole(values.shape[1])
    scores = [scoring.with_null(values, own, whole, permutations)[0].T[1:] for own in sets]
    return np.stack(np.broadcast_arrays(*scores), axis=1)
