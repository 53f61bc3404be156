"""Events and volumes must be on one clock."""

import json

import nibabel
import numpy as np
import pandas as pd
import pytest
from support.bids import SHAPE, save_image, save_table, write_bids
from support.extraction import Extraction, refusal


@pytest.fixture
def trials(tmp_path):
    """Three runs of 64 volumes of 2 s, with 18 trials of 1 s from 8 s to 110 s."""
    write_bids(tmp_path, design="trials")
    return tmp_path


def change_events(study, change, runs="*"):
    for path in study.glob(f"sub-01/func/*run-{runs}_events.tsv"):
        save_table(path, change(pd.read_csv(path, sep="\t")))


def set_sidecar(study, **fields):
    (study / "task-objects_bold.json").write_text(json.dumps(fields))


def test_volume_timing_gives_the_times(study, clean):
    """Without every third volume, the rest keep their conditions and their times."""
    for path in study.glob("sub-01/func/*_bold.nii.gz"):
        values = nibabel.load(path).get_fdata()
        kept = np.flatnonzero(np.arange(values.shape[3]) % 3)
        save_image(path, values[..., kept], tr=2)
    set_sidecar(study, VolumeTiming=(2.0 * kept).tolist())
    found, is_kept = Extraction(bids=study).patterns.samples, clean.samples.times % 6 > 0
    np.testing.assert_array_equal(found.times, clean.samples.times[is_kept])
    np.testing.assert_array_equal(found.conditions, clean.samples.conditions[is_kept])


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (list(range(63)), "has 63 times for 64 volumes"),
        (list(range(0, 128_000, 2000)), "cannot be seconds"),
        ([0] * 64, "not a list of rising numbers"),
        ("sparse", "not a list of rising numbers"),
    ],
)
def test_unusable_volume_timing(trials, times, message):
    set_sidecar(trials, VolumeTiming=times)
    assert message in refusal(bids=trials)


@pytest.mark.parametrize(
    ("time", "message"),
    [(1, "8 of its 18 events"), (1.5, "the header says 2 s"), (4, "the header's repetition time")],
)
def test_a_wrong_repetition_time_is_refused(trials, time, message):
    set_sidecar(trials, RepetitionTime=time)
    assert message in refusal(bids=trials)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.assign(onset=2 * table["onset"]), "(as in 3 of 3 runs): 8 of its 18"),
        (lambda table: table.assign(onset=table["onset"] - 100), "14 of its 18 events"),
        (lambda table: table.assign(onset=table["onset"] / 2), "as if timed in scans"),
        (lambda table: table.assign(onset=table["onset"] / 60), "as if timed in minutes"),
        (lambda table: table.assign(duration=50), "as if in milliseconds"),
        (lambda table: table.assign(duration=200), "as if in milliseconds"),
    ],
)
def test_events_in_other_units_are_refused(trials, change, message):
    change_events(trials, change)
    assert message in refusal(bids=trials)


def test_a_row_of_rest_vouches_for_an_early_end(trials):
    rest = pd.DataFrame({"onset": [56], "duration": [70], "trial_type": ["rest"]})
    change_events(trials, lambda table: pd.concat([table[table["onset"] < 56], rest]))
    assert Extraction(bids=trials).survey.notes == []


def test_one_run_that_was_cut_short_is_used_and_named(trials):
    assert Extraction(bids=trials).survey.notes == []
    path = trials / "sub-01/func/sub-01_task-objects_run-02_bold.nii.gz"
    save_image(path, nibabel.load(path).get_fdata()[..., :40], tr=2)
    change_events(
        trials, lambda table: table.assign(onset=table["onset"].mask(lambda t: t < 9)), "01"
    )
    found = Extraction(bids=trials)
    late, untimed = found.survey.notes
    assert "run-02: 6 of its 18 events fall outside a run of 78 s" in late
    assert "run-01: 1 event without an onset" in untimed
    counts = found.subject.counts()
    assert counts["lost"].sum() == 3 * 18 - counts["kept"].sum() >= 7


def test_what_is_merely_odd_is_named_once(trials):
    set_sidecar(trials, RepetitionTime=2.2)
    change_events(trials, lambda table: table.assign(duration=[1] * 17 + [150]), runs="01")
    save_image(
        trials / "sub-01/func/sub-01_task-objects_run-03_bold.nii.gz", np.ones((*SHAPE, 200)), tr=2
    )
    idle, header, overlong = Extraction(bids=trials).survey.notes
    assert "run-03: its events end at 111 s" in idle
    assert "header says 2 s. 3 of the 3 runs" in header
    assert "lasts 150 s" in overlong
