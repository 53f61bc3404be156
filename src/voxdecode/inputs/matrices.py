"""Read and write .npy matrices a block at a time. Nothing is ever unpickled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from voxdecode.arrays import Floats
from voxdecode.errors import InputError


@dataclass(frozen=True)
class MatrixFile:
    """A matrix on disk. Unlike a memory map, it keeps nothing that it has read in memory."""

    path: Path
    shape: tuple[int, int]
    dtype: np.dtype
    by_column: bool
    offset: int

    @classmethod
    def open(cls, path: str | Path) -> "MatrixFile":
        try:
            mapped = npy.open_memmap(path, mode="r")  # reads the header, and checks the length
        except (ValueError, EOFError, OverflowError, SyntaxError, TokenError):
            raise InputError(
                f"{path}: this is not a whole .npy matrix of numbers: it is truncated, or holds "
                "pickled objects, which are never opened. Save numbers with numpy.save."
            ) from None
        if mapped.ndim != 2 or mapped.dtype.kind not in "biuf" or not mapped.size:
            raise InputError(
                f"{path}: it holds {mapped.dtype} in the shape {mapped.shape}. "
                "Save real numbers, with a row per sample and a column per feature."
            )
        n_rows, n_columns = mapped.shape
        by_column = not mapped.flags.c_contiguous
        return cls(Path(path), (n_rows, n_columns), mapped.dtype, by_column, mapped.offset)

    def read(self, rows: range, columns: range) -> Floats:
        lines, span = (columns, rows) if self.by_column else (rows, columns)
        line_length = self.shape[0 if self.by_column else 1]
        block = np.empty((len(lines), len(span)), self.dtype)
        with self.path.open("rb") as file:
            for line, target in zip(lines, block, strict=True):
                file.seek(self.offset + (line * line_length + span.start) * self.dtype.itemsize)
                file.readinto(target.view(np.uint8))
        return block.T if self.by_column else block


def write_rows(rows: Iterable[Floats], shape: Sequence[int], path: str | Path) -> None:
    """Write a float32 matrix as its rows arrive."""
    header = {"descr": "<f4", "fortran_order": False, "shape": tuple(map(int, shape))}
    with Path(path).open("wb") as file:
        npy.write_array_header_1_0(file, header)
        for row in rows:
            file.write(row.astype("<f4").tobytes())


def spans(total: int, size: int) -> list[range]:
    return [range(start, min(start + size, total)) for start in range(0, total, size)]
