"""Tests of models' fits. Each asks whether a fit would hold for something that was not sampled.

- One subject: the model's conditions are shuffled.
- New people: the subjects' fits, or their differences between two models, change signs.
- New conditions as well: a t test whose error adds the jackknife over conditions to that of people.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations, count
from math import factorial
from typing import Any

import numpy as np
import pandas as pd

from voxdecode.arrays import Floats, defined_mean
from voxdecode.inference.null import NullScores
from voxdecode.inference.rsa.fits import correlations, n_conditions, noise_ceiling, square
from voxdecode.inference.sign_flip import fewest_subjects, sign_flips
from voxdecode.inference.within.design import GROUP
from voxdecode.seeds import generator

FEWEST_CONDITIONS = 8  # below this, leaving one out tells too little of how they vary
_TESTS = ["p", "p_corrected", "p_new_conditions", "carries_to", "n_subjects"]
_CEILING = ["ceiling_lower", "ceiling_upper"]
FIT_COLUMNS = ["subject", "roi", "categories", "model", "r", *_TESTS, *_CEILING]
COMPARISON_COLUMNS = ["roi", "categories", "model", "other", "difference", *_TESTS]


class Carries(StrEnum):
    NOWHERE = ""
    PEOPLE = "new people"
    BOTH = "new people and conditions"


@dataclass(frozen=True)
class Geometry:
    """One category set's distances, and the models of them."""

    name: str
    distances: Floats  # (subject, region, pair); NaN where a subject lacks a region or a pair
    models: Mapping[str, Floats]  # (pair,) each
    testable: Sequence[bool]  # (subject,); False where the order of conditions confounds them

    @property
    def predicted(self) -> Floats:
        return np.array(list(self.models.values()))


@dataclass(frozen=True)
class ModelTests:
    """Each table is corrected over all its regions, category sets and models."""

    geometries: Sequence[Geometry]
    subjects: Sequence[str]
    rois: Sequence[str]
    permutations: int
    alpha: float
    seed: int

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the fits of the subjects and the group, and the comparisons between models."""
        fits, comparisons = self._of_subjects(), pd.DataFrame()
        if len(self.subjects) > 1:
            group, comparisons = self._of_group()
            fits = pd.concat([fits, group.assign(subject=GROUP)], ignore_index=True)
        return fits.reindex(columns=FIT_COLUMNS), comparisons.reindex(columns=COMPARISON_COLUMNS)

    def _of_subjects(self) -> pd.DataFrame:
        rows = pd.DataFrame(
            {"categories": each.name, "model": model, "roi": roi}
            for each in self.geometries
            for model in each.models
            for roi in self.rois
        )
        shuffled = [self._shuffled(each) for each in self.geometries]
        tables = []
        for index, subject in enumerate(self.subjects):
            fits = [
                correlations(each.distances[index], model).T
                for each, models in zip(self.geometries, shuffled, strict=True)
                for model in models
            ]
            r = np.hstack(fits).astype(float)
            scores = NullScores.of({"test": range(len(rows))}, r[0], r[1:])
            tests = {"r": r[0], "p": scores.p(), "p_corrected": scores.corrected_p()}
            untested = [
                each.name
                for each in self.geometries
                if not each.testable[index]
                or n_conditions(each.distances) < fewest_to_shuffle(self.alpha)
            ]
            for name in ("p", "p_corrected"):
                tests[name][rows["categories"].isin(untested)] = np.nan
            tables.append(rows.assign(subject=subject, **tests))
        return pd.concat(tables, ignore_index=True).dropna(subset="r")

    def _of_group(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the models' fits with their ceilings, and the comparisons between models."""
        fits, comparisons = [], []
        for each in self.geometries:
            for index, roi in enumerate(self.rois):
                distances = each.distances[:, index] + 0 * each.predicted[0]  # the fitted pairs
                if any(each.testable):
                    distances[~np.array(each.testable)] = np.nan
                lower, upper = noise_ceiling(distances)
                r = dict(zip(each.models, _with_each_left_out(distances, each), strict=True))
                keys = {"roi": roi, "categories": each.name}
                ceiling = {"ceiling_lower": lower, "ceiling_upper": upper}
                fits += [(keys | {"model": model} | ceiling, own) for model, own in r.items()]
                ranked = sorted(r.items(), key=lambda item: -np.nansum(item[1][:, 0]))
                comparisons += [
                    (keys | {"model": better, "other": worse}, high - low)
                    for (better, high), (worse, low) in combinations(ranked, 2)
                ]
        return self._tested(fits, "r", sides=1), self._tested(comparisons, "difference", sides=2)

    def _shuffled(self, geometry: Geometry) -> Floats:
        """Return (model, 1 + permutation, pair), each model as it is first."""
        matrices = square(geometry.predicted)
        size = matrices.shape[1]
        rng = generator(self.seed, "model conditions", geometry.name)
        orders = np.vstack([np.arange(size), rng.random((self.permutations, size)).argsort(axis=1)])
        first, second = np.triu_indices(size, 1)
        return matrices[:, orders[:, first], orders[:, second]]

    def _tested(
        self, tests: list[tuple[dict[str, Any], Floats]], name: str, sides: int
    ) -> pd.DataFrame:
        """Test each row's (subject, 1 + left-out condition) values against 0."""
        tests = [(keys, values) for keys, values in tests if not np.isnan(values[:, 0]).all()]
        if not tests:
            return pd.DataFrame()
        own = np.column_stack([values[:, 0] for _, values in tests])
        counts = (~np.isnan(own)).sum(axis=0)
        flips = sign_flips(len(own), self.permutations, self.seed)
        means = np.vstack([np.ones(len(own)), flips]) @ np.nan_to_num(own) / counts
        confounded = [each.name for each in self.geometries if not any(each.testable)]
        rows = pd.DataFrame(keys for keys, _ in tests)
        is_tested = ~rows["categories"].isin(confounded).to_numpy()
        scores = np.where(
            is_tested & (counts >= fewest_subjects(self.alpha / sides)), means, np.nan
        )
        if sides == 2:
            scores = np.hstack([scores, -scores])
        null = NullScores.of({"test": range(scores.shape[1])}, scores[0], scores[1:])
        p = np.minimum(sides * null.p()[: len(tests)], 1)
        corrected = np.maximum(null.corrected_p()[: len(tests)], p)
        for_both = np.array([_p_for_new_conditions(values) for _, values in tests])
        for_both = np.clip(sides * len(tests) * for_both, corrected, 1)
        claims = [for_both <= self.alpha, corrected <= self.alpha]
        return rows.assign(
            **{name: means[0]},
            p=p,
            p_corrected=corrected,
            p_new_conditions=for_both,
            carries_to=np.select(claims, [Carries.BOTH, Carries.PEOPLE], Carries.NOWHERE),
            n_subjects=counts,
        )


def fewest_to_shuffle(alpha: float) -> int:
    """The conditions that one subject's test needs, to have enough orders of them."""
    return next(size for size in count(3) if factorial(size) * alpha >= 1)


def _with_each_left_out(distances: Floats, geometry: Geometry) -> Floats:
    """Return (model, subject, 1 + condition) fits: to all pairs, then without each condition's."""
    size, models = n_conditions(distances), geometry.predicted
    first, second = np.triu_indices(size, 1)
    left_out = np.arange(-1, size if size >= FEWEST_CONDITIONS else 0)[:, None]
    rest = np.where((first == left_out) | (second == left_out), np.nan, models[:, None])
    fits = correlations(distances, rest.reshape(-1, len(first)))
    return fits.reshape(len(distances), len(models), -1).swapaxes(0, 1)


def _p_for_new_conditions(values: Floats) -> float:
    """Noise enters both parts of the error, so this errs on the safe side."""
    from scipy.special import stdtr

    values = values[~np.isnan(values[:, 0])]
    (subjects, conditions), means = values[:, 1:].shape, defined_mean(values)
    if subjects < 2 or not conditions:
        return np.nan
    variance = values[:, 0].var() / (subjects - 1) + (conditions - 1) * means[1:].var()
    if not variance > 0:  # also NaN, where a model says nothing without one of the conditions
        return np.nan
    return float(stdtr(min(subjects, conditions) - 1, -means[0] / np.sqrt(variance)))
