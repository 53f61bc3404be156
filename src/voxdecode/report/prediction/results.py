"""A finished classification or regression, as its report reads it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from voxdecode.across.prediction.conditional import Shuffles
from voxdecode.across.prediction.jobs import ALL, Observed
from voxdecode.config.settings import PredictionAnalysis
from voxdecode.data.cohort import Cohort
from voxdecode.data.space import Space
from voxdecode.data.target import Target
from voxdecode.inference.coverage import Doubt, coverage_doubts
from voxdecode.inference.finding import Finding
from voxdecode.inference.prediction.findings import (
    Prospect,
    deciding_split,
    finding_of,
    region_passes,
    unexplained,
)
from voxdecode.patterns.coverage import Coverage
from voxdecode.tidy import read_tidy


@dataclass(frozen=True)
class Results:
    given: PredictionAnalysis

    @property
    def folder(self) -> Path:
        return Path(self.given.folder)

    @property
    def split(self) -> str:
        return deciding_split(self.given.splits)

    @property
    def model(self) -> str:
        """The one that is drawn."""
        return self.given.models[0]

    @property
    def target(self) -> Target:
        return self.cohort.target

    @cached_property
    def cohort(self) -> Cohort:
        return Cohort.load(self.folder / "work" / "cohort.npz")

    @cached_property
    def space(self) -> Space:
        return Space.load(self.folder / "work" / "space.npz")

    @cached_property
    def prospect(self) -> Prospect:
        return Prospect.of(Shuffles(self.cohort, self.given.seed))

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage.load(self.folder / "work" / "coverage.npz")

    @cached_property
    def doubts(self) -> tuple[Doubt, ...]:
        return coverage_doubts(self.coverage, unexplained(self.cohort), self.given.alpha)

    @cached_property
    def observed(self) -> Observed:
        return Observed.load(self.folder / "work" / "observed" / self.split / f"{self.model}.npz")

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.table("scores")

    def table(self, name: str, **where: Any) -> pd.DataFrame:
        return select(read_tidy(self.folder / f"{name}.tsv"), **where)

    def row(self, split: str, model: str) -> pd.DataFrame:
        """The scores of all features, by metric."""
        return select(self.scores, split=split, model=model, roi=ALL).set_index("metric")

    def regions(self, model: str) -> pd.DataFrame:
        """Each region's deciding score, and whether it `passes`."""
        rows = select(self.scores, split=self.split, model=model, metric=self.target.statistic)
        rows = rows.set_index("roi").drop(index=ALL)
        return rows.assign(passes=region_passes(self.prospect, self.target, rows, self.given))

    def finding(self, split: str, model: str) -> Finding:
        scores = select(self.scores, split=split, model=model)
        return finding_of(self.prospect, self.target, scores, self.given, self.doubts)


def select(table: pd.DataFrame, **where: Any) -> pd.DataFrame:
    for column, value in where.items():
        table = table[table[column] == value]
    return table
