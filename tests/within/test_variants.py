import numpy as np
import pandas as pd
import pytest
from support.roi import coded, subject

from voxdecode.errors import InputError
from voxdecode.within.decode import Method
from voxdecode.within.relabel import relabellings
from voxdecode.within.scoring import accuracies
from voxdecode.within.variants import Variant


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("plain", Method()),
        ("classifier-lda", Method("lda")),
        ("selection-1e-05", Method(select=1e-5)),
        ("regression-global_signal", Method(regress_confounds=True)),
    ],
)
def test_a_name_gives_its_method(name, method):
    assert Variant.named(name, 0).applied_to(Method()) == method


@pytest.mark.parametrize(("value", "span"), [("block", 4), ("3", 3)])
def test_averaging_stays_within_blocks(value, span):
    patterns = subject(censored=0.2)
    frame = pd.DataFrame(patterns.values)
    part = frame.groupby(patterns.samples.blocks).cumcount() // span
    expected = frame.groupby([patterns.samples.blocks, part]).mean()
    means = Variant("averaging", value).samples(patterns)
    np.testing.assert_allclose(means.values, expected, atol=1e-6)
    assert (
        means.samples.conditions
        == patterns.samples.block_conditions[expected.index.get_level_values(0)]
    ).all()


@pytest.mark.parametrize("count", [3, 9, 12, 1000])
def test_every_labelling_keeps_as_many_patterns_per_category_from_the_same_runs(count):
    found = coded(subject())
    (labellings,) = relabellings(found, 0, range(5))
    kept = Variant("patterns", count).labellings(labellings, found.dataset)
    assert ((kept == labellings) | (kept == -1)).all()
    per_run = np.array([[np.bincount(found.samples.runs[row == code], minlength=6)
                         for code in range(4)] for row in kept])  # fmt: skip
    assert (per_run == per_run[0, 0]).all()
    assert per_run[0, 0].sum() == min(count, 24) and np.ptp(per_run[0, 0]) <= 1


def test_regression_removes_what_motion_put_in_the_voxels():
    patterns = subject(motion=2.0)
    leak = patterns.samples.confounds["motion"] @ np.random.default_rng(0).standard_normal((6, 20))
    values, sets = patterns.values + leak, [coded(patterns)]
    assert accuracies(values, sets)[0] > 0.8
    assert accuracies(values, sets, Variant("regression", "motion"))[0] < 0.4
    assert accuracies(values, sets, Variant("regression", "global_signal"))[0] > 0.8


def test_regression_of_what_was_not_measured_is_refused():
    patterns = subject()
    with pytest.raises(InputError, match="no values of 'motion'"):
        Variant("regression", "motion").confounds(patterns.with_samples(confounds={}))
