import numpy as np
import pytest
from support.roi import FOUR, TWO, coded, subject

from voxdecode.data.neighbourhoods import Neighbourhoods
from voxdecode.within.decode import Method
from voxdecode.within.regions import Regions
from voxdecode.within.scoring import Scoring, accuracies
from voxdecode.within.sweep import Draws, drawn_voxels, sweep
from voxdecode.within.variants import Variant

PATTERNS = subject(pattern=0.4)
VALUES, SETS = PATTERNS.values, [coded(PATTERNS, FOUR), coded(PATTERNS, TWO)]
REGION = Draws(VALUES, SETS, Scoring(), "roi")


def test_a_draws_voxels_serve_all_sets_and_the_whole_region_is_drawn_once():
    scores = sweep(REGION, [1, 0.01, 0.02, 0.5], range(3))
    assert {size: len(draws) for size, draws in scores.items()} == {1: 3, 10: 3, 20: 1}
    voxels = drawn_voxels(20, 10, 2, 0, "1", "roi")
    assert len(set(voxels)) == 10
    assert (scores[10][2] == accuracies(VALUES[:, voxels], SETS)).all()
    assert len(np.unique(scores[10], axis=0)) == 3


def test_draws_depend_on_neither_blocks_nor_other_fractions():
    whole = sweep(REGION, [0.25, 0.5, 1], range(5))
    later = sweep(REGION, [0.5, 1], range(2, 5))
    assert (later[10] == whole[10][2:]).all() and not len(later[20])


@pytest.mark.parametrize("classifier", ["svm", "ridge"])
def test_the_larger_region_is_drawn_down_to_the_smaller(classifier):
    scoring = Scoring(method=Method(classifier))
    members = Neighbourhoods.named({"roi": np.arange(20), "small": np.arange(5)})
    matched = Regions(members, SETS, scoring).matched(["small"], 4)
    [[large, small]] = matched["scores"]
    assert matched["n_voxels"] == [5]
    swept = sweep(Draws(VALUES, SETS, scoring, "roi"), [0.25], range(4))
    np.testing.assert_allclose(large, swept[5].mean(axis=0))
    whole = accuracies(VALUES[:, :5], SETS, Variant("classifier", classifier))
    np.testing.assert_allclose(small, whole)


def test_the_sweep_uses_the_chosen_classifier():
    scores = sweep(Draws(VALUES, SETS, Scoring(method=Method("ridge")), "roi"), [0.5], range(3))
    voxels = drawn_voxels(20, 10, 2, 0, "1", "roi")
    expected = accuracies(VALUES[:, voxels], SETS, Variant("classifier", "ridge"))
    np.testing.assert_allclose(scores[10][2], expected)
