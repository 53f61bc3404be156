"""Read what the jobs of an ROI analysis wrote. Lists of files are in the order of their axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.data.dataset import Dataset
from voxdecode.inference.null import NullScores
from voxdecode.inference.within.design import GROUP as GROUP
from voxdecode.inference.within.scores import Scores
from voxdecode.locations import file_name
from voxdecode.within.audit import audit_accuracies
from voxdecode.within.categories import CategorySet, category_sets

KEYS = ["subject", "roi", "categories"]


@dataclass(frozen=True)
class Study:
    """The names along each axis, and every subject's category sets."""

    subjects: list[str]
    rois: list[str]
    sets: list[list[CategorySet]]  # (subject, set)

    @classmethod
    def load(cls, patterns: Sequence[str], subjects: list[str], given: dict[str, Any]) -> "Study":
        sets = [
            category_sets(
                Dataset.load_without_values(path), given["categories"], file_name(subject)
            )
            for path, subject in zip(patterns, subjects, strict=True)
        ]
        return cls(subjects, [roi.name for roi in given["rois"]], sets)

    @property
    def categories(self) -> list[str]:
        return [found.name for found in self.sets[0]]

    @property
    def has_group(self) -> bool:
        return len(self.subjects) > 1

    @property
    def by_subject(self) -> dict[str, list[CategorySet]]:
        return dict(zip(self.subjects, self.sets, strict=True))

    def named(self, scores: Scores, axis: str, names: Sequence[str]) -> NullScores:
        axes = {"subject": self.subjects, axis: names, "categories": self.categories}
        return NullScores(axes, scores.observed, scores.null)

    def region_scores(self, wholes: Sequence[str], nulls: Sequence[str]) -> Scores:
        """From files ordered by subject and ROI, the nulls then by block."""
        shape = (len(self.subjects), len(self.rois), len(self.categories))
        observed = stacked(wholes, "accuracy").reshape(shape)
        return Scores(observed, _joined(nulls, shape[:2], shape[2:]))

    def audit_scores(self, nulls: Sequence[str]) -> Scores:
        """From files ordered by subject and block."""
        observed = np.stack([audit_accuracies(sets) for sets in self.sets])
        return Scores(observed, _joined(nulls, observed.shape[:1], observed.shape[1:]))


def stacked(paths: Sequence[str], name: str) -> Floats:
    """One array from each .npz file."""
    return np.array([np.load(path)[name] for path in paths])


def _joined(paths: Sequence[str], outer: tuple[int, ...], inner: tuple[int, ...]) -> Floats:
    """Join blocks shaped (permutation, *inner, null) into (permutation, *outer, *inner, null)."""
    if not len(paths):
        return np.empty((0, *outer, *inner, 1))
    cells = np.reshape(list(paths), (np.prod(outer), -1))
    null = np.stack([np.concatenate([np.load(path) for path in cell]) for cell in cells], axis=1)
    return null.reshape(len(null), *outer, *inner, -1)
