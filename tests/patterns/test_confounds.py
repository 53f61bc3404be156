"""Confounds, censoring and the exclusion of runs."""

from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
import pytest
from nilearn.signal import clean
from scipy.stats import zscore
from support.bids import MOTION, SHAPE, save_image, save_table, write_fmriprep
from support.extraction import Extraction, assert_same, refusal


@pytest.fixture
def runs(tmp_path):
    write_fmriprep(tmp_path)
    return Extraction(bids=tmp_path).runs


def change_confounds(run, change):
    save_table(Path(run.confounds), change(pd.read_csv(run.confounds, sep="\t")))


def test_regression_inside_the_brain_mask_equals_nilearn(tmp_path, runs):
    patterns = Extraction(bids=tmp_path, confounds=["trans_*", "rot_?"]).patterns
    series = nibabel.load(runs[0].bold).get_fdata()[:, :, :-1].reshape(-1, 68).T
    table = pd.read_csv(runs[0].confounds, sep="\t").bfill()
    regressors = table.drop(columns="framewise_displacement").to_numpy()
    cleaned = clean(series, confounds=regressors, standardize=None)
    volumes = (patterns.samples.times[patterns.samples.runs == 0] / 2).astype(int)
    np.testing.assert_allclose(patterns.values[: len(volumes)], zscore(cleaned[volumes]), atol=1e-4)
    motion = zscore(clean(table[MOTION].to_numpy(), standardize=None)[volumes])
    np.testing.assert_allclose(
        patterns.samples.confounds["motion"][: len(volumes), :6], motion, atol=1e-6
    )


@pytest.mark.parametrize("patterns", ["volumes", "trial-betas", "run-betas"])
def test_censored_volumes_have_no_influence(tmp_path, runs, patterns):
    change_confounds(runs[0], lambda t: t.assign(non_steady_state_outlier00=np.eye(68)[0]))
    keys = {"bids": tmp_path, "censor_fd": 0.5, "patterns": patterns}
    before = Extraction(**keys).patterns
    values = nibabel.load(runs[0].bold).get_fdata()
    values[..., [0, 8]] += 1e4
    save_image(Path(runs[0].bold), values)
    assert_same(Extraction(**keys).patterns, before)


def test_displacement_is_computed_when_the_table_lacks_it(tmp_path, runs):
    before = Extraction(bids=tmp_path, censor_fd=0.5).patterns
    change_confounds(runs[0], lambda table: table[MOTION])
    change_confounds(runs[1], lambda table: table.assign(framewise_displacement=np.nan))
    assert_same(Extraction(bids=tmp_path, censor_fd=0.5).patterns, before)
    assert 16 not in before.samples.times and len(before.samples.times) == 3 * 35


def test_losses_are_counted_by_condition(tmp_path):
    write_fmriprep(tmp_path, n_runs=4)
    runs = Extraction(bids=tmp_path).runs
    first_block = 1.0 * np.isin(np.arange(68), range(7, 13))
    for run, displacement in zip(runs, [first_block, 0, 1, 0], strict=True):
        change_confounds(run, lambda t, mm=displacement: t.assign(framewise_displacement=mm))
    found = Extraction(bids=tmp_path, censor_fd=0.5, exclude_runs=["sub-01_run-4"])
    order = pd.read_csv(runs[0].events, sep="\t")["trial_type"].tolist()
    assert found.counts() == {n: (18, 6, 24) if n == order[0] else (24, 0, 24) for n in order}
    assert found.subject.excluded_runs()["reason"].tolist() == [
        "100% of its volumes are censored",
        "'exclude_runs' names it",
    ]
    patterns = found.patterns
    assert list(patterns.samples.block_conditions[patterns.samples.block_runs == 0]) == order
    assert list(patterns.samples.block_conditions[patterns.samples.blocks]) == list(
        patterns.samples.conditions
    )


def test_a_damaged_run_can_be_excluded(tmp_path, runs):
    Path(runs[0].bold).write_bytes(b"")
    Path(runs[0].events).unlink()
    patterns = Extraction(bids=tmp_path, exclude_runs="run-01").patterns
    assert patterns.values.shape == (72, np.prod(SHAPE) * 5 // 6)


def test_too_much_censoring_is_explained(tmp_path, runs):
    message = refusal(bids=tmp_path, censor_fd=0.001)
    assert "has no run" in message and "exclude sub-01_task-objects_run-01" in message


def test_unusable_confounds_are_refused(tmp_path, runs, original):
    assert "remove the key 'censor_fd'" in refusal(bids=original, censor_fd=0.5)
    assert "Did you mean 'trans_x'?" in refusal(bids=tmp_path, confounds=["tarns_x"])
    change_confounds(runs[0], lambda table: table[2:])
    assert "it has 66 rows, but" in refusal(bids=tmp_path)


def test_every_run_is_checked_before_any_job(tmp_path, runs):
    for run in runs[1:]:
        change_confounds(run, lambda table: table.assign(framewise_displacement=1))
    assert "only one run" in refusal(bids=tmp_path, censor_fd=0.5)
    change_confounds(runs[2], lambda table: table.drop(columns="rot_z"))
    assert "run-03_desc-confounds_timeseries.tsv: there is no column 'rot_z'" in refusal(
        bids=tmp_path, confounds=MOTION
    )


def test_a_run_may_have_no_motion_outlier(tmp_path, runs):
    before = Extraction(bids=tmp_path).patterns
    change_confounds(runs[0], lambda table: table.assign(motion_outlier00=np.eye(68)[8]))
    after = Extraction(bids=tmp_path, confounds=["motion_outlier*"]).patterns
    first = before.samples.runs == 0
    np.testing.assert_array_equal(after.values[~first], before.values[~first])
    assert np.abs(after.values[first & (after.samples.times == 16)]).mean() < 0.3
