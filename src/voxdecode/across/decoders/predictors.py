"""Trained models that score maps by their voxels. Maps may be a memory map of any length."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from voxdecode.across.kernels import map_lengths
from voxdecode.across.multilabel.joint import Tuning
from voxdecode.across.multilabel.whitening import MIDDLE, Whitener
from voxdecode.across.prediction.curve import curved
from voxdecode.arrays import Bools, Floats
from voxdecode.inputs.matrices import spans
from voxdecode.solvers.one_vs_all.pooling import sigmoid

BLOCK_VALUES = 2**23


@dataclass(frozen=True)
class LinearPredictor:
    """``score = map @ weights.T + intercept``, of the unit-length map if ``unit``."""

    weights: Floats  # (label, feature)
    intercept: Floats  # (label,)
    unit: bool

    def scores(self, maps: Floats) -> Floats:
        """Return (map, label) scores. A label is predicted where its score is above 0."""
        return products(maps, self.weights) / lengths(maps, self.unit)[:, None] + self.intercept


@dataclass(frozen=True)
class BoundedPredictor(LinearPredictor):
    """Of a class or a number: features are clipped first, and the scores `curved` last."""

    low: Floats  # (feature,)
    high: Floats
    curve: Floats

    def scores(self, maps: Floats) -> Floats:
        return curved(super().scores(self.bounded(maps)), self.curve)

    def bounded(self, maps: Floats) -> Floats:
        return np.clip(maps, self.low, self.high)


@dataclass(frozen=True)
class JointPredictor:
    """The joint model compares a map with each training map, so it keeps them all."""

    maps: Floats  # (training sample, feature)
    gram: Floats  # theirs
    truth: Bools  # (training sample, label)
    set_weights: Floats
    label_weights: Floats
    threshold: float

    unit = True

    @cached_property
    def whitener(self) -> Whitener:
        return Whitener(self.gram)

    @cached_property
    def weights(self) -> Floats:
        """The (label, feature) weights of the model's central ridge: its linear part only."""
        basis = self.whitener.basis
        coef = basis.dual(self.truth.T @ basis.features * self.whitener.precisions[MIDDLE])
        return weighted_sums(coef / self.whitener.lengths, self.maps)

    def scores(self, maps: Floats) -> Floats:
        """Return (map, label) scores. A label is predicted where its score is above 0."""
        sight = self.whitener.see(products(self.maps, maps).T, squared_lengths(maps))
        tuning = Tuning(self.set_weights, self.label_weights, self.threshold)
        return tuning.scores(self.whitener, sight, self.truth)

    def probabilities(self, scores: Floats) -> Floats:
        return sigmoid(scores + self.threshold)


Predictor = LinearPredictor | JointPredictor


def activation_patterns(predictor: Predictor, maps: Floats) -> Floats:
    """Return (label, feature): how the maps change per SD of each label's linear score.

    This is Haufe et al.'s pattern, ``cov(maps) @ weights``, for one label at a time.
    """
    scale = lengths(maps, predictor.unit)
    scores = products(maps, predictor.weights).T / scale
    spread = scores.std(axis=1, keepdims=True)
    standard = (scores - scores.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)
    return weighted_sums(standard / scale / len(maps), maps)


def mean_map(maps: Floats, unit: bool) -> Floats:
    return weighted_sums(1 / lengths(maps, unit)[None] / len(maps), maps)[0]


def products(maps: Floats, others: Floats) -> Floats:
    """Return ``maps @ others.T`` in float64."""
    others = np.asarray(others, np.float64)
    return np.vstack([block @ others.T for _, block in _blocks(maps)])


def weighted_sums(coef: Floats, maps: Floats) -> Floats:
    """Return ``coef @ maps`` in float64."""
    sums = np.zeros((len(coef), maps.shape[1]))
    for rows, block in _blocks(maps):
        sums += coef[:, rows] @ block
    return sums


def squared_lengths(maps: Floats) -> Floats:
    return np.concatenate([np.vecdot(block, block) for _, block in _blocks(maps)])


def lengths(maps: Floats, unit: bool) -> Floats:
    """Return what each map is divided by."""
    return map_lengths(squared_lengths(maps)) if unit else np.ones(len(maps))


def _blocks(maps: Floats) -> Iterator[tuple[slice, Floats]]:
    for span in spans(len(maps), 1 + BLOCK_VALUES // maps.shape[1]):
        rows = slice(span.start, span.stop)
        yield rows, np.asarray(maps[rows], np.float64)
