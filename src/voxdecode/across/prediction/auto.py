"""The default model: ridge regression that tunes itself, finished to suit the target.

The strength minimises generalised cross-validation: leaving out one person at a time, with each
person's leverage replaced by the average. That needs no refitting, so a permutation costs little
more than one product. Classes then get Fisher's discriminants, and numbers a gentle curve.
"""

import numpy as np

from voxdecode.across.prediction.covariates import without
from voxdecode.across.prediction.curve import fit_curve
from voxdecode.across.prediction.training import Fit, TrainingSet, times
from voxdecode.arrays import Floats, Ints
from voxdecode.data.groups import codes
from voxdecode.data.target import Classes, Labellings

STRENGTHS = 10 ** np.linspace(4, -3, 22)  # over the mean eigenvalue
TINY = 1e-9


class Auto:
    def __init__(self, training: TrainingSet):
        self.training, self.view, train = training, training.outer.centred, training.outer.train
        spectrum = self.view.basis.spectrum
        self.lengths = np.sqrt(spectrum)
        self.axes = self.view.basis.features / self.lengths  # (sample, feature), orthonormal
        usual = spectrum.sum() / max(len(spectrum), 1)
        self.kept = spectrum / (spectrum + usual * STRENGTHS[:, None])  # (strength, feature)
        self.free = len(train) - training.axes.shape[1] - self.kept.sum(axis=1)
        self.people = codes(training.cohort.people[train])
        self.repeats = self.people.max() + 1 < len(train)
        if self.repeats:
            self._prepare_people()
        # How far a sample's fit follows its own cell's target: through features, and covariates
        cells = codes(training.cohort.cells[train])
        self.leverage = self.kept @ (self.axes * _sums(self.axes, cells)[cells]).T
        self.fixed = np.vecdot(training.axes, _sums(training.axes, cells)[cells])

    def fit(self, labellings: Labellings) -> Fit:
        target, known = self.training.cohort.target, self.training.known(labellings)
        if isinstance(target, Classes):
            return self._discriminants(target, known)
        targets = without(known[:, None], self.training.axes)
        projected = times(targets, self.axes)
        best, error = self._tune(targets, projected)
        shrunk, baseline = projected * self.kept[best, None], self.training.baseline(known)
        residuals = targets[:, 0] - shrunk[:, 0] @ self.axes.T
        # Each sample's score had it been left out, as far as that is due to the features
        unseen = targets[:, 0] / np.maximum(1 - self.fixed, TINY)
        unseen -= residuals / np.maximum(1 - self.fixed - self.leverage[best], TINY)
        curve = fit_curve(unseen, targets[:, 0])
        curve[:, :-1] += baseline
        return Fit(self.view, shrunk / self.lengths, baseline, error, curve)

    def _discriminants(self, target: Classes, known: Ints) -> Fit:
        """Regularised LDA with equal priors, by way of ridge (Hastie et al., 1995).

        A class's mean lies nearer to its own training samples than to new ones, the more so the
        smaller the class. Each threshold allows for that, or large classes would always win.
        """
        members = target.members(known).astype(np.float64)
        counts = members.sum(axis=-1)
        roots = np.sqrt(np.maximum(counts, 1))[..., None]
        members /= roots
        projected, explained = times(members, self.axes), times(members, self.training.axes)
        identity = np.eye(counts.shape[1])
        total = identity * (counts > 0)[..., None] - explained @ explained.mT
        best, error = self._tune(members, projected, np.trace(total, axis1=1, axis2=2))
        shrunk = projected * self.kept[best, None]
        between = shrunk @ projected.mT
        mixing = np.linalg.inv(total - between + TINY * identity) / roots

        fixed = members @ self.fixed / roots[..., 0]
        both = fixed + np.matvec(members, self.leverage[best]) / roots[..., 0]
        optimism = 1 / np.maximum(1 - both, TINY) - 1 / np.maximum(1 - fixed, TINY)
        unseen = (between - optimism[..., None] * (total - between)) / roots
        weights, offsets = mixing @ shrunk / self.lengths, -np.vecdot(unseen, mixing) / 2
        if target.width == 1:
            weights, offsets = np.diff(weights, axis=1), np.diff(offsets, axis=1)
        return Fit(self.view, len(self.axes) * weights, len(self.axes) * offsets, error)

    def _tune(
        self, targets: Floats, projected: Floats, size: Floats | None = None
    ) -> tuple[Ints, Floats]:
        """Return each labelling's best strength, and its estimated error on new people.

        `size` is the targets' sum of squares once the covariates are taken out.
        """
        size = (targets**2).sum(axis=(1, 2)) if size is None else size
        gains = (projected**2).sum(axis=1) @ (self.kept * (2 - self.kept)).T
        left, n = np.maximum(size[:, None] - gains, 0), len(self.axes)
        if self.repeats:
            between, people = self._left_between_people(targets, projected), len(self.means)
            errors = between * (people / np.maximum(self.free_between, TINY)) ** 2
            within = np.maximum(self.free - self.free_between, TINY)
            errors += np.maximum(left - between, 0) * ((n - people) / within) ** 2
        else:
            errors = left * (n / np.maximum(self.free, TINY)) ** 2
        least = errors.min(axis=1)
        # Less than one sample's error is no reason for a weaker penalty.
        return (errors <= least[:, None] * (1 + 1 / n)).argmax(axis=1), least

    def _prepare_people(self) -> None:
        """A person's mean is fitted more readily than their departures from it."""
        self.roots = np.sqrt(np.bincount(self.people))[:, None]
        self.means = _sums(self.axes, self.people) / self.roots  # (person, feature)
        self.fixed_means = _sums(self.training.axes, self.people) / self.roots
        self.free_between = len(self.means) - (self.fixed_means**2).sum()
        self.free_between -= self.kept @ (self.means**2).sum(axis=0)

    def _left_between_people(self, targets: Floats, projected: Floats) -> Floats:
        """Return (labelling, strength): the sum of squares of people's mean residuals."""
        wanted = _sums(targets.T, self.people).T / self.roots[:, 0]
        wanted -= times(times(targets, self.training.axes), self.fixed_means.T)
        misses = (wanted - times(projected, (self.means * kept).T) for kept in self.kept)
        return np.column_stack([(miss**2).sum(axis=(1, 2)) for miss in misses])


def _sums(values: Floats, groups: Ints) -> Floats:
    """Add up the rows of each group."""
    sizes = np.bincount(groups)
    return np.add.reduceat(values[np.argsort(groups, kind="stable")], np.cumsum(sizes) - sizes)
