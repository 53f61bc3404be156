"""Names for the array types in signatures, and records of arrays. Docstrings give the shapes."""

import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Strings = NDArray[np.str_]


def defined_mean(values: Floats, axis: int = 0) -> Floats:
    """As `numpy.nanmean`, without its warning where all the values are NaN."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis) / (~np.isnan(values)).sum(axis, dtype=values.dtype)


class ArrayRecord:
    """A base for dataclasses of arrays, which pass between jobs as .npz files."""

    def save(self, path: str | Path) -> None:
        np.savez(path, **vars(self))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)


def save_arrays(path: str | Path, arrays: Mapping[str, Any]) -> None:
    """As `np.savez_compressed`, at a level that is several times as fast."""
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in sorted(arrays):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, arrays[name], allow_pickle=False)


def mapped(path: str | Path, name: str) -> Any:
    """Map one array of an uncompressed .npz file, so that only what is used of it is read."""
    with ZipFile(path) as archive, Path(path).open("rb") as file:
        file.seek(archive.getinfo(f"{name}.npy").header_offset + 26)
        file.seek(sum(struct.unpack("<HH", file.read(4))), 1)  # past the name and the extra field
        np.lib.format.read_magic(file)
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
        return np.asarray(
            np.memmap(path, dtype, "r", file.tell(), shape, "F" if is_fortran else "C")
        )
