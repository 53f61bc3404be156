"""An analysis's settings, complete and frozen. workflow/schemas describes each key."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self


@dataclass(frozen=True)
class Roi:
    name: str
    role: str = "target"
    mask: str | None = None
    labels: list[int | str] | None = None
    center: list[float] | None = None
    radius: float | None = None
    space: str | None = None
    threshold: float | None = None


@dataclass(frozen=True)
class Side:
    """The runs that a category set trains or tests on, and the conditions that it tests."""

    conditions: list[str] | None = None
    task: str | None = None
    session: str | None = None


@dataclass(frozen=True)
class Category:
    name: str
    conditions: list[str]
    train: Side | None = None
    test: Side | None = None

    @classmethod
    def of(cls, keys: Mapping[str, Any]) -> Self:
        """From an item of the config's `categories`."""
        sides = {side: Side(**keys[side]) for side in ("train", "test") if keys.get(side)}
        return cls(keys["name"], keys["conditions"], **sides)

    @property
    def counterparts(self) -> list[str]:
        """The conditions that are tested, in the order of `conditions`."""
        return (self.test and self.test.conditions) or self.conditions


@dataclass(frozen=True)
class Model:
    name: str
    matrix: str


@dataclass(frozen=True, kw_only=True)
class Analysis:
    name: str
    kind: str
    permutations: int
    alpha: float
    simulated: bool
    subjects: list[str] | None
    source: str | None
    # From the top of the config
    seed: int
    cache: str | None
    mirror: str | None
    folder: str
    mesh: str | None = None

    @classmethod
    def given(cls, keys: Mapping[str, Any]) -> Self:
        """Hold only these keys, so that a job fails if it reads one that its rule does not list."""
        analysis = object.__new__(cls)
        vars(analysis).update(keys)
        return analysis


@dataclass(frozen=True, kw_only=True)
class AcrossAnalysis(Analysis):
    """One map, or one row of features, per sample."""

    samples: str  # None until the survey, if a source writes it
    features: str | None
    mask: str | None
    threshold: float | None
    space: str | None
    models: list[str]
    splits: list[str]  # None until the survey, if left to the data


@dataclass(frozen=True, kw_only=True)
class MultilabelAnalysis(AcrossAnalysis):
    preset: str | None
    labels: str
    collection: int | None
    stratify: bool
    scaling: Literal["none", "unit"]
    tune_on: str
    statistic: str
    structured: str | None
    save_individual_data: bool
    selection: str | None = None  # the user's `samples`, which choose among a collection's maps


@dataclass(frozen=True, kw_only=True)
class PredictionAnalysis(AcrossAnalysis):
    """A classification or a regression."""

    target: str
    covariates: list[str]
    folds: int | str
    rois: list[Roi]
    atlas: str | None
    atlas_names: str | None


@dataclass(frozen=True, kw_only=True)
class WithinAnalysis(Analysis):
    """Runs or betas of each subject."""

    preset: str | None
    bids: str | None
    derivatives: str | None
    betas: str | None
    haxby_variant: str
    manifest: str | None
    task: list[str] | None
    sessions: list[str] | None
    space: str | None
    resolution: str | None
    entities: dict[str, str | int] | None
    exclude_runs: list[str] | None
    preprocess: bool | None
    condition_column: str
    patterns: str | None
    delay: float
    drop_volumes: int
    high_pass: float | None
    confounds: list[str] | None
    censor_fd: float | None
    max_censored: float
    center_betas: bool
    audit: list[str] | None
    measure: str
    normalisation: str
    rsa: list[Model]
    classifier: str
    atlas: str | None
    atlas_names: str | None
    categories: list[Category]  # None until the survey, if left to the data


@dataclass(frozen=True, kw_only=True)
class RoiAnalysis(WithinAnalysis):
    rois: list[Roi]
    fractions: list[float]
    draws: int
    variants: dict[str, list[Any] | None]


@dataclass(frozen=True, kw_only=True)
class SearchlightAnalysis(WithinAnalysis):
    radius: float
    correction: str
    search_mask: str | None
    threshold: float | None
    chunks: int | None


SETTINGS: dict[str, type[Analysis]] = {
    "multilabel": MultilabelAnalysis,
    "classification": PredictionAnalysis,
    "regression": PredictionAnalysis,
    "roi": RoiAnalysis,
    "searchlight": SearchlightAnalysis,
}
