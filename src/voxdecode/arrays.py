"""Names for the array types in signatures, and records of arrays. Docstrings give the shapes."""

from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Strings = NDArray[np.str_]


class ArrayRecord:
    """A base for dataclasses of arrays, which pass between jobs as .npz files."""

    def save(self, path: str | Path) -> None:
        np.savez(path, **vars(self))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)
