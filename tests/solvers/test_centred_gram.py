import numpy as np
import pytest

from voxdecode.solvers.multiclass.centred_gram import Voxels


def assert_is_kernel_of(kernel, values):
    values, n = values.astype(float), len(values)
    lengths = np.linalg.norm(values, axis=1)
    unit = lengths[0] / kernel.lengths[0]
    np.testing.assert_allclose(kernel.lengths * unit, lengths)
    centred = (values - values.mean(axis=0)) / unit
    expected = centred @ centred.T
    centring = np.eye(n) - 1 / n
    assert kernel.gram.max() <= 4 * expected.max() + 1e-20
    np.testing.assert_allclose(
        centring @ kernel.gram[:n, :n] @ centring, expected, atol=1e-5 * expected.max()
    )
    assert not kernel.gram[n:].any()
    assert not kernel.gram[:, n:].any()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(1, 1), (5, 3), (32, 128), (53, 300), (100, 7)])
def test_equals_numpy_despite_a_large_offset(shape, dtype):
    values = (1e4 + np.random.default_rng(0).standard_normal(shape)).astype(dtype)
    assert_is_kernel_of(Voxels(values).whole, values)


@pytest.mark.parametrize("size", [1, 150, 151, 299, 300])
@pytest.mark.parametrize("outlier", [1, 1e6])
def test_subsets_equal_numpy_even_beside_a_huge_voxel(size, outlier):
    values = np.random.default_rng(0).standard_normal((40, 300), np.float32)
    values[:, -1] *= outlier
    assert_is_kernel_of(Voxels(values).subset(np.arange(size)), values[:, :size])
