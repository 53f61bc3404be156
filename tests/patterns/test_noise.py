"""Conditions whose betas differ in noise."""

import numpy as np
import pandas as pd
import pytest
from support.bids import save_table, write_bids
from support.extraction import Extraction

from voxdecode.data.dataset import Dataset, Samples
from voxdecode.patterns.noise import equalised, estimated_noise, if_unequal

CONDITIONS, RUNS = np.tile([*"abc"], 8), np.arange(8).repeat(3)


def betas(sds, voxels=2000):
    """Run-wise betas with strong patterns of their conditions and of their runs."""
    rng = np.random.default_rng(0)
    means = np.tile(rng.normal(0, [[9], [1], [0]], (3, voxels)), (8, 1))
    means += rng.normal(0, 20, (8, voxels))[RUNS]
    return means + np.resize(sds, 24)[:, None] * rng.standard_normal(means.shape)


def test_the_estimate_finds_each_conditions_noise_whatever_their_patterns():
    noise = estimated_noise(betas([1, 1, 2.5]), CONDITIONS, RUNS)
    np.testing.assert_allclose(noise[:3] / noise[0], [1, 1, 2.5], rtol=0.04)


@pytest.mark.parametrize("sds", [[1], [1, 1, 1.05], [12, *[1] * 23], [5, 5, 5, *[1] * 21]], ids=str)
def test_equal_noise_a_spike_and_a_bad_run_change_nothing(sds):
    assert (if_unequal(estimated_noise(betas(sds), CONDITIONS, RUNS), CONDITIONS) == 1).all()


def test_equalised_noise_is_exchangeable_and_a_common_pattern_stays_common():
    sds = np.array([1.0, 1, 3, 20])
    samples = Samples.of([*"abcd"], [0] * 4, noise=sds)
    noise, common = np.split(
        equalised(Dataset.of(np.c_[np.diag(sds), [7] * 4], samples)).values, [4], 1
    )
    noise -= noise.mean(axis=0)
    np.testing.assert_allclose(noise @ noise.T / np.mean(sds**2), np.eye(4) - 1 / 4, atol=1e-4)
    np.testing.assert_allclose(common, 7, rtol=1e-5)


def test_events_of_unequal_length_get_equal_noise(tmp_path):
    write_bids(tmp_path, design="trials", conditions=("face", "house"))

    def with_houses_of(seconds):
        for path in tmp_path.rglob("*_events.tsv"):
            events = pd.read_csv(path, sep="\t")
            durations = np.where(events["trial_type"] == "face", 1, seconds)
            save_table(path, events.assign(duration=durations))
        return Extraction(bids=tmp_path)

    assert (with_houses_of(0).patterns.samples.noise == 1).all()  # an impulse is worth 1 s
    found = with_houses_of(0.2)
    control = found.patterns.take(found.patterns.space.positions()[:, 0] > -30)

    def ratio(patterns):
        is_face = patterns.samples.conditions == "face"
        return patterns.values[~is_face].std() / patterns.values[is_face].std()

    assert ratio(control) > 2.5 and ratio(equalised(control)) == pytest.approx(1, abs=0.2)
