"""The default model: ridge regression that tunes itself, finished to suit the target.

The strength minimises generalised cross-validation: leaving out one person at a time, with each
person's leverage replaced by the average. That needs no refitting, so a permutation costs little
more than one product. Classes then get Fisher's discriminants, and numbers a gentle curve.
"""

import numpy as np

from voxdecode.across.prediction.covariates import without
from voxdecode.across.prediction.curve import fit_curve
from voxdecode.across.prediction.training import Fit, TrainingSet, target_times, times
from voxdecode.arrays import Floats, Ints
from voxdecode.data.groups import codes, group_sums
from voxdecode.data.target import Classes, Labellings

STRENGTHS = 10 ** np.linspace(4, -3, 22)  # over the mean eigenvalue
# An estimated error whose SD is more than STEADY of it is raised by CAUTION times the excess.
CAUTION, STEADY = 3.0, 0.3
TINY = 1e-9


class Auto:
    def __init__(self, training: TrainingSet):
        self.training, self.view, train = training, training.outer.centred, training.outer.train
        spectrum = self.view.basis.spectrum
        self.lengths = np.sqrt(spectrum)
        self.axes = self.view.basis.features / self.lengths  # (sample, feature), orthonormal
        usual = spectrum.sum() / max(len(spectrum), 1)
        self.kept = spectrum / (spectrum + usual * STRENGTHS[:, None])  # (strength, feature)
        self.people = codes(training.cohort.people[train])
        self.repeats = self.people.max() + 1 < len(train)
        if self.repeats:
            self._prepare_people()
        else:
            self.inflation = self._inflation(len(train), training.axes.shape[1], 1.0)
        # How far a sample's fit follows its own cell's target: through features, and covariates
        cells = codes(training.cohort.cells[train])
        self.n_cells = cells.max() + 1
        self.leverage = self.kept @ (self.axes * group_sums(self.axes, cells)[cells]).T
        self.fixed = np.vecdot(training.axes, group_sums(training.axes, cells)[cells])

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
        curve = fit_curve(unseen, targets[:, 0], self.people)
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
        projected = target_times(target, known, members, self.axes) / roots
        members /= roots
        explained = times(members, self.training.axes)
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
        left = np.maximum(size[:, None] - gains, 0)
        slack = 1 + 1 / self.n_cells  # less than one cell's error is no reason for a weaker penalty
        errors = (
            self._mixed_errors(targets, projected, left, slack)
            if self.repeats
            else left * self.inflation
        )
        least = errors.min(axis=1)
        return (errors <= least[:, None] * slack).argmax(axis=1), least

    def _mixed_errors(
        self, targets: Floats, projected: Floats, left: Floats, slack: float
    ) -> Floats:
        """Inflate what is left between and within people apart, at the strengths that could win."""
        low, high = np.sort([self.inflation, self.within], axis=0)
        could_win = (left * low <= slack * (left * high).min(axis=1, keepdims=True)).any(axis=0)
        between = np.zeros_like(left)
        between[:, could_win] = self._left_between_people(targets, projected, self.kept[could_win])
        errors = between * self.inflation + np.maximum(left - between, 0) * self.within
        return np.where(could_win, errors, np.inf)

    def _inflation(self, size: int, fixed: float, shares: Floats | float) -> Floats:
        """Return (strength,): the error on new people over the training error.

        The errors lie in `size` dimensions. The covariates take `fixed` of them, and each feature
        its `shares`. Near a perfect fit few are left, so a low error may be luck, and is raised.
        """
        missed = 1 - self.kept
        outside = max(size - fixed - np.sum(shares * np.ones_like(self.lengths)), 0)
        free, second, fourth = (
            outside + (shares * missed**n).sum(axis=1) + TINY for n in (1, 2, 4)
        )
        wobble = np.minimum(np.sqrt(2 * fourth) / second, 2)
        return (size / free) ** 2 * np.exp(CAUTION * np.maximum(wobble - STEADY, 0))

    def _prepare_people(self) -> None:
        """A person's mean is fitted more readily than their departures from it."""
        self.roots = np.sqrt(np.bincount(self.people))[:, None]
        self.means = group_sums(self.axes, self.people) / self.roots  # (person, feature)
        self.fixed_means = group_sums(self.training.axes, self.people) / self.roots
        fixed, shares = (self.fixed_means**2).sum(), np.minimum((self.means**2).sum(axis=0), 1)
        self.inflation = self._inflation(len(self.means), fixed, shares)
        others = len(self.axes) - len(self.means), self.training.axes.shape[1] - fixed
        self.within = self._inflation(*others, 1 - shares)

    def _left_between_people(self, targets: Floats, projected: Floats, kept: Floats) -> Floats:
        """Return (labelling, strength): the sum of squares of people's mean residuals."""
        wanted = group_sums(targets, self.people, axis=-1) / self.roots[:, 0]
        wanted -= times(times(targets, self.training.axes), self.fixed_means.T)
        size = abs(wanted).max() + abs(projected).max(initial=0) or 1.0  # single precision will do
        wanted, projected = np.asarray(wanted / size, "f4"), np.asarray(projected / size, "f4")
        means, kept = self.means.astype("f4"), kept.astype("f4")
        left = []
        for some in np.array_split(kept, min(1 + len(kept) * len(means) // 1024, len(kept))):
            fits = times(projected, (means * some[:, None]).reshape(len(some) * len(means), -1).T)
            misses = fits.reshape(*wanted.shape[:2], len(some), -1) - wanted[:, :, None]
            left.append(np.vecdot(misses, misses).sum(axis=1))
        return size**2 * np.hstack(left).astype(float)
