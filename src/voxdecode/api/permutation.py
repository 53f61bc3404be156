"""The workflow's permutation tests, for arrays in memory."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_array, check_consistent_length

from voxdecode.across.folds import make_folds
from voxdecode.across.multilabel.crossval import CrossValidation
from voxdecode.across.multilabel.evidence import set_codes
from voxdecode.across.multilabel.scoring import SCORES
from voxdecode.api.estimators import MultilabelDecoder, PatternClassifier, require_choice
from voxdecode.api.patterns import block_test, described
from voxdecode.arrays import Floats
from voxdecode.data.groups import Groups, straddles
from voxdecode.errors import InputError
from voxdecode.inference.finding import Finding
from voxdecode.inference.multilabel.agreement import agreement
from voxdecode.inference.multilabel.findings import finding
from voxdecode.inference.multilabel.prospects import Flaw, prospect
from voxdecode.inference.permutation import p_values
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.inputs.maps.samples import NAMES
from voxdecode.report.multilabel.obstacles import weakness
from voxdecode.runtime.batches import batch_names, batch_range
from voxdecode.within.decode import Method
from voxdecode.within.scoring import Scoring

# The columns of `groups` that each split's folds and null need.
NEEDS = {
    "image": [],
    "subject": ["subject"],
    "contrast": ["contrast"],
    "study": ["contrast", "study"],
}


@dataclass(frozen=True)
class PermutationResult:
    """The tables have an entry, or a column, for each metric. P values are uncorrected."""

    score: pd.Series
    p: pd.Series
    null: pd.DataFrame
    finding: Finding | None = None  # the workflow's verdict on the main metric


def permutation_test(
    estimator: MultilabelDecoder | PatternClassifier,
    X: ArrayLike,
    y: ArrayLike,
    groups: Any,
    *,
    split: str,
    permutations: int = 1000,
    seed: int = 0,
    alpha: float = 0.05,
) -> PermutationResult:
    """Cross-validate an estimator, then repeat all of it on labels shuffled as ``split`` allows.

    ``groups`` is a table, or a dict of columns, with a row per sample. A `MultilabelDecoder` reads
    ``subject``, ``contrast``, ``study`` and ``site``; its split is ``image`` or one of the first
    three. A `PatternClassifier` reads ``run``, and optionally ``block`` and ``onset``; its split is
    ``run``. A design that no shuffle can change is refused.
    """
    if permutations < 0:
        raise InputError(f"permutations is {permutations}. Give 0 or more.")
    blocks = [batch_range(name) for name in batch_names(permutations)]
    table = pd.DataFrame(groups)
    if isinstance(estimator, MultilabelDecoder):
        require_choice("split", split, NEEDS)
        validation = _validation(estimator, X, y, _having(table, NEEDS[split]), split, seed)
        return _test_label_sets(validation, blocks, alpha)
    if not isinstance(estimator, PatternClassifier):
        raise InputError("The estimator must be a MultilabelDecoder or a PatternClassifier.")
    require_choice("split", split, ["run"])
    own = described(X, y, _having(table, ["run"]))
    scoring = Scoring(method=Method(estimator.classifier), seed=seed)
    scores, found = block_test(own, scoring, blocks, alpha)
    return replace(_result(scores[:, None], ["accuracy"]), finding=found)


def _test_label_sets(
    validation: CrossValidation, blocks: list[range], alpha: float
) -> PermutationResult:
    design, seed = validation.design, validation.seed
    outlook = prospect(design, validation.split, validation.folds, "auc", seed)
    if blocks and outlook.smallest_p == 1 and outlook.flaw is not Flaw.SAME_PEOPLE:
        raise InputError(f"This design cannot be tested. {weakness(outlook)} Try another `split`.")
    scores = np.vstack([validation.test(0)[0], *map(validation.null, blocks)])
    result = _result(scores[:, : len(SCORES)], list(SCORES))
    agreed = agreement(design, validation.gram, seed)
    found = finding(outlook, result.p["auc"], agreed, alpha, len(result.null))
    return replace(result, finding=found)


def _having(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    for column in columns:
        if column not in table or table[column].isna().any():
            raise InputError(f"This split needs each sample's '{column}'. Add it to `groups`.")
    return table


def _validation(
    decoder: MultilabelDecoder,
    X: ArrayLike,
    y: ArrayLike,
    table: pd.DataFrame,
    split: str,
    seed: int,
) -> CrossValidation:
    maps, truth = check_array(X, dtype=np.float64), np.asarray(y)
    if truth.ndim != 2 or not np.isin(truth, (0, 1)).all():
        raise InputError("y must be a table of 0 and 1, with a column for each label.")
    check_consistent_length(maps, truth, table if len(table.columns) else None)
    groups = Groups.of(len(maps), **{name: table[name] for name in NAMES if name in table})
    if "contrast" in NEEDS[split] and straddles(groups.contrasts, set_codes(truth > 0)):
        raise InputError(f"The split '{split}' needs the same labels on all of a contrast's maps.")
    labels = np.arange(truth.shape[1]).astype(str)
    design = LabelledSamples(**vars(groups), labels=labels, truth=truth > 0)
    folds, training = make_folds(design, split, seed), decoder.training()
    return CrossValidation(decoder.model, maps @ maps.T, design, split, folds, training, seed)


def _result(scores: Floats, metrics: list[str]) -> PermutationResult:
    """The first row of ``scores`` is the observed one."""
    return PermutationResult(
        pd.Series(scores[0], metrics),
        pd.Series(p_values(scores[0], scores[1:]), metrics),
        pd.DataFrame(scores[1:], columns=metrics),
    )
