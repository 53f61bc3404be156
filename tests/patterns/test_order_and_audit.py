"""What the events and the betas table say of the order, and what the audit gets from them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.bids import MOTION, save_table, write_betas, write_bids, write_fmriprep
from support.extraction import Extraction, refusal

from voxdecode.commands.outlooks.outlook import outlook_lines
from voxdecode.config.settings import Category
from voxdecode.inputs.row_order import rows_are_in_time
from voxdecode.within.audit import audit_accuracies
from voxdecode.within.categories import category_sets
from voxdecode.within.confounds import audited, is_timed
from voxdecode.within.orders import one_order

TWO = {"name": "two", "conditions": ["face", "house"]}
LIST = np.array([{"f": "face", "h": "house"}[c] for c in "fhhfhfffhhfhhhfffh"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return Path(write_bids(tmp_path_factory.mktemp("order"), design="trials", n_runs=4))


def with_events(folder, events, **keys):
    """`events` gives each run's columns, from its number."""
    for run, path in enumerate(sorted(folder.rglob("*_events.tsv"))):
        table = pd.DataFrame({"onset": 8 + 6.0 * np.arange(18), "duration": 1} | events(run))
        save_table(path, table[table["trial_type"] != "deleted"])
    return Extraction(bids=folder, categories=[TWO], **keys)


def coded(found):
    return category_sets(found.patterns, [Category(**TWO)], "1")[0]


def audit(found):
    own = coded(found)
    return dict(zip(audited(own.samples), audit_accuracies([own])[:, 0], strict=True))


def shuffled(run):
    return np.random.default_rng(run).permutation(LIST)


@pytest.mark.parametrize("patterns", ["trial-betas", "run-betas"])
@pytest.mark.parametrize(
    ("lost", "jitter"), [("error", 0), ("error", 3), ("deleted", 0), ("n/a", 0)]
)
def test_lost_trials_do_not_hide_one_list(folder, patterns, lost, jitter):
    def events(run, order=lambda run: LIST):
        onsets = 8 + 6.0 * np.arange(18) + jitter * np.random.default_rng(run).random(18)
        is_lost = np.isin(np.arange(18), [[2], [0, 9], [], [5, 6, 17]][run])
        return {"onset": onsets, "trial_type": np.where(is_lost, lost, order(run))}

    assert one_order(coded(with_events(folder, events, patterns=patterns)))
    varied = with_events(folder, lambda run: events(run, shuffled), patterns=patterns)
    assert not one_order(coded(varied))


def test_response_times_durations_and_named_columns_are_audited(folder):
    def events(run):
        is_face = shuffled(run) == "face"
        times = (0.5 + 0.4 * is_face + run + 0.01 * np.arange(18)).astype(str)
        times[3] = "no response"
        columns = {
            "RT": times,
            "duration": 1 + 0.017 * is_face,
            "hand": np.where(is_face, "l", "r"),
        }
        return {"trial_type": shuffled(run), "position": np.arange(18) % 2} | columns

    scores = audit(with_events(folder, events, audit=["Hand", "position"]))
    assert scores["response_time"] > 0.9 and scores["Hand"] == 1 and scores["position column"] < 0.8
    assert np.isnan(scores["duration"])  # a frame's difference
    longer = with_events(
        folder, lambda run: events(run) | {"duration": 1 + (shuffled(run) == "face")}
    )
    assert audit(longer)["duration"] == 1
    assert "no column 'hnad'. Did you mean 'hand'?" in refusal(bids=folder, audit=["hnad"])


def test_responding_in_one_condition_only_is_a_confound(folder):
    def events(run):
        return {
            "trial_type": shuffled(run),
            "response_time": np.where(shuffled(run) == "face", 1, np.nan),
        }

    assert audit(with_events(folder, events))["response_time"] == 1


def test_older_fmriprep_motion_names_and_named_confounds(tmp_path):
    write_fmriprep(tmp_path)
    keys = {"bids": tmp_path, "confounds": ["trans_?"], "censor_fd": 0.5}
    new = Extraction(**keys).patterns
    older = dict(zip(MOTION, ["X", "Y", "Z", "RotX", "RotY", "RotZ"], strict=True))
    for path in tmp_path.rglob("*_timeseries.tsv"):
        save_table(path, pd.read_csv(path, sep="\t")[MOTION].rename(columns=older))
    old = Extraction(**keys, audit=["Rot*"]).patterns
    np.testing.assert_allclose(old.values, new.values, atol=1e-5)
    np.testing.assert_allclose(old.samples.confounds["motion"], new.samples.confounds["motion"])
    assert old.samples.confounds["motion"].shape[1] == 7
    np.testing.assert_allclose(
        old.samples.confounds["Rot*"], new.samples.confounds["motion"][:, 3:6]
    )


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (["abc"] * 4, False),
        (["aaaabbbbbbbb"] * 4, False),
        (["ababab"] * 4, False),
        (["aabbaabb"] * 4, False),
        (["abababbb"] * 4, False),
        (["abbaba", "baabba", "abbaab"], False),
        (["abbaba"] * 4, True),
        (["abbabaaabbabbbaa", "bbaaababbbaababa"] * 2, True),
    ],
)
def test_rows_are_in_time_only_if_an_irregular_order_recurs(runs, expected):
    assert rows_are_in_time(runs) == expected


@pytest.fixture(scope="module")
def betas(tmp_path_factory):
    path = Path(write_betas(tmp_path_factory.mktemp("betas"), n_runs=12))
    table = pd.read_csv(path, sep="\t", dtype=str)
    return lambda change, **keys: Extraction(
        betas=save_table(path.with_name("changed.tsv"), change(table)), **keys
    )


def test_onsets_give_the_order_of_own_betas_in_any_order_of_rows(betas):
    fixed = betas(lambda t: t.assign(Onset=np.tile([60, 0, 30], 12)).sample(frac=1, random_state=0))
    assert one_order(coded(fixed))
    assert list(fixed.patterns.samples.conditions[:3]) == ["house", "shoe", "face"]
    onsets = np.random.default_rng(0).random(36)
    assert not one_order(coded(betas(lambda table: table.assign(onset=onsets))))
    for unknown in (lambda t: t, lambda t: t.assign(onset="n/a"), lambda t: t.assign(onset=0)):
        assert not is_timed(betas(unknown).patterns.samples)


def test_one_trial_list_shows_in_the_rows(betas):
    rows = {"run": np.arange(4).repeat(9), "condition": np.tile(LIST[:9], 4)}
    assert one_order(coded(betas(lambda table: table.assign(**rows))))


def test_centring_can_be_turned_off(betas):
    raw, centred = (betas(lambda t: t, center_betas=flag).patterns.values for flag in (False, True))
    assert abs(raw[:3].mean(axis=0)).mean() > 3
    np.testing.assert_allclose(centred[:3], raw[:3] - raw[:3].mean(axis=0), atol=1e-4)


@pytest.mark.parametrize(
    ("order", "words"),
    [
        (lambda run: LIST, ["none, as it is confounded with order", "other orders"]),
        (shuffled, ["rotation of each run's order", "p: 0.001."]),
        (
            lambda run: np.roll(["face", "house"], run)[np.arange(18) // 5 % 2],
            ["conditions' names", "p: 0.12, so it cannot reach", "2 more runs, or 1 more subject."],
        ),
    ],
)
def test_check_says_which_test_decides_and_what_would_help(folder, order, words):
    found = with_events(folder, lambda run: {"trial_type": order(run)})
    text = " ".join(outlook_lines(found.analysis, found.survey))
    assert all(part in text for part in words), text
