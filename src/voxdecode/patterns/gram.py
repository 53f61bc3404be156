"""The Gram matrix of the features, which is all that training needs of them."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from voxdecode.arrays import Floats
from voxdecode.inputs.matrices import MatrixFile, spans

COLUMNS = 4096
ROWS = 512


def gram_matrix(features: str | Path, threads: int = 1) -> Floats:
    """Return X @ X.T in float64 for the (sample, feature) matrix in a .npy file.

    Memory holds the result and one block of columns. Each tile of the result is summed by one
    thread in a fixed order, so that not even the rounding depends on `threads`.
    """
    matrix = MatrixFile.open(features)
    n_samples, width = matrix.shape
    gram = np.zeros((n_samples, n_samples))
    bands = spans(n_samples, ROWS)[::-1]  # the longest first
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        for columns in spans(width, COLUMNS):
            block = matrix.read(range(n_samples), columns).astype(np.float64)
            list(pool.map(partial(_add_band, gram, block), bands))
            del block
    for band in bands:
        gram[: band.start, band.start : band.stop] = gram[band.start : band.stop, : band.start].T
    return gram


def _add_band(gram: Floats, block: Floats, band: range) -> None:
    """Add to a band of rows, up to the end of its tile on the diagonal."""
    rows, before = slice(band.start, band.stop), slice(band.start)
    gram[rows, before] += block[rows] @ block[before].T
    gram[rows, rows] += block[rows] @ block[rows].T
