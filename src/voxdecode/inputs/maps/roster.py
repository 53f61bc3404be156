"""Join a classification's or regression's samples to their features, and see who can be used."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from voxdecode.config.settings import PredictionAnalysis
from voxdecode.data.cohort import Cohort
from voxdecode.data.target import Classes
from voxdecode.errors import InputError, refuse
from voxdecode.inputs.limits import MAX_LABELS, MAX_LEVELS, MIN_SAMPLES
from voxdecode.inputs.maps.features import FeatureMatrix, open_features
from voxdecode.inputs.maps.people import column_name, make_cohort, missing_values, read_people
from voxdecode.inputs.maps.samples import chosen_rows
from voxdecode.inputs.tables import TextTable
from voxdecode.words import counted, listing

FEWEST_PEOPLE = 3  # in a class: one to test, and two whose mean reveals neither


@dataclass(frozen=True)
class Roster:
    listed: TextTable
    chosen: list[int]  # the rows of the config's `subjects`
    lacks: list[str]  # for each listed row: the column that it lacks, "features", or ""
    cohort: Cohort  # of `rows`
    features: FeatureMatrix | None

    @classmethod
    def open(cls, analysis: PredictionAnalysis, listed: TextTable | None = None) -> Self:
        columns = list(map(column_name, [analysis.target, *analysis.covariates]))
        refuse(_key_problems(columns))
        listed = read_people(analysis.samples, columns) if listed is None else listed
        chosen = chosen_rows(listed, analysis.subjects)
        features = open_features(analysis.features, listed, columns) if analysis.features else None
        if features:
            features.refuse_copy_of(listed[columns[0]], str(analysis.features))
        lacks = lacking(listed, [*columns, "site"], features)
        rows = [row for row in chosen if not lacks[row]]
        if len(rows) < MIN_SAMPLES:
            why = left_out([lacks[row] for row in chosen])
            raise InputError(
                f"{listed.path}: {counted(len(rows), 'sample')} can be used, which is too few. "
                f"{why} Give {MIN_SAMPLES} or more.".replace("  ", " ")
            )
        is_number = analysis.kind == "regression"
        cohort = make_cohort(listed.take(rows), columns[0], is_number, columns[1:])
        refuse(f"{listed.path}: {problem}" for problem in cohort_problems(cohort))
        return cls(listed, chosen, lacks, cohort, features)

    @property
    def rows(self) -> list[int]:
        return [row for row in self.chosen if not self.lacks[row]]


def lacking(listed: TextTable, columns: Sequence[str], features: FeatureMatrix | None) -> list[str]:
    if features is None:
        return missing_values(listed, [*columns, "path"])
    pairs = zip(missing_values(listed, columns), features.has_data(), strict=True)
    return [column or ("" if present else "features") for column, present in pairs]


def left_out(lacks: Sequence[str]) -> str:
    """Count the samples that lack something, in a sentence. It is empty if none does."""
    counts = Counter(filter(None, lacks))
    what = {"features": "features", "path": "a map", "coverage": "enough data in the mask"}
    parts = [f"{n:,} without {what.get(name, repr(name))}" for name, n in counts.items()]
    return f"Left out, of {counted(len(lacks), 'sample')}: {listing(parts)}." if parts else ""


def _key_problems(columns: list[str]) -> Iterator[str]:
    if header := next((name for name in columns if name in ("id", "subject", "path")), None):
        yield f"'{header}' names the samples, so it cannot be the 'target' or a covariate."
    if columns[0] in columns[1:]:
        yield f"'{columns[0]}' is the 'target', so it cannot be among the 'covariates' too."


def cohort_problems(cohort: Cohort) -> Iterator[str]:
    target, distinct = cohort.target, np.unique(cohort.target.values)
    if len(distinct) < 2:
        only = target.shown(distinct)[0]
        yield f"'{target.name}' is {only} in every usable row. Name a 'target' that varies."
    elif cohort.n_people < FEWEST_PEOPLE:
        yield (
            f"there are fewer than {FEWEST_PEOPLE} people. This analysis predicts in new people; "
            "to decode within a person, use `kind: roi`."
        )
    elif isinstance(target, Classes):
        yield from _class_problems(cohort, target)
    if (sites := len(set(cohort.groups.sites))) > MAX_LEVELS:
        yield f"there are {sites:,} sites; the limit is {MAX_LEVELS:,}. Group them."


def _class_problems(cohort: Cohort, target: Classes) -> Iterator[str]:
    firsts = np.unique(cohort.cells, return_index=True)[1]
    people = np.bincount(target.values[firsts], minlength=len(target.names))
    rare = [f"'{name}'" for name in target.names[people < FEWEST_PEOPLE]]
    fix = "If it is a number, set `kind: regression`."
    if len(target.names) > MAX_LABELS or len(rare) > 5:
        yield f"'{target.name}' has {len(target.names):,} values, too many for classes. {fix}"
    elif rare:
        yield (
            f"fewer than {FEWEST_PEOPLE} people have {listing(rare)} as '{target.name}'. Check the "
            f"spelling, join classes, or write n/a to leave those rows out. {fix}"
        )
