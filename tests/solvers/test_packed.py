import numpy as np
import pytest

from voxdecode.solvers.compiled.packed import Packed


@pytest.mark.parametrize("shape", [(0, 3, 2), (1, 1, 1), (5, 0, 4), (6, 9, 0), (13, 40, 33)])
def test_product_of_picked_rows_equals_numpy(shape):
    count, depth, width = shape
    rng = np.random.default_rng(0)
    left, matrix = rng.random((20, depth), np.float32), rng.random((depth, width))
    rows = rng.permutation(20)[:count]
    product = Packed(matrix).after(left, rows)
    np.testing.assert_allclose(product[:, :width], left[rows] @ matrix, rtol=1e-5)
    assert not product[:, width:].any()
