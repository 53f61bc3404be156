"""Write the feature matrix of the samples and columns that are used, one sample at a time."""

from collections.abc import Iterable, Iterator
from itertools import compress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pandas as pd

from voxdecode.arrays import Floats
from voxdecode.data.space import Space
from voxdecode.errors import InputError
from voxdecode.inputs.limits import MIN_SAMPLES
from voxdecode.inputs.matrices import write_rows
from voxdecode.patterns.coverage import Coverage
from voxdecode.tidy import write_tidy


def write_features(
    rows: Iterable[Floats], width: int, path: str | Path, origin: str, keep_gaps: bool = False
) -> Coverage:
    """Write rows, in which what is not finite is missing, as `Coverage` completes them.

    With `keep_gaps`, only empty rows are left out, and gaps stay NaN for each fold to fill.
    """
    known, any_signal = [], False
    with TemporaryFile(dir=Path(path).parent) as spool:
        for number, row in enumerate(rows, start=1):
            finite = np.isfinite(row)
            largest = float(np.abs(row[finite]).max(initial=0))
            if largest > float(np.finfo(np.float32).max):
                raise InputError(f"{origin}: sample {number} has values beyond 1e38. Rescale it.")
            any_signal |= largest > 0
            known.append(np.packbits(finite))
            spool.write(np.where(finite, row, np.nan).astype(np.float32).data)
        if not any_signal:
            raise InputError(
                f"{origin}: every value of every sample is zero or missing. Check the files, and "
                "that maps and their mask are in one space."
            )
        coverage = Coverage.whole(known, width) if keep_gaps else Coverage.of(known, width)
        if coverage.rows.sum() < min(MIN_SAMPLES, len(known)):
            raise InputError(
                f"{origin}: only {coverage.rows.sum()} samples have data in most of the same "
                f"places. Give {MIN_SAMPLES} or more."
            )

        def spooled() -> Iterator[Floats]:
            spool.seek(0)
            return (np.frombuffer(spool.read(4 * width), np.float32) for _ in known)

        used = compress(spooled(), coverage.rows) if keep_gaps else coverage.complete(spooled)
        write_rows(used, (coverage.rows.sum(), coverage.columns.sum()), path)
    return coverage


def write_coverage(
    coverage: Coverage, ids: list[str], space: Space, output: Any, simulated: bool
) -> None:
    """Write a job's other outputs, given all the samples' ids and all the columns' space."""
    coverage.save(output.used)
    space.take(coverage.columns).save(output.space)
    write_tidy(pd.DataFrame({"id": ids, "coverage": coverage.covered}), output.coverage, simulated)
