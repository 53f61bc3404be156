"""What is predicted across people: one class or one number for each sample.

A labelling is a (sample,) array like `values`, and labellings stack along leading axes. A model's
scores for them are (..., column, sample).
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxdecode.arrays import Bools, Floats, Strings

Labellings = NDArray[Any]


@dataclass(frozen=True)
class Target(ABC):
    name: str
    values: Labellings

    metrics: ClassVar[tuple[str, ...]]
    statistic: ClassVar[str]  # the metric that decides the verdict
    chance: ClassVar[float]  # of that metric

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of columns of scores."""

    @abstractmethod
    def columns(self, labellings: Labellings) -> NDArray[Any]:
        """Return (..., column, sample): what a model is trained to reproduce."""

    @abstractmethod
    def decide(self, scores: Floats) -> Labellings:
        """Return the labellings that scores predict."""

    @abstractmethod
    def shown(self, labellings: Labellings) -> NDArray[Any]:
        """Return them as the user wrote them."""


@dataclass(frozen=True)
class Classes(Target):
    """`values` are places in `names`. Two classes have one column, positive for the second."""

    names: Strings

    metrics = ("balanced_accuracy", "accuracy", "auc")
    statistic, chance = "auc", 0.5

    @classmethod
    def of(cls, name: str, classes: ArrayLike) -> Self:
        names, values = np.unique(classes, return_inverse=True)
        return cls(name, values.astype(np.int16), names)

    @property
    def width(self) -> int:
        return 1 if len(self.names) == 2 else len(self.names)

    def members(self, labellings: Labellings) -> Bools:
        """Return (..., class, sample)."""
        return labellings[..., None, :] == np.arange(len(self.names), dtype=np.int16)[:, None]

    def columns(self, labellings: Labellings) -> Bools:
        return self.members(labellings)[..., -self.width :, :]

    def decide(self, scores: Floats) -> Labellings:
        return (scores[..., 0, :] > 0).astype(int) if self.width == 1 else scores.argmax(axis=-2)

    def shown(self, labellings: Labellings) -> Strings:
        return self.names[labellings]


@dataclass(frozen=True)
class Numbers(Target):
    metrics = ("r", "r2", "mae")
    statistic, chance = "r", 0.0

    @property
    def width(self) -> int:
        return 1

    def columns(self, labellings: Labellings) -> Floats:
        return labellings[..., None, :]

    def decide(self, scores: Floats) -> Labellings:
        return scores[..., 0, :]

    def shown(self, labellings: Labellings) -> Floats:
        return labellings
