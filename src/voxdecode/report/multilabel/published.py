"""What Koyejo & Poldrack (2013) report, and whether an analysis is of their data."""

import pandas as pd

from voxdecode.across.multilabel.metrics import METRICS
from voxdecode.config.settings import (
    MultilabelAnalysis,
)
from voxdecode.sources.facts import OPENFMRI_LABELS, OPENFMRI_PROCESSES
from voxdecode.tidy import read_tidy

# Their Table 2, in the order of the five metrics. The paper calls the bracketed value "var".
TABLE_2 = {
    "svm": ("*", "0.43 (0.03)", "0.53 (0.03)", "0.68 (0.03)", "0.51 (0.03)", "0.79 (0.01)"),
    "logistic": ("*", "0.44 (0.03)", "0.53 (0.02)", "0.68 (0.03)", "0.52 (0.03)", "0.79 (0.01)"),
    "ridge": ("*", "0.34 (0.02)", "0.47 (0.02)", "0.37 (0.02)", "0.39 (0.02)", "0.91 (0.00)"),
    "popularity": ("", "0.12 (0.01)", "0.21 (0.02)", "0.18 (0.03)", "0.18 (0.02)", "0.76 (0.01)"),
}
STAR = 0.001
PUBLIC_CONTRASTS = 25  # of the paper's 26


def reconstructed_contrasts(samples: pd.DataFrame) -> int:
    """Count the contrasts that carry our reconstruction of the paper's labels."""

    def label_sets(table: pd.DataFrame) -> set[tuple[str, frozenset[str]]]:
        names = table["labels"].fillna("").str.casefold().str.split(";").map(frozenset)
        return set(zip(table["contrast"].str.casefold(), names, strict=True))

    return len(label_sets(samples) & label_sets(read_tidy(OPENFMRI_LABELS)))


def is_paper_data(samples: pd.DataFrame) -> bool:
    return reconstructed_contrasts(samples) >= PUBLIC_CONTRASTS


def earns_star(scores: pd.DataFrame, settings: MultilabelAnalysis) -> bool:
    """The paper's test, on one model's rows of scores.tsv. Only its preset awards stars."""
    passed = scores.loc[scores["p"] < STAR, "metric"]
    return bool(settings.preset) and set(METRICS) <= set(passed)


def table_1() -> pd.DataFrame:
    """The paper's `code` and `n_published` for each label, indexed by its name in lower case."""
    processes = read_tidy(OPENFMRI_PROCESSES)
    return processes.set_index(processes["label"].str.casefold())
