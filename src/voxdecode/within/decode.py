"""Cross-validated predictions for many labellings of one set of patterns.

A labelling gives each sample a class code, or -1 to leave it out. The labellings of one call may
be category sets or permutations: they share work, and none affects another's result.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.data.space import Space
from voxdecode.errors import InputError
from voxdecode.solvers.multiclass import linear
from voxdecode.solvers.multiclass.training_sets import Labellings
from voxdecode.within.features import best_voxels, without_confounds

Classifier = Callable[[Floats, Labellings, Bools, Bools], Iterator[Floats]]
LINEAR: dict[str, Classifier] = {
    "logistic": linear.logistic,
    "ridge": linear.ridge,
    "lda": linear.lda,
    "correlation": linear.correlation,
}
CLASSIFIERS = ("svm", *LINEAR)
TIE = 1e-13  # scores this close differ by rounding alone


@dataclass(frozen=True)
class Method:
    """How to get from training patterns to predictions."""

    classifier: str = "svm"
    select: float = 1.0  # share of voxels kept by ANOVA F inside each training fold
    regress_confounds: bool = False  # fitted on the training samples, applied to both sides
    normalisation: str = "multivariate"  # of the noise, for distances
    confounds: Floats | None = field(default=None, compare=False)  # (sample, feature), for that
    space: Space | None = field(default=None, compare=False)  # of the columns, in a searchlight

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
    blocks: Ints | None = None  # (sample,), if known: those that every labelling keeps together
    runs: Ints | None = None  # (sample,), if known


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
    check_finite(values)
    if not method.regress_confounds:
        confounds = None
    elif confounds is None or not np.isfinite(confounds).all():
        raise InputError("Confound regression needs a finite value of each confound per sample.")
    if method.classifier == "svm" and method.select == 1 and confounds is None:
        return _svm(values, labellings, folds)
    predicted = np.full(labellings.shape, -1)
    # Selection and confound regression give each fold its own values, so the folds share nothing.
    apart = method.select < 1 or confounds is not None
    for part in map(Folds, folds.train[:, None], folds.test[:, None]) if apart else [folds]:
        for rows, used, usable in labelled_groups(labellings, part):
            x, cells = values if used.all() else values[used], np.ix_(rows, np.flatnonzero(used))
            if confounds is not None:
                x = without_confounds(x, confounds[used], usable.train[0])
            own = _fit_predict(x, labellings[rows].compress(used, 1), usable, method)
            predicted[cells] = np.maximum(predicted[cells], own)
    return predicted


def check_finite(values: Floats) -> None:
    if not np.isfinite(values).all():
        raise InputError("The patterns hold NaN or infinite values. Mask those voxels out.")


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
    # Other jobs start without numba.
    from voxdecode.solvers.multiclass.pairwise_svm import pairwise_svm

    return pairwise_svm(values, labellings, folds.train, folds.test)


def labelled_groups(labellings: Ints, folds: Folds) -> Iterator[tuple[Ints, Bools, Folds]]:
    """Yield the rows that label the same samples, the samples in use, and their usable folds."""
    groups: dict[bytes, list[int]] = {}
    for row, labelled in enumerate(labellings >= 0):
        groups.setdefault(labelled.tobytes(), []).append(row)
    for rows in groups.values():
        labelled = labellings[rows[0]] >= 0
        train, test = folds.train & labelled, folds.test & labelled
        usable = train.any(axis=1) & test.any(axis=1)
        used = (train | test)[usable].any(axis=0)
        if used.any():
            cells = np.ix_(usable, used)
            known = (None if each is None else each[used] for each in (folds.blocks, folds.runs))
            yield np.array(rows), used, Folds(train[cells], test[cells], *known)


def _fit_predict(values: Floats, labels: Ints, folds: Folds, method: Method) -> Ints:
    if method.select == 1:
        return _classify(values, labels, folds, method.classifier)
    [train], voxels = folds.train, np.ascontiguousarray(values.T)
    selections = best_voxels(values[train], labels[:, train], method.select)
    return np.vstack(
        [
            _classify(voxels[kept].T, row[None], folds, method.classifier)
            for row, kept in zip(labels, selections, strict=True)
        ]
    )


def _classify(values: Floats, labels: Ints, folds: Folds, classifier: str) -> Ints:
    if classifier == "svm":
        return _svm(values, labels, folds)
    predicted, classes = np.full(labels.shape, -1), Labellings(labels, folds.train)
    values = np.ascontiguousarray(values, np.float64)
    fits = LINEAR[classifier](values, classes, folds.train, folds.test)
    for train, test, scores in zip(folds.train, folds.test, fits, strict=True):
        scores[classes.counts(train)[..., 0] == 0] = -np.inf
        predicted[:, test] = (scores >= scores.max(axis=1, keepdims=True) - TIE).argmax(axis=1)
    return predicted
