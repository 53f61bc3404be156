import numpy as np
import pytest

from voxdecode.inference.coverage import Doubt, coverage_doubts
from voxdecode.patterns.feature_matrix import write_features
from voxdecode.report.coverage import coverage_notices

TRUTH = np.arange(60)[:, None] % 2 == 0


@pytest.fixture
def table():
    return np.random.default_rng(0).normal(5, 1, (60, 200)).astype("f4")


def written(table, folder):
    coverage = write_features(table, 200, folder / "x.npy", "table")
    words = " ".join(coverage_notices(coverage, [f"s{n}" for n in range(60)], "features"))
    return np.load(folder / "x.npy"), coverage_doubts(coverage, TRUTH[coverage.rows], 0.05), words


def test_a_whole_table_is_unchanged_zeros_and_all(table, tmp_path):
    table[::2, :50] = 0
    features, doubts, words = written(table, tmp_path)
    assert (features == table).all() and not doubts and not words


def test_columns_that_a_group_lacks_are_left_out_and_named(table, tmp_path):
    table[::2, 3:5] = table[9, 100:] = np.nan
    features, doubts, words = written(table, tmp_path)
    assert (features == np.delete(np.delete(table, 9, 0), [3, 4], 1)).all() and not doubts
    assert "s9 (50%)" in words and "2 of 200 features" in words and "columns 4 and 5" in words


@pytest.mark.parametrize(("rows", "expected"), [(np.s_[:], ()), (np.s_[::2], (Doubt.GAPS,))])
def test_scattered_gaps_are_filled_and_audited(table, tmp_path, rows, expected):
    table[rows][np.random.default_rng(1).random(table[rows].shape) < 0.05] = np.nan
    features, doubts, words = written(table, tmp_path)
    np.testing.assert_allclose(features.mean(axis=0), np.nanmean(table, axis=0), rtol=1e-5)
    assert doubts == expected and "scattered" in words


def test_maps_with_nothing_in_common_get_no_clear_verdict(table, tmp_path):
    table[::2, :100] = table[1::2, 100:] = np.nan
    features, doubts, _ = written(table, tmp_path)
    assert (features == np.nan_to_num(table)).all() and doubts == (Doubt.SPARSE,)
