import pandas as pd
import pytest

from voxdecode.calibration.study import (
    CASES,
    POWER_EVERY,
    calibration_table,
    claim_rates,
    run_cases,
)


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_each_case_holds_its_level_and_finds_a_real_effect(name):
    """The weakest cases find a third of their effects. Luck finds 4 of 24 one time in thirty."""
    with_an_effect = range(0, 24 * POWER_EVERY, POWER_EVERY)
    rates = claim_rates(run_cases(0, with_an_effect, [name])).loc[name]
    assert rates["null"] <= rates["bound"] and rates["power"] >= 4 / 24


def test_a_case_above_the_bound_is_marked():
    rows = [("study-effects", "null", number < 40) for number in range(200)]
    rows += [("study-effects", "power", number < 40) for number in range(50)]
    rates = claim_rates(pd.DataFrame(rows, columns=["case", "question", "claimed"]))
    assert 0.08 < rates["bound"].item() < 0.13
    assert list(calibration_table(rates).frame.iloc[0, 2:]) == ["20.0% ABOVE THE BOUND", "80%"]
    assert calibration_table(rates.assign(null=0.06)).frame.iloc[0, 2] == "6.0%"


def test_the_papers_image_test_is_fooled_by_study_effects():
    rates = claim_rates(run_cases(0, range(8), ["study-effects"])).iloc[0]
    assert rates["null"] <= rates["bound"] < rates["paper"]


@pytest.mark.parametrize("name", ["unequal-durations", "abab", "reaction-time", "head-jerks"])
def test_a_quick_look_at_designs_that_need_more_than_a_shuffle(name):
    rates = claim_rates(run_cases(0, range(16), [name])).loc[name]
    assert rates["null"] <= 3 / 16 and rates["power"] >= 1 / 2
