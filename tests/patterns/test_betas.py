"""Betas from the GLM, and from the user's table."""

import nibabel
import numpy as np
import pandas as pd
import pytest
from nilearn.glm.first_level import make_first_level_design_matrix
from scipy.stats import zscore
from support.bids import SHAPE, save_image, save_table, write_betas, write_bids
from support.extraction import Extraction, accuracy, assert_same, refusal

from voxdecode.errors import InputError
from voxdecode.inputs.bold.events import Events, gap_within_blocks
from voxdecode.patterns.cleaning import drifts, residuals

TWO = [{"name": "two", "conditions": ["face", "house"]}]


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    return write_bids(tmp_path_factory.mktemp("trials"), design="trials", n_runs=4)


def nilearn_betas(run, events):
    series = nibabel.load(run.bold).get_fdata().reshape(np.prod(SHAPE), -1).T
    times = run.volume_times(len(series))
    design = make_first_level_design_matrix(times, events, "spm", high_pass=1 / 128)
    betas = np.linalg.lstsq(design.assign(line=times), series)[0]
    return dict(zip(design, betas, strict=False))


def test_short_events_get_trial_betas_that_equal_nilearns(trials):
    found = Extraction(bids=trials, categories=TWO)
    assert found.analysis.patterns == "trial-betas"
    events = pd.read_csv(found.runs[0].events, sep="\t")
    lumped = events["trial_type"].replace({"face": "others", "house": "others"})
    expected = [
        nilearn_betas(
            found.runs[0], events.assign(trial_type=lumped.mask(events.index == i, "own"))
        )["own"]
        for i in np.flatnonzero(lumped == "others")
    ]
    np.testing.assert_allclose(found.patterns.values[:12], zscore(expected), atol=0.05)
    assert len(set(found.patterns.samples.blocks)) == 48
    assert accuracy(found.region(0)[0]) > 0.95 and accuracy(found.region(1)[0]) < 0.7


def test_two_run_betas_keep_their_size(trials):
    found = Extraction(bids=trials, categories=TWO, patterns="run-betas")
    betas = nilearn_betas(found.runs[0], pd.read_csv(found.runs[0].events, sep="\t"))
    series = nibabel.load(found.runs[0].bold).get_fdata().reshape(np.prod(SHAPE), -1).T
    spread = residuals(series, drifts(2.0 * np.arange(len(series)), 1 / 128)).std(axis=0)
    half = (betas["face"] - betas["house"]) / 2 / spread
    first = found.patterns.values[np.argsort(found.patterns.samples.conditions[:2])]
    np.testing.assert_allclose(first, [half, -half], atol=0.02, rtol=0.01)


def test_a_rapid_design_is_not_taken_for_blocks(study, file):
    for run in (1, 2, 3):
        order = np.random.default_rng(run).choice(["a", "b"], 60)
        events = {"onset": 2 * np.arange(60), "duration": 2, "trial_type": order}
        save_table(file(run, "events.tsv"), events)
    assert Extraction(bids=study).analysis.patterns == "trial-betas"


def test_trial_betas_ignore_the_labels_and_drop_unrecorded_trials(tmp_path):
    before = Extraction(bids=write_bids(tmp_path, design="trials", n_runs=2))
    path = tmp_path / "sub-01/func/sub-01_task-objects_run-01_events.tsv"
    values, events = before.patterns.values, pd.read_csv(path, sep="\t")
    events["trial_type"] = np.roll(events["trial_type"], 1)
    late = pd.DataFrame({"onset": [126, 400], "duration": 0, "trial_type": "face"})
    save_table(path, pd.concat([events, late]))
    np.testing.assert_allclose(Extraction(bids=tmp_path).patterns.values, values, atol=1e-5)


@pytest.mark.parametrize("patterns", ["trial-betas", "run-betas"])
def test_betas_of_a_block_design_keep_the_planned_order(study, file, patterns):
    order = ["house", "shoe", "face"]
    events = {"onset": 3 * np.arange(30), "duration": 1, "trial_type": np.repeat(order, 10)}
    save_table(file(1, "events.tsv"), events)
    found = Extraction(bids=study, categories=TWO, patterns=patterns).patterns
    assert list(found.samples.block_conditions[found.samples.block_runs == 0]) == order
    repeats = 10 if patterns == "trial-betas" else 1
    assert list(found.samples.blocks[found.samples.runs == 0]) == [0] * repeats + [2] * repeats


@pytest.mark.parametrize("onsets", [(0, 1, 2), (0, 6, 12)], ids=["brief", "slow"])
def test_trials_in_streaks_are_relabelled_together(study, file, onsets):
    for run in (1, 2, 3):
        events = pd.read_csv(file(run, "events.tsv"), sep="\t").assign(trial_type=[*"ababab"])
        streaks = [events.assign(onset=events["onset"] + start, duration=1) for start in onsets]
        save_table(file(run, "events.tsv"), pd.concat(streaks))
    np.testing.assert_array_equal(
        Extraction(bids=study).patterns.samples.blocks, np.arange(54) // 3
    )


@pytest.fixture
def table(tmp_path):
    return pd.read_csv(write_betas(tmp_path), sep="\t", dtype=str)


def test_own_betas_are_centred_within_runs(tmp_path, table):
    found = Extraction(betas=tmp_path / "betas.tsv")
    maps = [nibabel.load(tmp_path / path).get_fdata()[:, :, :-1].ravel() for path in table["path"]]
    by_run = np.reshape(maps, (4, 3, -1))
    expected = (by_run - by_run.mean(axis=1, keepdims=True)).reshape(12, -1)
    np.testing.assert_allclose(found.patterns.values, expected, atol=1e-5)
    assert found.label == "01" and list(found.patterns.samples.runs) == list(np.repeat(range(4), 3))
    assert accuracy(found.region()[0]) == 1


def test_a_spreadsheet_of_betas_gives_the_clean_result(tmp_path, table):
    expected = Extraction(betas=tmp_path / "betas.tsv").patterns
    table.loc[0, "condition"] = " FACE"
    table.loc[1, "run"] = "01"
    table.loc[2, "run"] = "1.0"
    odd = table[::-1].rename(columns=str.title)
    odd.to_csv(tmp_path / "odd.csv", sep=";", index=False, encoding="utf-8-sig")
    assert_same(Extraction(betas=tmp_path / "odd.csv").patterns, expected)


def test_sessions_keep_their_runs_apart(tmp_path, table):
    table = table.assign(session=np.repeat(["a", "b"], 6), run=np.tile(np.repeat([1, 2], 3), 2))
    path = save_table(tmp_path / "betas.tsv", table)
    assert len(set(Extraction(betas=path).patterns.samples.runs)) == 4
    assert set(Extraction(betas=path, sessions="b").patterns.samples.sessions) == {"b"}
    assert Extraction(betas=path, exclude_runs="ses-b_run-01").counts()["face"] == (3, 0, 1)


def test_betas_of_one_block_are_relabelled_together(tmp_path, table):
    table = table.assign(block=1, run=np.repeat([1, 2], 6))
    patterns = Extraction(betas=save_table(tmp_path / "betas.tsv", table)).patterns
    np.testing.assert_array_equal(patterns.samples.blocks, np.arange(12) // 2)
    np.testing.assert_array_equal(
        patterns.samples.block_conditions[patterns.samples.blocks], patterns.samples.conditions
    )


def test_empty_maps_and_missing_voxels_are_left_out(tmp_path, table):
    save_image(tmp_path / table["path"][0], np.zeros(SHAPE))
    values = nibabel.load(tmp_path / table["path"][4]).get_fdata().copy()
    values[0, 0, 0] = np.nan
    save_image(tmp_path / table["path"][4], values[..., None])
    found = Extraction(betas=tmp_path / "betas.tsv")
    assert found.counts()["face"] == (3, 0, 1)
    assert found.patterns.values.shape == (11, 12 * 8 * 5 - 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: pd.concat([t, t[:1].assign(run=9)]), "listed twice, also on line 2"),
        (lambda t: t.drop(columns="run"), "no column 'run'"),
        (lambda t: t.assign(run=1), "only one run"),
        (lambda t: t.assign(run=range(12)), "conditions cannot be told from runs"),
        (lambda t: t.assign(subject=""), "line 2: 'subject' is empty"),
        (lambda t: t.assign(subject="group"), "called 'group'"),
        (lambda t: t.assign(path=t["path"] + ".gz"), "there is no such file"),
        (lambda t: t.replace({"run": {"2": "n/a"}}), "line 5: 'run' is n/a"),
        (lambda t: t[:0], "no rows"),
    ],
)
def test_unusable_tables_are_refused(tmp_path, table, change, message):
    assert message in refusal(betas=save_table(tmp_path / "betas.tsv", change(table)))


def test_copied_betas_and_keys_for_time_series_are_refused(tmp_path, table):
    assert "'censor_fd' is for time series" in refusal(betas=tmp_path / "betas.tsv", censor_fd=1)
    (tmp_path / table["path"][3]).write_bytes((tmp_path / table["path"][0]).read_bytes())
    with pytest.raises(InputError, match="same data"):
        _ = Extraction(betas=tmp_path / "betas.tsv").patterns


@pytest.mark.parametrize(
    ("order", "are_blocks"),
    [
        ("bbbbbbbabbbbabbbbbbbbbbbabbbbb", False),
        ("aabbbbbbbbbbaabbbbbbbbbb", True),
        ("aaaabbbbbbbbbbbbbbbbbbbb", True),
        ("aaaaabbbbaaabbbbbbaaaabb", True),
    ],
)
def test_the_chance_streaks_of_a_common_condition_are_not_blocks(order, are_blocks):
    trials = Events(6.0 * np.arange(len(order)), np.ones(len(order)), np.array(list(order)))
    assert (gap_within_blocks(trials, ["a", "b"]) is not None) == are_blocks
