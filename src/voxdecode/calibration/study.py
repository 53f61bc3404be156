"""Run the calibration cases, and judge their rejection rates."""

from collections.abc import Iterable

import pandas as pd
from scipy.stats import binom

from voxdecode.calibration import multilabel, roi
from voxdecode.calibration.case import ALPHA, PAPER
from voxdecode.report.page import Table, percent
from voxdecode.seeds import generator

CASES = multilabel.CASES | roi.CASES
# The chance that a set of exact tests fails the study anywhere.
FALSE_ALARM = 0.01


def run_cases(seed: int, numbers: Iterable[int]) -> pd.DataFrame:
    """Return one row for each numbered data set, case and test."""
    rows = [
        (name, test, number, int(rejected))
        for number in numbers
        for name, case in CASES.items()
        for test, rejected in case.run(generator(seed, "calibration", name, number)).items()
    ]
    return pd.DataFrame(rows, columns=["case", "test", "data_set", "rejected"])


def rejection_rates(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Count rejections. Our tests under a true null get the `bound` that they may not exceed."""
    grouped = outcomes.groupby(["case", "test"], sort=False)["rejected"]
    rates = grouped.agg(rejections="sum", data_sets="size").reset_index()
    no_effect = rates["case"].map(lambda name: not CASES[name].effect)
    judged = no_effect & ~rates["test"].str.startswith(PAPER)
    bound = binom.ppf(1 - FALSE_ALARM / judged.sum(), rates["data_sets"], ALPHA)
    return rates.assign(bound=pd.Series(bound).where(judged))


def calibration_table(rates: pd.DataFrame) -> Table:
    def judgement(row: pd.Series) -> str:
        if pd.isna(row["bound"]):
            return "power" if CASES[row["case"]].effect else ""
        return f"{'within' if row['rejections'] <= row['bound'] else 'ABOVE'} {row['bound']:.0f}"

    first = ~rates["case"].duplicated()
    frame = pd.DataFrame(
        {
            "Case": rates["case"].map(lambda c: f"{c}. {CASES[c].hypothesis}").where(first, ""),
            "Test": rates["test"],
            "Rejections": rates["rejections"],
            "Rate": (rates["rejections"] / rates["data_sets"]).map(percent),
            "Bound": rates.apply(judgement, axis="columns"),
        }
    )
    caption = f"Rejections at α = {ALPHA} in {rates['data_sets'].max()} data sets per case."
    return Table("calibration", caption, frame)
