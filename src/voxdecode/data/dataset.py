"""What every analysis within a person works on: values, with their rows and columns described."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from voxdecode.arrays import Bools, Floats, Ints, Strings, mapped
from voxdecode.data.features import Features
from voxdecode.data.space import Space, prefixed

PER_BLOCK = ("block_conditions", "block_runs", "slots")


def in_turn(block_runs: Ints) -> Ints:
    """Return the `slots` of blocks that simply follow each other in their runs."""
    blocks = np.arange(len(block_runs))
    places = blocks - np.searchsorted(block_runs, block_runs)
    slots = np.full((block_runs.max() + 1, places.max() + 1), -1)
    slots[block_runs, places] = blocks
    return slots


@dataclass(frozen=True)
class Samples:
    """The rows of a dataset. They are in time order within each run."""

    conditions: Strings  # (sample,)
    runs: Ints  # (sample,), from 0
    blocks: Ints  # (sample,), from 0 across runs; a block's samples are relabelled together
    block_conditions: Strings  # (block,) as planned, with the blocks that censoring emptied
    block_runs: Ints  # (block,)
    # (run, place): the block at each place in the run's planned order, or -1 where none is. A beta
    # from all of a condition's trials is one block at several places.
    slots: Ints
    sessions: Strings  # (sample,)
    tasks: Strings  # (sample,)
    times: Floats  # (sample,) seconds into the run; NaN where unknown
    noise: Floats  # (sample,) relative SD; all 1 unless the conditions differ in it
    confounds: dict[str, Floats]  # (sample, feature) for each audited confound that was measured

    @classmethod
    def of(
        cls, conditions: ArrayLike, runs: ArrayLike, blocks: ArrayLike | None = None, **known: Any
    ) -> Self:
        """Describe samples that are sorted by run. `known` gives other fields, such as `times`.

        A block ends where the run, the condition or the block's name changes.
        """
        names = np.asarray(conditions).astype(str)
        numbers = np.unique(np.asarray(runs), return_inverse=True)[1]
        keys = numbers, names, names if blocks is None else np.asarray(blocks)
        starts = np.append(True, np.any([key[1:] != key[:-1] for key in keys], axis=0))
        blank, untimed = np.full(len(names), ""), np.full(len(names), np.nan)
        rest = dict[str, Any](sessions=blank, tasks=blank, times=untimed, confounds={})
        rest |= {"noise": np.ones(len(names)), "slots": in_turn(numbers[starts]), **known}
        return cls(names, numbers, np.cumsum(starts) - 1, names[starts], numbers[starts], **rest)

    def __len__(self) -> int:
        return len(self.runs)

    def take(self, rows: Ints | Bools) -> Self:
        """Keep some samples, and all the planned blocks."""
        kept = {name: each[rows] for name, each in self._arrays().items() if name not in PER_BLOCK}
        confounds = {name: values[rows] for name, values in self.confounds.items()}
        return replace(self, confounds=confounds, **kept)

    def _arrays(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "confounds"}

    def to_arrays(self) -> dict[str, Any]:
        return self._arrays() | {f"confound.{name}": x for name, x in self.confounds.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        own = {f.name: arrays[f.name] for f in fields(cls) if f.name != "confounds"}
        return cls(confounds=prefixed(arrays, "confound."), **own)


@dataclass(frozen=True)
class Dataset:
    values: Floats  # (sample, column), float32, finite
    samples: Samples
    space: Space

    @classmethod
    def of(cls, values: ArrayLike, samples: Samples) -> Self:
        """Make a dataset of plain features."""
        array = np.asarray(values, np.float32)
        return cls(array, samples, Features.numbered(array.shape[1]))

    def take(self, columns: Ints | Bools) -> Self:
        return replace(self, values=self.values[:, columns], space=self.space.take(columns))

    def take_samples(self, rows: Ints | Bools) -> Self:
        return replace(self, values=self.values[rows], samples=self.samples.take(rows))

    def with_samples(self, **changes: Any) -> Self:
        """Replace some fields of the samples."""
        return replace(self, samples=replace(self.samples, **changes))

    def save(self, path: str | Path) -> None:
        np.savez(path, values=self.values, **self.samples.to_arrays(), **self.space.to_arrays())

    @classmethod
    def load(cls, path: str | Path, columns: Ints | None = None) -> Self:
        """Read all columns, or only these."""
        with np.load(path) as arrays:
            samples, space = Samples.from_arrays(arrays), Space.from_arrays(arrays)
            if columns is None:
                return cls(arrays["values"], samples, space)
        return cls(mapped(path, "values"), samples, space).take(columns)

    @classmethod
    def load_without_values(cls, path: str | Path) -> Self:
        """Read the samples as a dataset with no column. `Space.load` reads the space alone."""
        with np.load(path) as arrays:
            samples = Samples.from_arrays(arrays)
        return cls.of(np.empty((len(samples), 0)), samples)
