"""Write the feature matrix, holding one sample at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.errors import InputError
from voxdecode.inputs.matrices import write_rows


def write_features(
    rows: Iterable[Floats], shape: tuple[int, int], path: str | Path, origin: str, masked: bool
) -> list[float]:
    """Write the rows with 0 for each missing value, and return the share of each that has data.

    No value is filled in from other samples, which may be in a test fold. In `masked` maps, a
    zero also means no data: that is how FSL and AFNI mark voxels outside the brain.
    """
    coverage: list[float] = []
    any_signal = False

    def filled() -> Iterator[Floats]:
        nonlocal any_signal
        for number, row in enumerate(rows, start=1):
            known = np.isfinite(row)
            row = np.where(known, row, 0)
            if float(np.abs(row).max()) > float(np.finfo(np.float32).max):
                raise InputError(f"{origin}: sample {number} has values beyond 1e38. Rescale it.")
            coverage.append(int(np.count_nonzero(row if masked else known)) / len(row))
            any_signal |= bool(row.any())
            yield row

    write_rows(filled(), shape, path)
    if not any_signal:
        fix = "Check that the maps and the mask are in one space." if masked else "Save it again."
        raise InputError(f"{origin}: every value of every sample is zero or missing. {fix}")
    return coverage
