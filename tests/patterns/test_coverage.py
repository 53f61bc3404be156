import numpy as np
import pytest
from support.people import cohort_of

from voxdecode.across.folds import TEST, make_folds
from voxdecode.across.kernels import Rows, Training
from voxdecode.across.multilabel.crossval import CrossValidation
from voxdecode.across.prediction.models import Trainer
from voxdecode.across.prediction.scaling import Matrix
from voxdecode.inference.coverage import Doubt, coverage_doubts
from voxdecode.inputs.maps.labelled import LabelledSamples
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


def test_one_test_sample_fills_no_gap_of_its_fold(table, tmp_path):
    table[np.random.default_rng(1).random(table.shape) < 0.05] = np.nan
    cohort, outcomes = cohort_of(TRUTH[:, 0]), []
    design = LabelledSamples(**vars(cohort.groups), labels=np.array(["a"]), truth=TRUTH)
    folds = make_folds(design, "subject", 0)
    for shift in (0, 100):
        table[np.flatnonzero(folds[0] == TEST)[0]] += shift
        coverage = write_features(table, 200, tmp_path / "x.npy", "table")
        maps = np.load(tmp_path / "x.npy").astype(float)
        gapped = coverage.reopened(maps)
        np.testing.assert_array_equal(gapped, table)
        trainer = Trainer(
            "auto", Matrix(gapped, False, has_gaps=True), cohort, np.ones((60, 1)), folds[0]
        )
        scores = [trainer(cohort.target.values[None])[0, 0]]
        for gram in (maps @ maps.T, Rows(maps)):
            how = design, "subject", folds, Training(), 0
            fit = CrossValidation("ridge", gram, *how, gapped=gapped).held_out(range(1))
            scores.append(fit["scores"][:, 0])
        outcomes.append(np.array(scores)[:, 1:])
    np.testing.assert_allclose(*outcomes, atol=1e-6)
