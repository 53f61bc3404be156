import numpy as np
import pytest

from voxdecode.solvers.centred_gram import centred_gram, sample_norms


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("n", "voxels"), [(1, 1), (5, 3), (32, 128), (53, 300)])
def test_equals_numpy_despite_a_large_offset(n, voxels, dtype):
    values = (1e4 + np.random.default_rng(0).standard_normal((voxels, n))).astype(dtype)
    centred = (values - values.mean(axis=1, keepdims=True, dtype=float)) / 3
    gram = centred_gram(values, 3.0)
    np.testing.assert_allclose(gram[:n, :n], centred.T @ centred, atol=1e-6 * voxels)
    assert not gram[n:].any()
    assert not gram[:, n:].any()
    np.testing.assert_allclose(sample_norms(values), np.linalg.norm(values.astype(float), axis=0))
