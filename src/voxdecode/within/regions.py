"""The jobs on some of one subject's regions or parcels. Each returns the arrays of its file."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.config.settings import RoiAnalysis
from voxdecode.data.dataset import Dataset
from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.locations import file_name
from voxdecode.runtime.batches import chunk_of
from voxdecode.within.categories import CategorySet
from voxdecode.within.scoring import Scoring, load_sets, predictions
from voxdecode.within.sweep import Draws, mean_scores, sweep

Arrays = dict[str, Any]


@dataclass(frozen=True)
class Regions:
    """Regions that have data, as columns of the sets' own dataset."""

    members: Neighbourhoods
    sets: list[CategorySet]
    scoring: Scoring

    @classmethod
    def load(
        cls,
        patterns: str,
        members: Neighbourhoods,
        subject: str,
        given: RoiAnalysis,
        variant: str = "plain",
    ) -> Self:
        scoring = Scoring.of(given, variant)
        columns, compact = members.take(np.flatnonzero(members.sizes)).compact()
        dataset = Dataset.load(patterns, columns)
        return cls(compact, load_sets(dataset, given.categories, subject, scoring.variant), scoring)

    @property
    def values(self) -> Floats:
        return self.sets[0].dataset.values

    def tested(self, permutations: range) -> Arrays:
        """Scores are (region, set, null, 1 + permutation); a plain set repeats its one null."""
        each = [
            self.scoring.with_null(self.values, own, self.members, permutations)
            for own in self.sets
        ]
        scores = np.stack(np.broadcast_arrays(*each), axis=1)
        return self._labelled(self.members.names, scores=scores, first=permutations.start)

    def predicted(self) -> Arrays:
        """The (region, set, sample) classes."""
        each = [predictions(self.values[:, own], self.sets, self.scoring) for own in self.members]
        return {"predicted": np.array(each, np.int16)}

    def swept(self, fractions: list[float], draws: range) -> Arrays:
        """A row for each region, size and draw."""
        rows = [
            (name, size, draw, scores)
            for name, columns in zip(self.members.names, self.members, strict=True)
            for size, each in sweep(self._draws(name, columns), fractions, draws).items()
            for draw, scores in zip(draws, each, strict=False)
        ]
        names, sizes, numbers, scores = zip(*rows, strict=True) if rows else [()] * 4
        shaped = np.reshape(scores, (len(rows), len(self.sets)))
        return self._labelled(names, n_voxels=sizes, draw=numbers, scores=shaped)

    def matched(self, controls: Collection[str], draws: int) -> Arrays:
        """A row for each target and control: the (side, set) scores at the smaller one's size."""
        named = dict(zip(self.members.names.tolist(), self.members, strict=True))
        pairs = [(name, control) for name in named if name not in controls for control in controls]
        sizes = [min(len(named[name]) for name in pair) for pair in pairs]
        cells = sorted({(name, n) for pair, n in zip(pairs, sizes, strict=True) for name in pair})
        wanted = [(file_name(name), named[name], size) for name, size in cells]
        means = mean_scores(self.values, self.sets, self.scoring, wanted, draws)
        at_size = dict(zip(cells, means, strict=True))
        scores = [[at_size[name, n] for name in pair] for pair, n in zip(pairs, sizes, strict=True)]
        return self._labelled(
            [name for name, _ in pairs],
            control=np.array([control for _, control in pairs], str),
            n_voxels=sizes,
            scores=np.reshape(scores, (len(pairs), 2, len(self.sets))),
        )

    def _draws(self, name: str, columns: Any) -> Draws:
        return Draws(self.values[:, columns], self.sets, self.scoring, file_name(name))

    def _labelled(self, names: Any, **arrays: Any) -> Arrays:
        return {"subject": self.sets[0].subject, "roi": np.array(names, str), **arrays}


def load_members(paths: Sequence[str], chunk: str = "1of1") -> Neighbourhoods:
    """Read files of the rule `region` end to end. A chunk, such as 2of8, takes every eighth."""
    parts = [Neighbourhoods.load(path) for path in paths]
    names = (name for part in parts for name in part.names)
    members = Neighbourhoods.of((columns for part in parts for columns in part), names)
    index, count = chunk_of(chunk)
    return members.take(range(index, len(members), count))


def beside_controls(
    members: Neighbourhoods, others: Neighbourhoods, controls: Collection[str]
) -> Neighbourhoods:
    """Add the controls among `others`."""
    named = dict(zip(members.names.tolist(), members, strict=True))
    pairs = zip(others.names.tolist(), others, strict=True)
    return Neighbourhoods.named(named | {name: own for name, own in pairs if name in controls})
