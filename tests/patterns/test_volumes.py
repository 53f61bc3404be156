"""Block designs: which volumes become patterns, and what they hold."""

import shutil

import nibabel
import numpy as np
import pandas as pd
import pytest
from scipy.signal import detrend
from scipy.stats import zscore
from support.bids import AFFINE, SHAPE, save_image, save_table, write_bids
from support.extraction import Extraction, accuracy, assert_same, refusal

from voxdecode.config.settings import Category
from voxdecode.errors import InputError
from voxdecode.inputs.bold.events import blocks_of, read_events
from voxdecode.patterns.cleaning import clean_volumes, drifts, residuals


def sets(*conditions):
    return [{"name": "set", "conditions": list(conditions)}]


def read(path):
    return pd.read_csv(path, sep="\t")


def test_cleaning_equals_scipy():
    series, kept = 1000 + np.random.default_rng(0).standard_normal((40, 5)), np.arange(5, 30, 2)
    expected = zscore(detrend(series, axis=0)[kept])
    np.testing.assert_allclose(clean_volumes(series, kept), expected, atol=1e-9)
    assert not clean_volumes(np.column_stack([np.full(40, 7.1), np.arange(40)]), kept).any()


def test_the_high_pass_removes_slow_waves_only():
    slow, fast = (np.cos(2 * np.pi * cycles * (np.arange(100) + 0.5) / 100) for cycles in (2, 9))
    np.testing.assert_allclose(
        residuals((slow + fast)[:, None], drifts(np.arange(100.0), 0.03))[:, 0], fast, atol=1e-9
    )


@pytest.mark.parametrize(("tr", "delay"), [(0.7, 5), (3.0, 4)])
def test_the_delay_is_in_seconds_at_any_repetition_time(tmp_path, tr, delay):
    found = Extraction(bids=write_bids(tmp_path, tr=tr), delay=delay)
    tenths = np.arange(0, 2000, round(10 * tr))
    since_first = tenths - 80 - 10 * delay
    expected = tenths[(since_first >= 0) & (since_first < 1200) & (since_first % 200 < 120)] / 10
    np.testing.assert_allclose(
        found.patterns.samples.times[found.patterns.samples.runs == 0], expected
    )
    assert accuracy(found.region(0)[0]) > 0.95 and accuracy(found.region(1)[0]) < 0.5


def test_start_time_moves_the_volumes(study, clean):
    (study / "task-objects_bold.json").write_text('{"RepetitionTime": 2, "StartTime": 1}')
    patterns = Extraction(bids=study, delay=6).patterns
    assert_same(patterns, clean)
    np.testing.assert_array_equal(patterns.samples.times, clean.samples.times + 1)


def test_a_run_depends_on_no_other_run_and_no_label(study, file, clean):
    events = read(file(1, "events.tsv"))
    save_table(file(1, "events.tsv"), events.assign(trial_type=np.roll(events["trial_type"], 1)))
    patterns = Extraction(
        bids=study, exclude_runs=["run-3"], categories=sets("face", "shoe")
    ).patterns
    np.testing.assert_array_equal(patterns.values, clean.values[clean.samples.runs < 2])


def test_the_haxby_stimuli_form_blocks(shared):
    path = shared / "data/ds000105/sub-1/func/sub-1_task-objectviewing_run-01_events.tsv"
    events = read_events(path)
    blocks = blocks_of(events, set(events.conditions))
    assert (len(events), len(blocks), set(blocks.durations)) == (96, 8, {22.5})


def extra(**row):
    return lambda events: pd.concat([pd.DataFrame([{"onset": 0, "duration": 6} | row]), events])


def as_trials(events):
    trials = [events.assign(onset=events["onset"] + start, duration=2) for start in (0, 5, 10)]
    return pd.concat(trials)


def with_presses_and_cues(events):
    presses = as_trials(events).assign(trial_type="press", duration=None)
    cues = events.assign(onset=events["onset"] - 3, duration=2, trial_type="cue")
    return pd.concat([events, presses.assign(onset=presses["onset"] + 0.5), cues])


EVENT_ODDITIES = {
    "unsorted": lambda events: events[::-1],
    "trials": as_trials,
    "rows twice": lambda events: pd.concat([events, events]),
    "n/a condition": extra(trial_type=None),
    "n/a onset": extra(onset=None, trial_type="face"),
    "n/a duration": lambda events: events.assign(duration=[None, *events["duration"][1:]]),
    "rest": extra(trial_type="Rest", duration=8),
    "fixation throughout": extra(trial_type="fixation", duration=999),
    "past the end": extra(onset=500, trial_type="face"),
    "case and spaces": lambda events: events.assign(
        trial_type=events["trial_type"].str.upper() + " "
    ),
    "headers": lambda events: events.rename(columns=lambda name: name.replace("_", " ").title()),
}


@pytest.mark.parametrize("oddity", EVENT_ODDITIES)
def test_odd_events_give_the_clean_result(study, file, clean, oddity):
    save_table(file(2, "events.tsv"), EVENT_ODDITIES[oddity](read(file(2, "events.tsv"))))
    assert_same(Extraction(bids=study).patterns, clean)


def test_cues_and_button_presses_do_not_disturb_blocks(study, file, clean):
    save_table(file(2, "events.tsv"), with_presses_and_cues(read(file(2, "events.tsv"))))
    assert_same(Extraction(bids=study, categories=sets("face", "house", "shoe")).patterns, clean)


def test_conditions_take_the_spelling_of_the_config(study, file, clean):
    for run in (1, 2, 3):
        events = read(file(run, "events.tsv")).replace(
            {"face": "NA", "house": "null", "shoe": "rest"}
        )
        save_table(file(run, "events.tsv"), events.rename(columns={"trial_type": "stimulus"}))
    keys = {"bids": study, "condition_column": "stimulus"}
    default = Category("2-way", ["NA", "null"])
    assert Extraction(**keys).analysis.categories == [default]
    patterns = Extraction(**keys, categories=sets("NA", "Null", "REST")).patterns
    names = {"face": "NA", "house": "Null", "shoe": "REST"}
    assert list(patterns.samples.conditions) == [names[name] for name in clean.samples.conditions]


def test_impossible_events_are_refused(study, file):
    assert "'huose'. Did you mean 'house'?" in refusal(bids=study, categories=sets("face", "huose"))
    assert "twice" in refusal(bids=study, categories=sets("face", "Face"))
    assert "hold no volume" in refusal(bids=study, drop_volumes=6)
    events = read(file(1, "events.tsv"))
    save_table(file(1, "events.tsv"), events.assign(onset=1000 * events["onset"]))
    assert "in seconds" in refusal(bids=study)
    save_table(file(1, "events.tsv"), events.assign(duration=-1))
    assert "line 2: 'duration' is negative" in refusal(bids=study)
    save_table(file(1, "events.tsv"), events.replace({"shoe": "boot"}))
    assert "has 'boot' in only one run" in refusal(bids=study)


@pytest.mark.parametrize("patterns", ["volumes", "trial-betas", "run-betas"])
@pytest.mark.parametrize("left", [[], ["rest"], ["face"], ["face", "house"]], ids=str)
def test_a_run_needs_two_conditions(study, file, patterns, left):
    events = read(file(2, "events.tsv")).replace({"shoe": "rest"})
    save_table(file(2, "events.tsv"), events[events["trial_type"].isin(left)])
    found = Extraction(bids=study, patterns=patterns)
    assert len(set(found.patterns.samples.runs)) == (3 if len(left) == 2 else 2)
    assert accuracy(found.region()[0]) > 0.95
    per_run = {"volumes": 12, "trial-betas": 2, "run-betas": 1}[patterns]
    assert found.counts()["shoe"] == (2 * per_run, 0, 0)
    assert found.counts()["face"][2] == per_run * (left == ["face"])


def flipped(path, values):
    affine = AFFINE @ np.array([[-1, 0, 0, SHAPE[0] - 1], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    save_image(path, values[::-1], affine)


def scaled_integers(path, values):
    nibabel.Nifti2Image(values, AFFINE, dtype=np.int32).to_filename(path)


@pytest.mark.parametrize(
    "save",
    [
        flipped,
        scaled_integers,
        lambda path, values: save_image(path, values, AFFINE + np.diag([1e-7] * 3 + [0])),
    ],
)
def test_odd_images_give_the_clean_result(study, file, clean, save):
    save(file(2, "bold.nii.gz"), nibabel.load(file(2, "bold.nii.gz")).get_fdata())
    assert_same(Extraction(bids=study).patterns, clean)


def test_voxels_that_fail_in_any_run_are_left_out(study, file, clean):
    for run, (index, value) in enumerate(
        [((0, 0, 0, 9), np.nan), ((0, 0, 1), 5), ((0, 0, 2, 0), np.inf)], 1
    ):
        values = nibabel.load(file(run, "bold.nii.gz")).get_fdata()
        values[index] = value
        save_image(file(run, "bold.nii.gz"), values)
    patterns = Extraction(bids=study).patterns
    assert_same(patterns, clean.take(np.arange(3, len(clean.space))))
    assert np.isfinite(patterns.samples.confounds["global_signal"]).all()


def test_a_copied_or_blank_run_is_refused(study, file):
    shutil.copy(file(1, "bold.nii.gz"), file(3, "bold.nii.gz"))
    with pytest.raises(InputError, match=r"run-03.*same data as .*run-01"):
        _ = Extraction(bids=study).patterns
    save_image(file(3, "bold.nii.gz"), np.zeros((*SHAPE, 68)))
    with pytest.raises(InputError, match=r"run-03.*no voxel"):
        _ = Extraction(bids=study).patterns
