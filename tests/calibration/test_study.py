import pandas as pd

from voxdecode.calibration.study import CASES, calibration_table, rejection_rates, run_cases


def test_our_tests_hold_their_level_where_the_papers_does_not():
    rates = rejection_rates(run_cases(seed=0, numbers=range(20))).set_index(["case", "test"])
    judged = rates.dropna(subset="bound")
    assert len(judged) > 40
    assert (judged["rejections"] <= judged["bound"]).all()
    misled = rates.loc[("maps: study effects", "paper: images held out"), "rejections"]
    assert misled > judged["bound"].max()
    for case in (name for name, case in CASES.items() if case.effect):
        assert rates.loc[case, "rejections"].max() > judged["bound"].max()


def test_the_bound_is_44_of_500_for_40_tests():
    outcomes = pd.DataFrame(
        [("maps: white noise", f"{test}", n < 10 + test) for test in range(40) for n in range(500)],
        columns=["case", "test", "rejected"],
    )
    judgements = calibration_table(rejection_rates(outcomes)).frame["Bound"]
    assert list(judgements) == ["within 44"] * 35 + ["ABOVE 44"] * 5
