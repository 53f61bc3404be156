"""The workflow's permutation tests, for arrays in memory."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_array, check_consistent_length

from voxdecode.across.folds import FOLDS, make_folds
from voxdecode.across.kernels import Training
from voxdecode.across.multilabel.crossval import CrossValidation
from voxdecode.across.multilabel.evidence import set_codes
from voxdecode.across.multilabel.scoring import SCORES
from voxdecode.across.prediction.conditional import Shuffles
from voxdecode.across.prediction.crossval import Validation
from voxdecode.api.any_estimator import AnyLabelSets, run_accuracies
from voxdecode.api.estimators import MultilabelDecoder, PatternClassifier, require_choice
from voxdecode.api.patterns import block_test, described
from voxdecode.api.prediction import people_validation
from voxdecode.arrays import Floats
from voxdecode.data.groups import Groups, straddles
from voxdecode.errors import InputError
from voxdecode.inference.coverage import gap_doubts
from voxdecode.inference.finding import Finding
from voxdecode.inference.multilabel.agreement import agreement
from voxdecode.inference.multilabel.findings import finding
from voxdecode.inference.multilabel.prospects import Flaw, prospect
from voxdecode.inference.permutation import p_values
from voxdecode.inference.prediction.conditional import ConditionalTest
from voxdecode.inference.prediction.findings import Prospect, unexplained
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.inputs.maps.samples import NAMES
from voxdecode.inputs.tables import as_wanted
from voxdecode.report.multilabel.obstacles import weakness
from voxdecode.report.prediction.wording import too_confounded
from voxdecode.runtime.batches import batch_names, batch_range
from voxdecode.within.decode import Method
from voxdecode.within.measures import ACCURACY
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
    adjusted: pd.Series | None = None  # of a class or a number: the score that is tested


def permutation_test(
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    groups: Any = None,
    *,
    split: str = "subject",
    covariates: Any = None,
    folds: int | str = FOLDS,
    permutations: int = 1000,
    seed: int = 0,
    alpha: float = 0.05,
) -> PermutationResult:
    """Cross-validate an estimator, then repeat all of it on targets shuffled as ``split`` allows.

    The estimator is voxdecode's, or any of scikit-learn's kind, which is refitted for each shuffle.
    ``groups`` is a table, or a dict of columns, with a row per sample.

    - A class or a number per sample: the split is ``subject`` or ``site``, and both columns are
      read. ``covariates`` names more columns of ``groups``, or is a table of its own.
    - Label sets, as a table of 0 and 1: the split is ``image``, ``subject``, ``contrast`` or
      ``study``, and ``site`` is read too.
    - Conditions within a person: the split is ``run``, and ``block`` and ``onset`` are read too.

    A design that no shuffle can change is refused.
    """
    if permutations < 0:
        raise InputError(f"permutations is {permutations}. Give 0 or more.")
    if not hasattr(estimator, "fit"):
        raise InputError("The estimator needs a method `fit`, as those of scikit-learn have.")
    blocks = [batch_range(name) for name in batch_names(permutations)]
    table = _groups_table(groups)
    has_sets = np.ndim(y) == 2 and (np.shape(y)[1] > 1 or isinstance(estimator, MultilabelDecoder))
    if not has_sets and split != "run":
        require_choice("split", split, ["subject", "site", "run"])
        validation = people_validation(estimator, X, y, table, covariates, split, folds, seed)
        return _test_target(validation, permutations, seed, alpha)
    if covariates is not None or folds != FOLDS:
        raise InputError("`covariates` and `folds` are for a class or a number across people.")
    if has_sets:
        require_choice("split", split, NEEDS)
        of_sets = _validation(estimator, X, y, _having(table, NEEDS[split]), split, seed)
        return _test_label_sets(of_sets, blocks, alpha)
    if isinstance(estimator, PatternClassifier):
        scoring = Scoring(method=Method(estimator.classifier), seed=seed)
    else:
        scoring = Scoring(replace(ACCURACY, function=partial(run_accuracies, estimator)), seed=seed)
    scores, found = block_test(described(X, y, _having(table, ["run"])), scoring, blocks, alpha)
    return replace(_result(scores[:, None], ["accuracy"]), finding=found)


def _groups_table(groups: Any) -> pd.DataFrame:
    """Read headers as those of a file are read. A lone array holds subjects, as in scikit-learn."""
    table, roles = pd.DataFrame(groups), ["subject", "contrast", "study", "site", "run"]
    headers = as_wanted(list(map(str, table.columns)), roles)
    if len(headers) == 1 and not isinstance(groups, dict | pd.DataFrame):
        headers = headers if headers[0] in roles else ["subject"]
    named = zip(headers, table.columns, strict=True)
    return table.assign(**{header: table[column] for header, column in named if header in roles})


def _test_target(
    validation: Validation, permutations: int, seed: int, alpha: float
) -> PermutationResult:
    cohort, metrics = validation.cohort, list(validation.cohort.target.metrics)
    prospect = Prospect.of(Shuffles(cohort, seed))
    if permutations and prospect.confounded:
        raise InputError(f"This design cannot be tested. {too_confounded(cohort, prospect)}")
    test = ConditionalTest.run(validation.adjusted, cohort, permutations, seed, alpha, prospect)
    plain = validation.plain()[0][:-1] if cohort.confounds else test.adjusted
    doubts = gap_doubts(np.isnan(validation.matrix.values).mean(axis=1), unexplained(cohort), alpha)
    return PermutationResult(
        pd.Series(plain, metrics),
        pd.Series(test.p, metrics),
        pd.DataFrame(test.null, columns=metrics),
        replace(test.finding, doubts=doubts) if test.finding.found else test.finding,
        pd.Series(test.adjusted, metrics),
    )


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
    decoder: Any,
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
    folds, gram = make_folds(design, split, seed), maps @ maps.T
    if isinstance(decoder, MultilabelDecoder):
        return CrossValidation(decoder.model, gram, design, split, folds, decoder.training(), seed)
    return AnyLabelSets("", gram, design, split, folds, Training(), seed, decoder, maps)


def _result(scores: Floats, metrics: list[str]) -> PermutationResult:
    """The first row of ``scores`` is the observed one."""
    return PermutationResult(
        pd.Series(scores[0], metrics),
        pd.Series(p_values(scores[0], scores[1:]), metrics),
        pd.DataFrame(scores[1:], columns=metrics),
    )
