import numpy as np
import pytest

from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.solvers.ridge_lanes.accuracies import ridge_accuracies
from voxdecode.within.accuracy import accuracy
from voxdecode.within.decode import Method, balanced_accuracy, leave_one_run_out, predict

RIDGE = Method("ridge")


def study(per_run, length=1, n_runs=5, signal=0.3, seed=0):
    """Neighbourhoods from 1 voxel to more than there are samples, so both primal and dual."""
    rng = np.random.default_rng(seed)
    order = np.repeat(np.arange(len(per_run)), per_run)
    labellings = rng.permuted(np.tile(order, (12, n_runs, 1)), axis=2).reshape(12, -1)
    blocks = np.arange(labellings.shape[1]).repeat(length)
    labellings, runs = labellings[:, blocks], blocks // len(order)
    values = rng.normal(size=(len(runs), 300)) + 100
    values += signal * rng.normal(size=(len(per_run), 300))[labellings[0]]
    members = [rng.choice(300, size, replace=False) for size in [*range(1, 40, 2), 30, 200, 300]]
    return values.astype(np.float32), Neighbourhoods.of(members), labellings, blocks, runs


def one_by_one(values, neighbourhoods, labellings, folds):
    each = (predict(values[:, columns], labellings, folds, RIDGE) for columns in neighbourhoods)
    return np.array([balanced_accuracy(labellings, predicted) for predicted in each])


@pytest.mark.parametrize("crossed", [False, True])
@pytest.mark.parametrize(
    ("per_run", "length"), [((1, 1, 1), 3), ((4, 4), 1), ((8, 7), 1), ((2, 9), 1), ((5, 1, 3), 2)]
)
def test_lanes_agree_with_the_plain_ridge(per_run, length, crossed):
    values, neighbourhoods, labellings, blocks, runs = study(per_run, length)
    folds = leave_one_run_out(runs, *([runs < 3, runs > 1] if crossed else []))
    scores = ridge_accuracies(values, neighbourhoods, labellings, blocks, folds.train, folds.test)
    expected = one_by_one(values, neighbourhoods, labellings, folds)
    assert not np.isnan(scores).any()
    assert (np.abs(scores - expected) > 1e-12).sum() <= 1  # float32 may turn one close call


def test_no_neighbourhood_labelling_or_unit_affects_a_score():
    values, neighbourhoods, labellings, blocks, runs = study((2, 5), 2)
    folds = leave_one_run_out(runs)
    sides = blocks, folds.train, folds.test
    together = ridge_accuracies(values, neighbourhoods, labellings, *sides)
    apart = ridge_accuracies(
        values * 2.0**-90, neighbourhoods.take([21, 3]), labellings[4:5], *sides
    )
    np.testing.assert_allclose(apart, together[[21, 3], 4:5], atol=1e-14)


def test_a_run_on_another_scale_and_flat_voxels_get_the_plain_result():
    values, neighbourhoods, labellings, _, runs = study((4, 4))
    values[runs == 2] *= 1e4
    values[:, neighbourhoods[2]] = 7
    folds = leave_one_run_out(runs)
    scores = accuracy(values, neighbourhoods, labellings, folds, RIDGE)
    np.testing.assert_allclose(scores, one_by_one(values, neighbourhoods, labellings, folds))
    np.testing.assert_allclose(scores[2], 0.5)


def test_a_rare_class_is_found_about_as_well_as_by_a_discriminant_with_equal_priors():
    values, neighbourhoods, labellings, _, runs = study((6, 34), signal=0.25)
    ridge, lda = (
        accuracy(values, neighbourhoods, labellings[:1], leave_one_run_out(runs), method).mean()
        for method in (RIDGE, Method("lda"))
    )
    assert lda > 0.7
    assert ridge > lda - 0.01
