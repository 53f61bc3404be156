"""Run the calibration cases, and judge how often their verdicts claim an effect."""

from collections.abc import Iterable, Iterator

import pandas as pd
from scipy.stats import binom

from voxdecode.calibration import distance, multilabel, places, prediction
from voxdecode.calibration.case import ALPHA, Case
from voxdecode.calibration.within import cases as within
from voxdecode.report.page import Table, percent
from voxdecode.seeds import generator

CASES: dict[str, Case] = {
    **multilabel.CASES,
    **prediction.CASES,
    **within.CASES,
    **places.CASES,
    **distance.CASES,
}
POWER_EVERY = 4  # power needs less precision, so only one data set in this many has a twin for it
FALSE_ALARM = 0.01  # the chance that a set of exact tests fails the study anywhere


def run_cases(seed: int, numbers: Iterable[int], names: Iterable[str] = CASES) -> pd.DataFrame:
    """Return a row for each numbered data set, case and question: `null`, `power` or `paper`."""
    rows = [
        (name, number, question, int(claimed))
        for number in numbers
        for name in names
        for question, claimed in _claims(seed, name, number)
    ]
    return pd.DataFrame(rows, columns=["case", "data_set", "question", "claimed"])


def _claims(seed: int, name: str, number: int) -> Iterator[tuple[str, bool]]:
    case, stream = CASES[name], (seed, "calibration", name, number)
    yield "null", case.decide(generator(*stream), False)
    if number % POWER_EVERY == 0:
        yield "power", case.decide(generator(*stream, "effect"), True)
    if case.paper:
        yield "paper", case.paper(generator(*stream))


def claim_rates(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Per case: each question's share of claims, and the `bound` that `null` may not exceed."""
    rates = outcomes.pivot_table("claimed", "case", "question", sort=False)
    rates = rates.reindex(columns=["null", "power", "paper"])
    count = outcomes[outcomes["question"] == "null"].groupby("case").size()[rates.index]
    most = binom.ppf(1 - FALSE_ALARM / len(CASES), count, ALPHA)
    return rates.assign(data_sets=count, bound=most / count)


def calibration_table(rates: pd.DataFrame) -> Table:
    above = (rates["null"] > rates["bound"]).map({True: " ABOVE THE BOUND", False: ""})
    paper = rates["paper"].map(lambda share: "" if pd.isna(share) else f" (paper: {share:.0%})")
    frame = pd.DataFrame(
        {
            "Case": rates.index,
            "Design": [CASES[name].design for name in rates.index],
            "False positives": rates["null"].map(percent) + above + paper,
            "Power": rates["power"].map("{:.0%}".format),
        }
    )
    count = rates["data_sets"].max()
    caption = (
        f"Verdicts at α = {ALPHA} in {count} data sets without an effect and "
        f"{-(-count // POWER_EVERY)} with one. The bound is {percent(rates['bound'].max())}."
    )
    return Table("calibration", caption, frame.reset_index(drop=True))
