import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.roi import FOUR, TWO, coded, subject, untimed

from voxdecode.within.relabel import distinct_relabellings, one_order, relabellings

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


@pytest.mark.parametrize("category", [FOUR, TWO])
def test_runs_with_one_order_share_relabellings_across_subjects_despite_censoring(category):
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
    assert distinct_relabellings(found) == 24 * 24 * 6 * 4 // 24


def test_distinct_relabellings_count_orders_and_not_runs_or_subjects():
    first, second = (coded(subject(orders=ORDERS[runs]), TWO) for runs in ([0, 1, 0, 1], [1, 2, 3]))
    assert [distinct_relabellings(first), distinct_relabellings(second)] == [2, 4]
    assert distinct_relabellings(first, first) == 2
    assert distinct_relabellings(first, second) == 8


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
