"""Observed scores with their permutation null, along named axes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from voxdecode.arrays import Floats
from voxdecode.inference.permutation import corrected_p_values, p_values
from voxdecode.tidy import long_table

Axes = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class NullScores:
    """Higher is better, and NaN is a score that does not exist, such as an uncovered parcel's.

    Row i of the null is one permutation for everything in it. A score may have to beat several
    nulls, as in cross-decoding: they lie along the null's last axis, and the largest p counts.
    """

    axes: Axes  # the names along each axis, in order
    observed: Floats  # (*axes)
    null: Floats  # (permutation, *axes, null)

    def __post_init__(self) -> None:
        shape = tuple(map(len, self.axes.values()))
        if not shape == self.observed.shape == self.null.shape[1:-1]:
            raise ValueError(
                f"Axes of {shape} do not fit scores of {self.observed.shape} "
                f"and a null of {self.null.shape}."
            )

    @classmethod
    def of(cls, axes: Axes, observed: Floats, null: Floats) -> Self:
        """From one null, shaped (permutation, *axes)."""
        return cls(axes, observed, null[..., None])

    @classmethod
    def stack(cls, axis: str, parts: Mapping[Any, "NullScores"]) -> Self:
        """Put scores with equal axes along a new first one."""
        observed = np.stack([part.observed for part in parts.values()])
        null = np.stack(np.broadcast_arrays(*(part.null for part in parts.values())), axis=1)
        return cls({axis: list(parts), **next(iter(parts.values())).axes}, observed, null)

    @property
    def permutations(self) -> int:
        return len(self.null)

    def take(self, axis: str, names: Sequence[Any]) -> Self:
        """Keep these names along an axis."""
        at, known = self._place(axis), {name: i for i, name in enumerate(self.axes[axis])}
        kept = np.array([known[name] for name in names], int)
        axes = {**self.axes, axis: list(names)}
        return type(self)(axes, self.observed.take(kept, at), self.null.take(kept, at + 1))

    def at(self, axis: str, name: Any) -> Self:
        """Pick one name, and drop its axis."""
        return self.take(axis, [name])._reduced(axis, np.squeeze)

    def mean(self, axis: str) -> Self:
        """Average over those who have a score, and drop the axis."""
        present = ~np.isnan(self.observed)
        count = present.sum(axis=self._place(axis))
        divisor = np.where(count > 0, count, np.nan)
        sums = self._filled(0)._reduced(axis, np.sum)
        return type(self)(sums.axes, sums.observed / divisor, sums.null / divisor[..., None])

    def minimum(self, axis: str) -> Self:
        """The lowest among those who have a score, without the axis."""
        return self._reduced(axis, np.fmin.reduce)

    def p(self) -> Floats:
        return p_values(self.observed[..., None], self.null).max(axis=-1)

    def corrected_p(self, within: str | None = None) -> Floats:
        """Family-wise p over all scores, or apart for each name along the axis `within`."""
        if within:
            each = [self.at(within, name).corrected_p() for name in self.axes[within]]
            return np.stack(each, axis=self._place(within))
        observed = np.broadcast_to(self.observed[..., None], self.null.shape[1:])
        return corrected_p_values(observed, self.null).max(axis=-1)

    def table(self, score: str, within: str | None = None) -> pd.DataFrame:
        """A row for each score, with the axes, a column named `score`, `p` and `p_corrected`."""
        tests = {score: self.observed, "p": self.p(), "p_corrected": self.corrected_p(within)}
        return long_table(self.axes, **tests)

    def _place(self, axis: str) -> int:
        return list(self.axes).index(axis)

    def _filled(self, value: float) -> Self:
        missing = np.isnan(self.observed)
        if not missing.any():
            return self
        null = np.where(missing[..., None], value, self.null)
        return type(self)(self.axes, np.where(missing, value, self.observed), null)

    def _reduced(self, axis: str, reduce: Callable[..., Any]) -> Self:
        at = self._place(axis)
        axes = {name: names for name, names in self.axes.items() if name != axis}
        return type(self)(axes, np.asarray(reduce(self.observed, at)), reduce(self.null, at + 1))
