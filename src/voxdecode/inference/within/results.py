"""Read what the jobs within each person wrote. A file says whose and which scores it holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from voxdecode.config.settings import WithinAnalysis
from voxdecode.data.dataset import Dataset
from voxdecode.inference.null import NullScores
from voxdecode.inference.within.design import audit_table, design_table
from voxdecode.locations import file_name
from voxdecode.within.audit import audit_accuracies
from voxdecode.within.categories import CategorySet, category_sets
from voxdecode.within.confounds import audited
from voxdecode.within.measures import MEASURES, Measure

KEYS = ["subject", "roi", "categories"]
Files = dict[str, list[str]]


@dataclass(frozen=True)
class Study:
    """Every subject's category sets, without their patterns."""

    sets: dict[str, list[CategorySet]]
    measure: Measure

    @classmethod
    def load(cls, patterns: Sequence[str], subjects: list[str], given: WithinAnalysis) -> Self:
        sets = {
            name: category_sets(
                Dataset.load_without_values(path), given.categories, file_name(name)
            )
            for path, name in zip(patterns, subjects, strict=True)
        }
        return cls(sets, MEASURES[given.measure])

    @property
    def subjects(self) -> list[str]:
        return list(self.sets)

    @property
    def categories(self) -> list[str]:
        return [own.name for own in self.sets[self.subjects[0]]]

    @property
    def has_group(self) -> bool:
        return len(self.sets) > 1

    def design(self) -> pd.DataFrame:
        """What the design allows, with the measure's own chance level."""
        table, sets = design_table(self.sets), self.sets[self.subjects[0]]
        chance = {own.name: self.measure.chance(len(own.classes)) for own in sets}
        return table.assign(chance=table["categories"].map(chance))

    def audit(self, paths: Sequence[str]) -> pd.DataFrame:
        """From files ordered by subject and batch."""
        each, count = {}, len(paths) // len(self.sets)
        for place, (subject, sets) in enumerate(self.sets.items()):
            observed = audit_accuracies(sets)
            batches = [np.load(path) for path in paths[place * count : (place + 1) * count]]
            null = np.concatenate(batches or [np.empty((0, *observed.shape, 1))])
            axes = {"confound": audited(sets[0].samples), "categories": self.categories}
            each[subject] = NullScores(axes, observed, null)
        return audit_table(NullScores.stack("subject", each))

    def region_scores(self, paths: Sequence[str], rois: list[str], permutations: int) -> NullScores:
        """A region that a subject does not cover is NaN."""
        axes = {"subject": self.subjects, "roi": rois, "categories": self.categories}
        observed, null = np.full([len(names) for names in axes.values()], np.nan), None
        for subject, arrays in self.read(paths):
            scores, first = np.moveaxis(arrays["scores"], 3, 0), int(arrays["first"])
            if null is None:
                null = np.full((permutations, *observed.shape, scores.shape[3]), np.nan)
            row, places = self.subjects.index(subject), pd.Index(rois).get_indexer(arrays["roi"])
            observed[row, places] = scores[0, ..., 0]
            null[first : first + len(scores) - 1, row, places] = scores[1:]
        assert null is not None
        return NullScores(axes, observed, null)

    def read(self, paths: Sequence[str]) -> Iterator[tuple[str, Any]]:
        """Yield the subject and the arrays of each file of `Regions`."""
        labels = {file_name(subject): subject for subject in self.sets}
        for path in paths:
            with np.load(path) as arrays:
                yield labels[str(arrays["subject"])], arrays
