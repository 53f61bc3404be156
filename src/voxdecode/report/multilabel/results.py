"""A multilabel analysis's tidy files, and the words that its report uses for them."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from string import ascii_uppercase

import pandas as pd

from voxdecode.across.folds import SPLITS
from voxdecode.arrays import Bools
from voxdecode.config.settings import (
    MultilabelAnalysis,
)
from voxdecode.inference.coverage import coverage_doubts
from voxdecode.inference.finding import Finding
from voxdecode.inference.multilabel.agreement import Agreement
from voxdecode.inference.multilabel.findings import finding
from voxdecode.inference.multilabel.prospects import Flaw, Prospect, deciding
from voxdecode.inference.multilabel.results import CHANCE_MODEL
from voxdecode.inference.multilabel.tables import read_tests
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.patterns.coverage import Coverage
from voxdecode.tidy import read_tidy

METRIC_NAMES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "one_minus_hamming": "1 − Hamming",
    "auc": "AUC",
}
BASELINE_NAMES = {
    "popularity": "Popularity, mean of draws",
    "most_frequent": "Most frequent label set",
    "nothing": "Predicting nothing",
}


def model_name(model: str) -> str:
    return "SVM" if model == "svm" else model.capitalize()


def short(name: str, length: int) -> str:
    return name if len(name) <= length else f"{name[: length - 1]}…"


def letter_code(index: int) -> str:
    """A to Z, then AA, AB and so on."""
    rest, last = divmod(index, len(ascii_uppercase))
    return (letter_code(rest - 1) if rest else "") + ascii_uppercase[last]


@dataclass(frozen=True)
class Results:
    settings: MultilabelAnalysis
    coverage: Coverage
    truth: Bools
    names: list[str]  # of all the maps, with those left out
    samples: pd.DataFrame
    splits: pd.DataFrame
    predictions: pd.DataFrame
    scores: pd.DataFrame
    null: pd.DataFrame
    label_scores: pd.DataFrame
    baselines: pd.DataFrame
    comparisons: pd.DataFrame
    tests: pd.DataFrame

    @classmethod
    def load(cls, settings: MultilabelAnalysis) -> "Results":
        folder = Path(settings.folder)
        return cls(
            settings,
            Coverage.load(folder / "work" / "coverage.npz"),
            LabelledSamples.load(folder / "work" / "design.npz").truth,
            read_tidy(folder / "coverage.tsv")["id"].tolist(),
            *(read_tidy(folder / f"{f.name}.tsv") for f in fields(cls) if f.type is pd.DataFrame),
        )

    @property
    def ladder(self) -> list[str]:
        """The splits that were run, from the most lenient to the strictest."""
        return sorted(self.settings.splits, key=SPLITS.index)

    @cached_property
    def prospects(self) -> dict[str, Prospect]:
        return {each.split: each for each in read_tests(self.tests)[0]}

    @property
    def agreement(self) -> Agreement:
        return read_tests(self.tests)[1]

    @cached_property
    def deciding(self) -> str:
        strictest_first = (self.prospects[split] for split in reversed(self.ladder))
        return deciding(strictest_first, self.settings.alpha).split

    def finding(self, model: str) -> Finding:
        split, given = self.deciding, self.settings
        p = self.score(split, model, given.statistic)["p_corrected"]
        doubts = coverage_doubts(self.coverage, self.truth, given.alpha)
        prospect = self.prospects[split]
        return finding(prospect, p, self.agreement, given.alpha, given.permutations, doubts)

    @cached_property
    def shown(self) -> list[str]:
        """The splits whose scores mean something. A preset's report leaves none out."""
        return [
            split
            for split in self.ladder
            if self.settings.preset
            or self.prospects[split].smallest_p <= self.settings.alpha
            or self.prospects[split].flaw is Flaw.SAME_PEOPLE
            or (split == self.deciding and self.prospects[split].flaw is not Flaw.NO_PAIRS)
        ]

    def in_paper(self, place: str) -> str:
        """For a caption. Only a replication points to the paper."""
        return f" (the paper's {place})" if self.settings.preset else ""

    @property
    def decoders(self) -> list[str]:
        return [model for model in self.settings.models if model != CHANCE_MODEL]

    @cached_property
    def label_counts(self) -> pd.Series:
        """Maps per label, most prevalent first."""
        one_fit = select(self.predictions, split=self.ladder[0], model=self.settings.models[0])
        return one_fit.groupby("label", sort=False)["truth"].sum()

    @cached_property
    def codes(self) -> dict[str, str]:
        """What stands for each label on an axis: the paper's letters, or else its name."""
        labels = self.label_counts.index
        if self.settings.preset:
            return {label: letter_code(i) for i, label in enumerate(labels)}
        return {label: short(label, 24) for label in labels}

    def score(self, split: str, model: str, metric: str) -> pd.Series:
        return select(self.scores, split=split, model=model, metric=metric).iloc[0]

    def baseline_means(self, split: str, metric: str) -> pd.Series:
        return select(self.baselines, split=split, metric=metric).set_index("baseline")["mean"]


def select(table: pd.DataFrame, **wanted: str) -> pd.DataFrame:
    return table[(table[list(wanted)] == pd.Series(wanted)).all(axis="columns")]
