import numpy as np
import pytest
from sklearn.linear_model import Ridge

from voxdecode.solvers.one_vs_all.basis import factorise_rows, novelty, row_novelty
from voxdecode.solvers.one_vs_all.class_sums import class_sums
from voxdecode.solvers.one_vs_all.ridge import RidgePath, ridge_weights


@pytest.mark.parametrize("columns", [4, 39, 90])
@pytest.mark.parametrize("scale", [1e-25, 1, 1e25])
def test_paths_and_weights_equal_scikit_learns(columns, scale):
    rng = np.random.default_rng(0)
    rows, held = np.split(scale * rng.standard_normal((52, columns)), [40])
    targets, metric = rng.standard_normal((2, 3, 40)), rng.uniform(0.5, 2, 40)
    costs = np.array([0.001, 0.1, 10]) / scale**2
    basis, axes = factorise_rows(rows, metric)
    path = RidgePath(basis, held @ axes, costs).scores(targets)
    weights = ridge_weights(basis, targets[1], costs) @ axes.T
    for place, cost in enumerate(costs):
        theirs = Ridge(0.5 / cost, fit_intercept=False).fit(rows, targets[1].T, 1 / metric)
        assert pytest.approx(theirs.predict(held), abs=1e-4) == path[1, :, place].T
        assert scale * weights[place] == pytest.approx(scale * theirs.coef_, abs=1e-9)


def test_novelty_needs_no_gram_matrix():
    rows = np.c_[np.random.default_rng(0).standard_normal((30, 5)), np.full(30, 20)]
    assert row_novelty(rows, 400) == pytest.approx(novelty(rows @ rows.T, 400))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("width", [0, 7, 600])
def test_class_sums_equal_the_product_with_one_hot_classes(width, dtype):
    rng = np.random.default_rng(0)
    classes = rng.choice([0, 1, 2, 4], (3, 50), p=[0.6, 0.3, 0.05, 0.05]).astype(np.int16)
    matrix = rng.standard_normal((width, 50)).astype(dtype).T
    expected = (classes[:, None] == np.arange(6)[:, None]) @ matrix
    np.testing.assert_allclose(class_sums(classes, 6, matrix), expected, atol=1e-5)
