"""The samples of a multilabel analysis: how they group, and their labels."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from voxdecode.arrays import Bools, Ints, Strings
from voxdecode.data.groups import Groups


@dataclass(frozen=True)
class LabelledSamples(Groups):
    labels: Strings  # the names, most prevalent first
    truth: Bools  # (sample, label)

    def one_target_each(self, owners: Ints) -> bool:
        _, first, owners = np.unique(owners, return_index=True, return_inverse=True)
        return bool((self.truth[first][owners] == self.truth).all())

    def take(self, rows: Ints | Bools) -> Self:
        return replace(super().take(rows), truth=self.truth[rows])
