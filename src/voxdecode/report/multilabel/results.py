"""A multilabel analysis's tidy files, and the words that its report uses for them."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from string import ascii_uppercase

import pandas as pd

from voxdecode.across.folds import SPLITS
from voxdecode.config.settings import (
    MultilabelAnalysis,
)
from voxdecode.inference.multilabel.results import CHANCE_MODEL
from voxdecode.inference.permutation import too_few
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
GROUP_NAMES = {
    "image": "images",
    "subject": "subjects",
    "contrast": "contrasts",
    "study": "studies",
}


def model_name(model: str) -> str:
    return "SVM" if model == "svm" else model.capitalize()


def letter_code(index: int) -> str:
    """A to Z, then AA, AB and so on."""
    rest, last = divmod(index, len(ascii_uppercase))
    return (letter_code(rest - 1) if rest else "") + ascii_uppercase[last]


@dataclass(frozen=True)
class Results:
    settings: MultilabelAnalysis
    samples: pd.DataFrame
    coverage: pd.DataFrame
    splits: pd.DataFrame
    predictions: pd.DataFrame
    scores: pd.DataFrame
    null: pd.DataFrame
    label_scores: pd.DataFrame
    baselines: pd.DataFrame
    comparisons: pd.DataFrame

    @classmethod
    def load(cls, settings: MultilabelAnalysis) -> "Results":
        folder = Path(settings.folder)
        return cls(settings, *(read_tidy(folder / f"{f.name}.tsv") for f in fields(cls)[1:]))

    @property
    def ladder(self) -> list[str]:
        """The splits that were run, from the most lenient to the strictest."""
        return sorted(self.settings.splits, key=SPLITS.index)

    @cached_property
    def deciding(self) -> str:
        """The strictest split whose test can succeed, or else the strictest.

        The choice rests on the design alone, never on a decoder's score, so α holds.
        """
        able = [split for split in self.ladder if not self.obstacle(split)]
        return (able or self.ladder)[-1]

    def obstacle(self, split: str) -> str:
        """What in the design keeps a split from deciding, or an empty string."""
        alpha, groups = self.settings.alpha, GROUP_NAMES[split]
        labels = select(self.label_scores, split=split)
        by_auc = self.settings.statistic == "auc"
        labellings = select(self.splits, split=split)["distinct_labellings"].item()
        if split == "image" and self.samples["subject"].duplicated().any():
            return (
                "Subjects repeat, so holding out images leaves the same people in training. "
                "For a verdict, add `subject` or `study` to `splits`."
            )
        if by_auc and labels["auc"].isna().all():
            return f"No fold of held-out {groups} has a label both present and absent."
        if too_few(labellings - 1, alpha) and not too_few(self.settings.permutations, alpha):
            return f"The shuffles gave only {labellings} distinct labellings, too few to reach α."
        if by_auc and labels["untestable"].notna().all():
            return f"No label can be tested on held-out {groups}."
        return ""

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
        return {label: letter_code(i) for i, label in enumerate(self.label_counts.index)}

    def score(self, split: str, model: str, metric: str) -> pd.Series:
        return select(self.scores, split=split, model=model, metric=metric).iloc[0]

    def baseline_means(self, split: str, metric: str) -> pd.Series:
        return select(self.baselines, split=split, metric=metric).set_index("baseline")["mean"]


def select(table: pd.DataFrame, **wanted: str) -> pd.DataFrame:
    return table[(table[list(wanted)] == pd.Series(wanted)).all(axis="columns")]
