"""The samples of a classification or regression: their groups, target and covariates."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.data.groups import Groups, codes
from voxdecode.data.space import prefixed
from voxdecode.data.target import Classes, Numbers, Target

PAIRED = 0.75  # of the people


@dataclass(frozen=True)
class Cohort:
    groups: Groups
    target: Target
    covariates: dict[str, NDArray[Any]] = field(default_factory=dict)  # numbers, or text

    def __len__(self) -> int:
        return len(self.groups)

    @cached_property
    def people(self) -> Ints:
        return codes(self.groups.subjects)

    @property
    def n_people(self) -> int:
        return int(self.people.max()) + 1

    @cached_property
    def cells(self) -> Ints:
        """Number each person's maps of one class or value, person by person in rising order.

        Such maps may share any amount of noise, so they count as one observation.
        """
        return codes(self.people, self.target.values)

    @cached_property
    def owners(self) -> Ints:
        """The person of each of the `cells`."""
        return self.people[np.unique(self.cells, return_index=True)[1]]

    @cached_property
    def is_paired(self) -> bool:
        """Whether nearly everyone has several values of the target."""
        return bool(np.mean(np.bincount(self.owners) > 1) >= PAIRED)

    @cached_property
    def weights(self) -> Floats:
        """What each sample counts for in a score."""
        return 1 / np.bincount(self.cells)[self.cells]

    @property
    def varies_within_people(self) -> bool:
        return bool(self.cells.max() > self.people.max())

    @cached_property
    def confounds(self) -> dict[str, NDArray[Any]]:
        """All that must not explain a result: the covariates and the site, where they vary."""
        every = self.covariates | {"site": self.groups.sites}
        return {name: values for name, values in every.items() if (values != values[0]).any()}

    def take(self, rows: Ints | Bools) -> Self:
        """Keep these samples. The classes keep their numbers."""
        target = replace(self.target, values=self.target.values[rows])
        covariates = {name: values[rows] for name, values in self.covariates.items()}
        return type(self)(self.groups.take(rows), target, covariates)

    def save(self, path: str | Path) -> None:
        covariates = {str(place): values for place, values in enumerate(self.covariates.values())}
        parts = {"groups": vars(self.groups), "target": vars(self.target), "covariate": covariates}
        arrays = {f"{part}.{key}": item for part in parts for key, item in parts[part].items()}
        np.savez(path, covariates=np.array(list(self.covariates), str), **arrays)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with np.load(path) as arrays:
            target: dict[str, Any] = prefixed(arrays, "target.") | {
                "name": str(arrays["target.name"])
            }
            names = arrays["covariates"].tolist()
            return cls(
                Groups(**prefixed(arrays, "groups.")),
                Classes(**target) if "names" in target else Numbers(**target),
                {name: arrays[f"covariate.{place}"] for place, name in enumerate(names)},
            )
