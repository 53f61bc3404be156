"""Cross-validated predictions for many labellings of one set of patterns.

A labelling gives each sample a class code, or -1 to leave it out. The labellings of one call may
be category sets or permutations: they share work, and none affects another's result.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.errors import InputError
from voxdecode.roi.features import best_voxels, without_confounds
from voxdecode.solvers import multiclass

Scorer = Callable[[Floats, Floats, Floats], Floats]
SCORERS: dict[str, Scorer] = {
    "logistic": multiclass.logistic,
    "ridge": multiclass.ridge,
    "lda": multiclass.lda,
    "correlation": multiclass.correlation,
}
CLASSIFIERS = ("svm", *SCORERS)
TIE = 1e-9  # scores this close differ by rounding alone


@dataclass(frozen=True)
class Method:
    """How to get from training patterns to predictions."""

    classifier: str = "svm"
    select: float = 1.0  # share of voxels kept by ANOVA F inside each training fold
    regress_confounds: bool = False  # fitted on the training samples, applied to both sides

    def __post_init__(self) -> None:
        if self.classifier not in CLASSIFIERS:
            raise InputError(
                f"Unknown classifier {self.classifier!r}. Use one of: {', '.join(CLASSIFIERS)}."
            )
        if not 0 < self.select <= 1:
            raise InputError(f"select is {self.select}. Give a share above 0 and at most 1.")


@dataclass(frozen=True)
class Folds:
    """Both sides of each fold, as (fold, sample). A sample is tested in one fold at most."""

    train: Bools
    test: Bools


def leave_one_run_out(runs: Ints, train: Bools | None = None, test: Bools | None = None) -> Folds:
    """Test each run on a fit to the others; ``train`` and ``test`` restrict the two sides."""
    tested = np.ones(len(runs), bool) if test is None else test
    held_out = runs == np.unique(runs[tested])[:, None]
    return Folds(~held_out if train is None else ~held_out & train, held_out & tested)


def predict(
    values: Floats,
    labellings: Ints,
    folds: Folds,
    method: Method = Method(),
    confounds: Floats | None = None,
) -> Ints:
    """Return the (labelling, sample) classes predicted from (sample, voxel) values.

    A sample gets -1 if it is outside the labelling, in no test set, or in a fold with nothing to
    train on. Only classes that a fold trains on are predicted, and ties go to the first.
    """
    if {labellings.shape[1], folds.train.shape[1], folds.test.shape[1]} != {len(values)}:
        raise InputError("The patterns, labels and runs must each have one entry per sample.")
    if not np.isfinite(values).all():
        raise InputError("The patterns hold NaN or infinite values. Mask those voxels out.")
    if not method.regress_confounds:
        confounds = None
    elif confounds is None or not np.isfinite(confounds).all():
        raise InputError("Confound regression needs a finite value of each confound per sample.")
    if method.classifier == "svm" and method.select == 1 and confounds is None:
        return _svm(values, labellings, folds)
    predicted = np.full(labellings.shape, -1)
    values = np.asarray(values, np.float64)
    for rows, train, test in _shared_folds(labellings, folds):
        clean = values if confounds is None else without_confounds(values, confounds, train)
        labels = labellings[rows][:, train]
        predicted[rows[:, None], test] = _fit_predict(clean[train], labels, clean[test], method)
    return predicted


def balanced_accuracy(labellings: Ints, predicted: Ints) -> Floats:
    """Return each labelling's mean recall over the classes tested; NaN if none is."""
    tested = (predicted >= 0) & (labellings >= 0)
    rows, classes = len(labellings), int(labellings.max(initial=0)) + 1
    cells = (labellings + classes * np.arange(rows)[:, None])[tested]
    counts, hits = (
        np.bincount(cells, weights, rows * classes).reshape(rows, classes)
        for weights in (None, (predicted == labellings)[tested])
    )
    with np.errstate(invalid="ignore"):
        return (hits / np.maximum(counts, 1)).sum(axis=1) / (counts > 0).sum(axis=1)


def _svm(values: Floats, labellings: Ints, folds: Folds) -> Ints:
    from voxdecode.solvers.pairwise_svm import pairwise_svm  # other jobs start without numba

    return pairwise_svm(values, labellings, folds.train, folds.test)


def _shared_folds(labellings: Ints, folds: Folds) -> Iterator[tuple[Ints, Bools, Bools]]:
    """Yield the rows that label the same samples, with each of their usable folds."""
    groups: dict[bytes, list[int]] = {}
    for row, labelled in enumerate(labellings >= 0):
        groups.setdefault(labelled.tobytes(), []).append(row)
    for rows in groups.values():
        labelled = labellings[rows[0]] >= 0
        for train, test in zip(folds.train & labelled, folds.test & labelled, strict=True):
            if train.any() and test.any():
                yield np.array(rows), train, test


def _fit_predict(train: Floats, labels: Ints, test: Floats, method: Method) -> Ints:
    """Predict one fold's (labelling, test sample) classes from its training labels."""
    if method.select == 1:
        return _classify(train, labels, test, method.classifier)
    predicted = []
    for row in labels:
        kept = best_voxels(train, row, method.select)
        predicted.append(_classify(train[:, kept], row[None], test[:, kept], method.classifier))
    return np.vstack(predicted)


def _classify(train: Floats, labels: Ints, test: Floats, classifier: str) -> Ints:
    if classifier == "svm":
        held_out = np.arange(len(train) + len(test))[None] >= len(train)
        padded = np.pad(labels, ((0, 0), (0, len(test))))
        return _svm(np.vstack([train, test]), padded, Folds(~held_out, held_out))[:, len(train) :]
    members = labels[:, None] == np.arange(labels.max() + 1)[:, None]
    scores = SCORERS[classifier](train, members.astype(np.float64), test)
    scores[~members.any(axis=2)] = -np.inf
    return (scores >= scores.max(axis=1, keepdims=True) - TIE).argmax(axis=1)
