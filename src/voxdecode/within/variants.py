"""Departures from the plain analysis, one at a time: the paper's "future research"."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from voxdecode.arrays import Floats, Ints
from voxdecode.data.dataset import Dataset
from voxdecode.errors import InputError
from voxdecode.seeds import generator
from voxdecode.within.confounds import CONFOUNDS, confound
from voxdecode.within.decode import Method


@dataclass(frozen=True)
class Variant:
    """A key of the `variants` setting and one of its values. The default is the plain analysis."""

    setting: str = "plain"
    value: Any = None
    seed: int = 0  # picks the patterns that `patterns` keeps

    @classmethod
    def named(cls, name: str, seed: int) -> "Variant":
        """Read a name such as `selection-0.25`, which is also the variant's folder."""
        setting, _, value = name.partition("-")
        return cls(setting, value or None, seed)

    def applied_to(self, method: Method) -> Method:
        return replace(
            method,
            classifier=self.value if self.setting == "classifier" else method.classifier,
            select=float(self.value) if self.setting == "selection" else method.select,
            regress_confounds=self.setting == "regression",
        )

    def samples(self, patterns: Dataset) -> Dataset:
        """The patterns that this variant decodes."""
        if self.setting != "averaging":
            return patterns
        return averaged(
            patterns, len(patterns.samples.runs) if self.value == "block" else int(self.value)
        )

    def labellings(self, labellings: Ints, patterns: Dataset) -> Ints:
        """The (labelling, sample) codes that this variant decodes."""
        if self.setting != "patterns":
            return labellings
        rng = generator(self.seed, "patterns")
        return thinned(labellings, patterns.samples.runs, int(self.value), rng)

    def confounds(self, patterns: Dataset) -> Floats | None:
        """The (sample, feature) values that this variant regresses out."""
        if self.setting != "regression":
            return None
        names = CONFOUNDS if self.value == "all" else [self.value]
        values = np.hstack([confound(patterns.samples, name) for name in names])
        if not values.size:
            raise InputError(
                f"There are no values of '{self.value}' to regress out. Supply confounds tables "
                "for every run, set 'preprocess: true', or remove it from 'regression'."
            )
        return values


PLAIN = Variant()


def averaged(patterns: Dataset, span: int) -> Dataset:
    """Average each block's samples in consecutive groups of `span`; the last may be smaller."""
    within = _rank_within(patterns.samples.blocks, np.arange(len(patterns.samples.blocks)))
    cells = patterns.samples.blocks * len(within) + within // span
    _, first, group = np.unique(cells, return_index=True, return_inverse=True)

    def mean(values: Floats) -> Floats:
        sums = np.zeros((len(first), *values.shape[1:]))
        np.add.at(sums, group, values)
        return (sums.T / np.bincount(group)).T.astype(values.dtype)

    samples = replace(
        patterns.samples.take(first),
        times=mean(patterns.samples.times),
        confounds={name: mean(values) for name, values in patterns.samples.confounds.items()},
    )
    return Dataset(mean(patterns.values), samples, patterns.space)


def thinned(labellings: Ints, runs: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Keep `count` samples of each class, spread evenly over the runs; the others get -1.

    One random priority serves all labellings, so the true one is treated like any other.
    """
    priority, n_runs = rng.random(len(runs)), runs.max() + 1
    run_priority = rng.random(n_runs)[runs]
    kept = [
        _rank_within(labels, _rank_within(labels * n_runs + runs, priority) + run_priority) < count
        for labels in labellings
    ]
    return np.where(kept, labellings, -1)


def _rank_within(groups: Ints, keys: Floats | Ints) -> Ints:
    """Rank each item by its key, from 0, among the items of its group."""
    order = np.lexsort((keys, groups))
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks
