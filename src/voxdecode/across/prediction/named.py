"""Ridge, the SVM and logistic regression, each tuned on inner folds of whole groups."""

from typing import Literal

import numpy as np

from voxdecode.across.multilabel.margin import Margin
from voxdecode.across.prediction.covariates import without
from voxdecode.across.prediction.training import Fit, TrainingSet, target_times
from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.data.target import Classes, Labellings


class Ridge:
    """Least squares on the numbers, or on each class against the rest, with the least inner error.

    Unequal classes are weighed equally by moving the thresholds to where the inner folds' scores
    average 0 over classes. Weighing the samples instead would need new factors for each labelling.
    """

    def __init__(self, training: TrainingSet):
        self.training, self.nested = training, training.nested

    def fit(self, labellings: Labellings) -> Fit:
        training, target, view = (
            self.training,
            self.training.cohort.target,
            self.nested.outer.centred,
        )
        known = training.known(labellings)
        targets = without(target.columns(known), training.axes)
        best, unseen = self._tune(known, targets)
        gains = 1 / (view.basis.spectrum + 0.5 / self.nested.grid[best, None, None])
        weights = target_times(target, known, targets, view.basis.features) * gains
        if not isinstance(target, Classes):
            return Fit(view, weights, training.baseline(known))
        members = target.members(known)
        offsets = unseen.mean(axis=-1) - np.matvec(unseen, _equal_shares(members))
        shares = np.maximum(members.mean(axis=-1), 1 / known.shape[1])[:, -target.width :]
        # A rare class's scores vary less, and would seldom be the highest.
        scale = 2 / np.sqrt(shares * target.width) if target.width > 1 else np.full_like(shares, 2)
        return Fit(view, weights * scale[..., None], offsets * scale)

    def _tune(self, known: Labellings, targets: Floats) -> tuple[Ints, Floats]:
        """Return each labelling's place in the grid, and its training samples' held-out scores.

        Each fold's features lack the covariates, so they see `known` classes as they do `targets`.
        """
        nested, (count, width, _), target = self.nested, targets.shape, self.training.cohort.target
        if not nested.inner:
            return np.full(count, len(nested.grid) // 2), np.zeros_like(targets)
        size = 1.0 if isinstance(target, Classes) else abs(targets).max() or 1.0
        single = (targets.reshape(count * width, -1) / size).astype(np.float32)
        errors, paths = np.zeros((count * width, len(nested.grid))), []
        for fold in nested.inner:
            train, held = (np.searchsorted(nested.outer.train, s) for s in (fold.train, fold.held))
            seen, path = single.take(train, axis=1), fold.centred.ridge_path(nested.grid)
            wanted = single.take(held, axis=1) - seen.mean(axis=1, keepdims=True)
            products = target_times(target, known.take(train, axis=1), seen, path.first)
            scores = path.finish(products.reshape(len(seen), -1))
            errors += np.vecdot(scores, scores) - 2 * np.matvec(scores, wanted)
            paths.append((held, scores))
        best = errors.reshape(count, width, -1).sum(axis=1).argmin(axis=1)
        unseen = np.zeros_like(single)
        for held, scores in paths:
            unseen[:, held] = scores[np.arange(len(scores)), best.repeat(width)]
        return best, size * unseen.reshape(targets.shape)


def _equal_shares(members: Bools) -> Floats:
    """Return (labelling, sample) weights that sum to 1, and equally for each class present."""
    weights = (members / np.maximum(members.sum(axis=-1, keepdims=True), 1)).sum(axis=1)
    return weights / weights.sum(axis=-1, keepdims=True)


class Svm:
    """Each class against the rest, with both sides weighed equally, in tuning too."""

    loss: Literal["hinge", "logistic"] = "hinge"

    def __init__(self, training: TrainingSet):
        self.training, self.model = training, Margin(self.loss, balanced=True)

    def fit(self, labellings: Labellings) -> Fit:
        nested, weights, offsets = self.training.nested, [], []
        for truth in self.training.cohort.target.columns(labellings).mT:
            best = self.model.tune(nested, truth) if nested.inner else len(nested.grid) // 2
            solved, fixed = self.model.solve(nested.outer, truth, nested.grid[[best]])
            weights.append(solved[0])
            offsets.append(fixed)
        return Fit(nested.outer.margin, np.array(weights), np.array(offsets))


class Logistic(Svm):
    loss = "logistic"
