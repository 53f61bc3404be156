import numpy as np
from support.roi import FOUR, TWO, coded, subject

from voxdecode.within.scoring import accuracies
from voxdecode.within.sweep import at_equal_size, drawn_voxels, sweep

PATTERNS = subject(pattern=0.4)
VALUES, SETS = PATTERNS.values, [coded(PATTERNS, FOUR), coded(PATTERNS, TWO)]


def test_a_draws_voxels_serve_all_sets_and_the_whole_region_is_drawn_once():
    scores = sweep(VALUES, SETS, [1, 0.01, 0.02, 0.5], range(3), 0, "roi")
    assert {size: len(draws) for size, draws in scores.items()} == {1: 3, 10: 3, 20: 1}
    voxels = drawn_voxels(20, 10, 2, 0, "1", "roi")
    assert len(set(voxels)) == 10
    assert (scores[10][2] == accuracies(VALUES[:, voxels], SETS)).all()
    assert len(np.unique(scores[10], axis=0)) == 3


def test_draws_depend_on_neither_blocks_nor_other_fractions():
    whole = sweep(VALUES, SETS, [0.25, 0.5, 1], range(5), 0, "roi")
    later = sweep(VALUES, SETS, [0.5, 1], range(2, 5), 0, "roi")
    assert (later[10] == whole[10][2:]).all() and not len(later[20])


def test_the_larger_region_is_drawn_down_to_the_smaller():
    size, means = at_equal_size({"large": VALUES, "small": VALUES[:, :5]}, SETS, 4, 0)
    assert size == 5
    assert (means[0] == sweep(VALUES, SETS, [0.25], range(4), 0, "large")[5].mean(axis=0)).all()
    assert (means[1] == accuracies(VALUES[:, :5], SETS)).all()
