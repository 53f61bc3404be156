"""One-vs-all linear models that share one C, chosen on the inner folds.

``truth`` is always (sample, label) over all the Gram matrix's rows. Test rows are never read.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from voxdecode.across.kernels import Fold, NestedFold, View
from voxdecode.across.multilabel.metrics import example_metrics
from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.one_vs_all.ridge import ridge_weights

TIE = 1e-12
SCORES_AT_ONCE = 2**21  # enough labellings to keep matrix products efficient, yet in cache


@dataclass(frozen=True)
class Weights:
    """A trained model: ``score = kernel(map, training maps) @ coef + intercept``.

    The kernel is the inner product, of unit-length maps under ``unit`` scaling.
    """

    coef: Floats  # (training sample, label)
    intercept: Floats  # (label,)
    C: Floats  # (label,)


class LinearModel(ABC):
    """Calling a model tunes it on the inner folds and fits it on the outer one."""

    def __call__(self, nested: NestedFold, truth: Bools) -> Weights:
        best = self.tune(nested, truth) if nested.inner else len(nested.grid) // 2
        return self.fit(nested.outer, truth, nested.grid[best])

    @abstractmethod
    def view(self, fold: Fold) -> View:
        """Return the features that this model works on."""

    @abstractmethod
    def solve(self, fold: Fold, truth: Bools, grid: Floats) -> tuple[Floats, Floats]:
        """Return (C, label, feature) weights, and what each label adds to its scores."""

    def fit(self, fold: Fold, truth: Bools, cost: float) -> Weights:
        """Fit the fold's training samples at one C."""
        weights, offsets = self.solve(fold, truth, np.array([cost]))
        coef, intercept = fold.dual_form(self.view(fold), weights[0])
        return Weights(coef, intercept + offsets, np.full(len(offsets), cost))

    def path(self, fold: Fold, truth: Bools, grid: Floats) -> Floats:
        """Return the fold's held-out scores, (C, held-out sample, label)."""
        weights, offsets = self.solve(fold, truth, grid)
        return np.tensordot(weights, self.view(fold).held, (2, 1)).mT + offsets

    def inner_scores(self, nested: NestedFold, truth: Bools) -> Floats:
        """Return held-out scores, (C, sample, label), in the order of ``inner_truth``."""
        return np.concatenate([self.path(fold, truth, nested.grid) for fold in nested.inner], 1)

    def tune(self, nested: NestedFold, truth: Bools) -> int:
        """Return the best C's place in the grid."""
        return first_best(
            merit(nested, inner_truth(nested, truth), self.inner_scores(nested, truth) > 0)
        )


def inner_truth(nested: NestedFold, truth: Bools) -> Bools:
    """Return the labels of the inner folds' held-out samples, fold after fold."""
    return np.asfortranarray(np.concatenate([truth[fold.held] for fold in nested.inner]))


def merit(nested: NestedFold, truth: Bools, predicted: Bools) -> Floats:
    """Return the tuning metric of (C, sample, label) inner predictions of an `inner_truth`."""
    if nested.tune_on == "one_minus_hamming":  # the usual choice needs no per-sample counts
        return np.array([np.count_nonzero(one == truth) for one in predicted]) / truth.size
    if nested.tune_on == "balanced_accuracy":  # of each label, then their mean
        alike = np.where(truth, truth.sum(axis=0), (~truth).sum(axis=0))
        return ((predicted == truth) / alike).sum(axis=-2).mean(axis=-1) / 2
    return example_metrics(truth, predicted)[nested.tune_on]


def first_best(merits: Floats) -> int:
    """Return the place of the highest merit. Ties go to the first, which is the smaller C."""
    return int(np.argmax(merits >= merits.max() - TIE))


def training_signs(fold: Fold, truth: Bools) -> Floats:
    """Return the training classes as -1 and 1, (..., label, training sample)."""
    return 2.0 * truth.mT[..., fold.train] - 1


class Ridge(LinearModel):
    """Least squares on -1 and 1, with a free intercept and ``alpha = 1 / (2 C)``."""

    def view(self, fold: Fold) -> View:
        return fold.centred

    def solve(self, fold: Fold, truth: Bools, grid: Floats) -> tuple[Floats, Floats]:
        signs = training_signs(fold, truth)
        means = signs.mean(axis=1)
        return ridge_weights(fold.centred.basis, signs - means[:, None], grid), means

    def test_scores(self, nested: NestedFold, truths: Bools) -> tuple[Floats, Floats]:
        """Tune and fit (labelling, sample, label) truths together, in large matrix products.

        Returns the outer fold's (labelling, test sample, label) scores, and each labelling's C.
        """
        parts = -(-truths.size * len(nested.grid) // SCORES_AT_ONCE)
        chunks = np.array_split(truths, min(parts, len(truths)))
        costs = nested.grid[np.concatenate([self._best(nested, chunk) for chunk in chunks])]
        view, scores = nested.outer.centred, []
        for truth, cost in zip(truths, costs, strict=True):
            weights, means = self.solve(nested.outer, truth, cost[None])
            scores.append(view.held @ weights[0].T + means)
        return np.array(scores), costs

    def tune(self, nested: NestedFold, truth: Bools) -> int:
        return int(self._best(nested, truth[None])[0])

    def _best(self, nested: NestedFold, truths: Bools) -> Ints:
        if not nested.inner:
            return np.full(len(truths), len(nested.grid) // 2)
        labels, parts = truths.mT.reshape(-1, truths.shape[1]).astype(np.float32), []
        for fold in nested.inner:  # 0 and 1 in place of -1 and 1, so the threshold is a half
            known = labels.take(fold.train, axis=1)
            means = known.mean(axis=1, keepdims=True)
            scores = fold.centred.ridge_path(nested.grid).scores(known - means)
            parts.append(scores > 0.5 - means[..., None])
        predicted = np.concatenate(parts, -1).reshape(*truths.shape[::2], len(nested.grid), -1)
        pairs = zip(truths, predicted.transpose(0, 2, 3, 1), strict=True)
        return np.array([first_best(merit(nested, inner_truth(nested, t), p)) for t, p in pairs])
