"""Collect one subject's patterns run by run, and count what is lost on the way."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from voxdecode.arrays import Bools, Floats, Strings
from voxdecode.data.dataset import Dataset
from voxdecode.data.space import Space
from voxdecode.errors import InputError, refuse
from voxdecode.inputs.columns import whole_space
from voxdecode.inputs.conditions import scarce_conditions
from voxdecode.inputs.images import AnyImage
from voxdecode.patterns.run_samples import RunSamples, joined

OUTCOMES = ("kept", "censored", "excluded", "lost")


@dataclass(frozen=True)
class RunPatterns:
    """One run's share of a `Dataset`."""

    values: Floats
    inside: Bools  # over the subject's `space`: the columns of `values`
    mean: Floats  # over the subject's `space`
    samples: RunSamples


@dataclass
class Subject:
    label: str
    reference: AnyImage  # gives the grid or the surface
    wanted: list[str]
    audit: list[str]
    notes: dict[str, str] = field(default_factory=dict)  # why each excluded run is
    _runs: list[RunPatterns] = field(default_factory=list)
    _counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    _seen: dict[bytes, str] = field(default_factory=dict)

    @cached_property
    def space(self) -> Space:
        """All voxels or vertices, with data or without."""
        return whole_space(self.reference)

    def count(self, conditions: Iterable[str], outcome: str) -> None:
        self._counts.update((str(name), outcome) for name in conditions)

    def exclude(self, run: str, conditions: Iterable[str], reason: str) -> None:
        self.count(conditions, "excluded")
        self.notes[run] = reason

    def admit(self, run: str, conditions: Strings, kept: Bools) -> bool:
        """Count a run's samples, and tell whether the run is of use.

        Centring a run on its own mean leaves nothing of a condition that is alone in it.
        """
        if len(set(conditions[kept])) < 2:
            self.exclude(run, conditions, "it has fewer than two conditions")
            return False
        self.count(conditions[kept], "kept")
        self.count(conditions[~kept], "censored")
        return True

    def refuse_copy(self, path: str, values: Floats) -> None:
        """The same data on both sides of a fold would decode perfectly."""
        first = self._seen.setdefault(hashlib.sha256(values.tobytes()).digest(), path)
        if first != path:
            raise InputError(f"{path}: it holds the same data as {first}. Remove one of them.")

    def add(self, run: RunPatterns) -> None:
        self._runs.append(run)

    def counts(self) -> pd.DataFrame:
        names = sorted({*self.wanted, *(name for name, _ in self._counts)})
        rows = [(self.label, name, *(self._counts[name, o] for o in OUTCOMES)) for name in names]
        return pd.DataFrame(rows, columns=["subject", "condition", *OUTCOMES])

    def excluded_runs(self) -> pd.DataFrame:
        rows = [(self.label, *note) for note in sorted(self.notes.items())]
        return pd.DataFrame(rows, columns=["subject", "run", "reason"])

    def finish(
        self, stated_space: str | None = None, mesh: str | None = None
    ) -> tuple[Dataset, Floats]:
        """Return the patterns in the columns that every run has, and the mean over `space`."""
        runs = self._runs
        lost = "".join(f" {run} is excluded, as {reason}." for run, reason in self.notes.items())
        problems = scarce_conditions(
            self.label, [run.samples.conditions for run in runs], self.wanted
        )
        refuse(problem + lost for problem in problems)
        inside = np.logical_and.reduce([run.inside for run in runs])
        if not inside.any():
            raise InputError(
                f"subject {self.label}: no voxel has data in every run. Check that the runs are "
                "in one space, and name a faulty one under 'exclude_runs'."
            )
        described = [run.samples for run in runs]
        numbers = np.repeat(np.arange(len(runs)), [len(run.values) for run in runs])
        mean = np.mean([run.mean for run in runs], axis=0)
        values = np.empty((len(numbers), inside.sum()), np.float32)
        while runs:  # each run is freed once it is copied, so that memory does not double
            run = runs.pop()
            values[numbers == len(runs)] = run.values[:, inside[run.inside]]
        space = whole_space(self.reference, stated_space, mesh).take(inside)
        mean = np.where(np.isfinite(mean), mean, 0).astype(np.float32)
        return Dataset(values, joined(described, values, self.audit), space), mean
