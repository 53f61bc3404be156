import numpy as np
import pytest

from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.inference.null import NullScores
from voxdecode.inference.permutation import corrected_p_values

AXES = {"subject": ["a", "b", "c"], "roi": ["x", "y"]}


@pytest.fixture
def scores():
    values = np.random.default_rng(0).normal(size=(100, 3, 2))
    values[0, :, 0] += 5
    values[:, 2, 1] = np.nan
    return NullScores.of(AXES, values[0], values[1:])


def test_the_mean_leaves_out_those_without_a_score(scores):
    mean = scores.mean("subject")
    assert mean.axes == {"roi": ["x", "y"]}
    np.testing.assert_allclose(mean.observed, np.nanmean(scores.observed, axis=0))
    np.testing.assert_allclose(mean.null, np.nanmean(scores.null, axis=1))
    np.testing.assert_array_equal(scores.minimum("subject").null, np.nanmin(scores.null, axis=1))
    assert mean.p()[0] == 0.01


def test_each_subject_can_be_its_own_family(scores):
    table = scores.table("accuracy", within="subject").set_index(["subject", "roi"])
    expected = corrected_p_values(scores.observed[1], scores.null[:, 1, :, 0])
    np.testing.assert_array_equal(table.loc["b", "p_corrected"], expected)
    assert table.loc["c", "y"].isna().all()
    assert table.loc["c", "x"]["p_corrected"] == 0.01


def test_scores_must_fit_their_axes(scores):
    with pytest.raises(ValueError, match="do not fit"):
        NullScores(AXES, scores.observed.T, scores.null)


def test_neighbourhoods_keep_their_columns_when_taken_and_compacted():
    members = {"a": np.array([9, 2]), "none": np.array([], int), "b": np.array([2, 5, 7])}
    taken = Neighbourhoods.named(members).take([2, 1, 0])
    used, compact = taken.compact()
    assert compact.names.tolist() == ["b", "none", "a"]
    assert [used[columns].tolist() for columns in compact] == [[2, 5, 7], [], [9, 2]]
    assert taken.padded().tolist() == [[2, 5, 7], [-1, -1, -1], [9, 2, -1]]
