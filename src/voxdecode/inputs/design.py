"""Which samples there are, how they group, and their labels."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from voxdecode.arrays import Bools, Strings


@dataclass(frozen=True)
class Design:
    """One entry per sample, in the order of the samples table."""

    ids: Strings
    contrasts: Strings
    subjects: Strings  # without a `subject` column, each map is its own subject
    studies: Strings  # without a `study` column, all are one study
    labels: Strings  # the names, most prevalent first
    truth: Bools  # (sample, label)

    def save(self, path: str | Path) -> None:
        np.savez(path, **asdict(self))

    @classmethod
    def load(cls, path: str | Path) -> "Design":
        with np.load(path) as arrays:
            return cls(**arrays)
