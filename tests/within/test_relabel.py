import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.roi import FOUR, TWO, coded, subject, untimed

from voxdecode.within.orders import one_order
from voxdecode.within.relabel import relabellings, widening
from voxdecode.within.schemes import distinct_relabellings

ORDERS = np.array([[0, 1, 2, 3], [3, 1, 0, 2], [2, 0, 3, 1], [1, 3, 2, 0]])
CROSSED = TWO | {"test": {"conditions": ["c", "d"]}}


def by_block(found, permutations=range(50), seed=0):
    """Return the first null's (permutation, run, place) codes; -2 where a block has no sample."""
    codes = np.full((len(permutations), len(found.block_labels)), -2)
    codes[:, found.samples.blocks] = relabellings(found, seed, permutations)[0]
    return codes.reshape(len(permutations), -1, 4)


@given(st.integers(0, 100), st.sampled_from([FOUR, TWO]))
def test_whole_blocks_trade_places_within_a_run_and_within_the_set(number, category):
    found = coded(subject(number), category)
    (null,), blocks = relabellings(found, number, range(20)), by_block(found, range(20), number)
    true = found.block_labels.reshape(-1, 4)
    assert (null == blocks.reshape(20, -1)[:, found.samples.blocks]).all()
    assert (np.sort(blocks, axis=2) == np.sort(true, axis=1)).all()
    assert ((blocks < 0) == (true < 0)).all()
    assert (blocks != true).any()


def test_all_arrangements_are_equally_likely_and_orders_are_independent():
    blocks = by_block(coded(subject(orders=ORDERS)), range(4800))
    counts = np.unique(blocks[:, 0], axis=0, return_counts=True)[1]
    assert len(counts) == 24 and counts.min() > 150 and counts.max() < 250
    assert np.mean(blocks[:, 0] == blocks[:, 1]) == pytest.approx(0.25, abs=0.02)


def test_runs_with_one_order_share_relabellings_across_subjects_despite_censoring():
    category = FOUR
    first = by_block(coded(subject(1, ORDERS), category, "1"))
    sequence = [2, 0, 3, 1, 1, 0, 2, 3]
    second = by_block(coded(subject(2, ORDERS[sequence], censored=0.3), category, "2"))
    assert (second == -2).any()
    assert ((second == first[:, sequence]) | (second == -2)).all()


def test_relabellings_depend_on_the_seed_and_not_on_blocks_names_or_listing_order():
    patterns = subject()
    whole = relabellings(coded(patterns), 0, range(30))
    renamed = coded(patterns, {"name": "other", "conditions": [*"dbca"]})
    parts = [relabellings(renamed, 0, part) for part in (range(7), range(7, 30))]
    assert (np.concatenate(parts, axis=1) == whole).all()
    assert (relabellings(renamed, 1, range(30)) != whole).any()


def test_repeated_and_missing_conditions_keep_each_runs_counts():
    orders = [[0, 1, 2, 3], [3, 2, 1, 0], [0, 0, 1, 1], [2, 3, 3, 3]]
    found = coded(subject(orders=orders))
    assert (np.sort(by_block(found), axis=2) == np.sort(orders, axis=1)).all()
    assert distinct_relabellings(found) == 24 * 24 * 6 * 4 // 2  # only a and b can trade names


def in_orders(*runs):
    """A subject with one session, whose runs are given as in "abba"."""
    patterns = subject(orders=[["abcd".index(name) for name in run] for run in runs])
    return patterns.with_samples(sessions=np.full(len(patterns.samples), ""))


def by_run(runs, permutations=range(200), name="1"):
    """The null's orders of conditions a and b, as a list of runs per permutation."""
    found = coded(in_orders(*runs), TWO, name)
    firsts = np.unique(found.samples.blocks, return_index=True)[1]
    codes = relabellings(found, 0, permutations)[0][:, firsts].reshape(-1, len(runs), len(runs[0]))
    return [["".join(np.array([*"ab-"])[run]) for run in row] for row in codes]


@pytest.mark.parametrize(
    ("runs", "alone", "together"),
    [
        (["abab", "baba"] * 2, 8, 8**3),  # counterbalanced, so each run's names are drawn
        (["abba", "baab"] * 3, 32, 32**3),
        (["abab"] * 3 + ["baba"], 18 * 4, 18 * 4**3),  # shared, and the runs trade their orders
        (["abcd", "acdb", "cbad"], 4, 4),  # shared by all, so more subjects add nothing
    ],
)
def test_distinct_relabellings_are_the_inverse_of_how_often_the_truth_is_drawn(
    runs, alone, together
):
    subjects = [coded(in_orders(*runs), TWO, name) for name in "123"]
    assert distinct_relabellings(subjects[0]) == alone
    assert distinct_relabellings(*subjects) == together
    null, truth = relabellings(subjects[0], 0, range(8000))[0], subjects[0].labels
    is_true = (null == truth).all(axis=1) | (null == np.where(truth < 0, -1, 1 - truth)).all(axis=1)
    assert is_true.mean() == pytest.approx(1 / alone, rel=0.25)


def test_alternating_blocks_stay_alternating_and_differ_between_subjects():
    first, second = (by_run(["abab", "baba"] * 2, name=name) for name in "12")
    assert {run for row in first for run in row} == {"abab", "baba"} and first != second


def test_lopsided_orders_stay_as_lopsided():
    assert {max(map(row.count, row)) for row in by_run(["abab"] * 3 + ["baba"])} == {3, 4}


def test_long_orders_keep_their_streaks():
    def changes(run):
        return sum(a != b for a, b in zip(run, run[1:] + run[0], strict=True))

    runs = ["aaaabbbbbaab", "bbbbbabaaaaa", "aabbabaababb"]
    null = by_run(runs)
    assert all(list(map(changes, row)) == list(map(changes, runs)) for row in null)
    assert len({row[0] for row in null}) == 24


def test_runs_that_lost_trials_of_one_list_are_known_by_it():
    one, other = "abbabaaabbabbbaa", "bbaaababbbaababa"
    lost = [one, "c" + one[1:], one[:5] + "c" + one[6:]]
    assert one_order(coded(in_orders(*lost), TWO))
    for row in by_run([*lost[1:], other]):
        assert len({run[6:] for run in row}) <= 2


def test_a_subject_with_one_order_keeps_the_true_labels():
    assert {run for row in by_run(["abba"] * 4) for run in row} == {"abba"}


def test_the_null_is_widened_only_if_it_evens_out_unequal_counts():
    patterns = in_orders("abab", "baba", "abba", "aabb")
    found = coded(patterns, TWO)
    assert (widening(found, relabellings(found, 0, range(20))[0]) == 1).all()
    is_first = np.diff(patterns.samples.blocks, prepend=-1) > 0
    short = coded(patterns.take_samples(is_first | (found.labels == 0)), TWO)
    even = np.arange(len(short.labels))[None] % 2
    assert widening(short, even) == pytest.approx((1 / 32 + 1 / 8) / (2 / 20))


@pytest.mark.parametrize(
    ("orders", "category", "expected"),
    [
        ([[0, 1, 2, 3]] * 4, FOUR, True),
        (ORDERS, FOUR, False),
        ([[0, 1, 2, 3], [0, 1, 3, 2]] * 2, TWO, True),
        ([[0, 1, 2, 3], [0, 1, 3, 2]] * 2, FOUR, False),
        ([[0, 1, 2, 3], [2, 0, 3, 1]] * 2, TWO, False),  # a before b in four runs may be chance
        ([[0, 1, 2, 3], [2, 0, 3, 1]] * 6, TWO, True),
    ],
)
def test_one_order(orders, category, expected):
    assert one_order(coded(subject(orders=orders, censored=0.2), category)) == expected


def test_runs_of_unknown_order_are_shuffled_independently():
    patterns = untimed(subject(orders=[[0, 1, 2, 3]] * 4))
    first, second = (coded(patterns, name=name) for name in "12")
    assert not one_order(first)
    assert distinct_relabellings(first) == 24**3
    assert (by_block(first)[:, 0] != by_block(first)[:, 1]).any()
    assert (by_block(first) != by_block(second)).any()


def test_cross_decoding_shuffles_both_sides_then_each_alone():
    found = coded(subject(), CROSSED)
    moved = (relabellings(found, 0, range(30)) != found.labels).any(axis=1)
    trained = np.isin(found.samples.conditions, ["a", "b"])
    assert (moved == [np.ones_like(trained), trained, ~trained]).all()


def test_sessions_that_repeat_an_order_share_its_relabelling():
    patterns = subject(orders=np.tile(ORDERS, (2, 1)))
    blocks = by_block(coded(patterns, FOUR | {"test": {"session": "2"}}))
    assert (blocks[:, :4] == blocks[:, 4:]).all()
