import numpy as np
import pandas as pd
import pytest
from support.designs import design_of

from voxdecode.across.kernels import Rows
from voxdecode.inference.multilabel.agreement import agreement, people_compared

SAMPLES = pd.DataFrame({"subject": np.arange(24) // 4, "contrast": np.arange(24) % 4})
DESIGN = design_of(SAMPLES, SAMPLES[["contrast"]] < 2)


def test_six_people_who_agree_reach_the_smallest_p():
    maps = np.random.default_rng(0).standard_normal((24, 30)) + 2 * DESIGN.truth
    found = agreement(DESIGN, maps @ maps.T, 0)
    assert found.p == pytest.approx(1 / 32, abs=0.006) and found.smallest_p == 1 / 32


def test_rows_give_the_p_of_their_gram_matrix():
    maps = np.random.default_rng(1).standard_normal((24, 7)) + 5
    assert agreement(DESIGN, Rows(maps), 0) == agreement(DESIGN, maps @ maps.T, 0)


def test_it_does_not_apply_to_a_label_that_differs_only_between_people():
    assert people_compared(design_of(SAMPLES, SAMPLES < 2)) == 0
