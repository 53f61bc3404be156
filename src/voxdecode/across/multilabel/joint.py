"""The joint model: recognise whole label sets, and fall back on single labels where that fails.

Evidence for each label set seen in training is pooled into a posterior over sets. Its marginals
are pooled with per-label regressions into a probability per label. Both pools, and the
threshold, are fitted to the inner folds' held-out maps. Test rows of ``truth`` are never read.
"""

from dataclasses import dataclass, replace

import numpy as np

from voxdecode.across.folds import inner_sides, outer_sides
from voxdecode.across.multilabel.evidence import (
    LABEL_PRIORS,
    SET_PRIOR,
    Evidence,
    gather,
    set_codes,
)
from voxdecode.across.multilabel.metrics import example_metrics
from voxdecode.across.multilabel.whitening import Sight, Whitener
from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.one_vs_all.pooling import pool_answers, pool_choices

THRESHOLDS = np.array([0, -0.25, 0.25, -0.5, 0.5, -0.75, -1, 1, -1.25, -1.5, -2])  # ties: first
CASE_WORTH = 0.2  # a map's labels are far from independent cases
CERTAIN = 10.0  # the log odds of a label with one class in training


@dataclass(frozen=True)
class Tuning:
    """All that the inner loop chooses."""

    set_weights: Floats
    label_weights: Floats
    threshold: float  # in log odds

    def scores(self, whitener: Whitener, sight: Sight, truth: Bools) -> Floats:
        """Return (map, label) log odds less the threshold; ``truth`` is the training maps'."""
        evidence = gather(whitener, sight, truth, set_codes(truth))
        return self.log_odds(evidence, evidence.for_labels(self.set_weights)) - self.threshold

    def log_odds(self, evidence: Evidence, for_labels: Floats) -> Floats:
        fixed = CERTAIN * np.trunc(2 * evidence.prevalence - 1)
        return np.where(fixed, fixed, np.tensordot(self.label_weights, for_labels, 1))


UNTUNED = Tuning(SET_PRIOR, LABEL_PRIORS[0], 0.0)  # without inner folds


class Part:
    """One fold's training and held-out rows, and all of it that no label affects."""

    def __init__(self, gram: Floats, train: Ints, held: Ints):
        self.train, self.held = train, held
        self.whitener = Whitener(gram[np.ix_(self.train, self.train)])
        self.sight = self.whitener.see(
            gram[np.ix_(self.held, self.train)], gram.diagonal()[self.held]
        )


def inner_parts(gram: Floats, inner: Ints) -> list[Part]:
    return [Part(gram, train, held) for train, held in inner_sides(inner)]


def joint_scores(gram: Floats, truths: Bools, inner: Ints, tune_on: str) -> Floats:
    """Return (labelling, test sample, label) scores. ``inner`` is -1 for a test sample."""
    outer, parts = Part(gram, *outer_sides(inner)), inner_parts(gram, inner)
    return np.array(
        [
            tune(parts, truth, tune_on).scores(outer.whitener, outer.sight, truth[outer.train])
            for truth in truths
        ]
    )


def tune(parts: list[Part], truth: Bools, tune_on: str) -> Tuning:
    """Fit both pools by their log loss on the parts' held-out maps, then the threshold."""
    if not parts:
        return UNTUNED
    codes = set_codes(truth)
    found = [gather(p.whitener, p.sight, truth[p.train], codes[p.train]) for p in parts]
    held_codes = [codes[part.held] for part in parts]
    set_weights = pool_choices(list(map(_choices, found, held_codes)), SET_PRIOR)
    for_labels = [evidence.for_labels(set_weights) for evidence in found]
    answers = np.vstack([truth[part.held] for part in parts])
    label_weights = _label_weights(found, held_codes, for_labels, answers)
    pooled = Tuning(set_weights, label_weights, 0.0)
    log_odds = np.vstack(list(map(pooled.log_odds, found, for_labels)))
    return replace(pooled, threshold=_threshold(log_odds, answers, tune_on))


def _choices(evidence: Evidence, codes: Ints) -> tuple[Floats, Bools]:
    """Only a map whose set is among those weighed can say how to weigh them."""
    right = codes[:, None] == evidence.codes
    seen = right.any(axis=1)
    return evidence.for_sets.compress(seen, axis=1), right[seen]


def _label_weights(
    found: list[Evidence], held_codes: list[Ints], for_labels: list[Floats], answers: Bools
) -> Floats:
    """The sets' verdict is trusted only as far as held-out maps have sets that were weighed."""
    trust = np.ones(LABEL_PRIORS.shape[1])
    trust[0] = np.concatenate(list(map(np.isin, held_codes, (e.codes for e in found)))).mean()
    cases = trust[:, None] * np.concatenate(for_labels, axis=1).reshape(len(trust), -1)
    worth = CASE_WORTH * np.vstack(list(map(_worth, found, held_codes)))
    return trust * pool_answers(cases, answers.ravel(), worth.ravel(), LABEL_PRIORS)


def _worth(evidence: Evidence, codes: Ints) -> Floats:
    """Return how much each (held-out map, label) counts in the second pool.

    The maps of a set that is new to the fold are right or wrong together, so together they count
    as one. A label with one class in training is not predicted by the pool, and counts nothing.
    """
    maps = np.where(np.isin(codes, evidence.codes), 1, 1 / np.bincount(codes)[codes])
    return np.where(evidence.prevalence % 1 > 0, maps[:, None], 0.0)


def _threshold(log_odds: Floats, answers: Bools, tune_on: str) -> float:
    """Hamming loss alone would leave doubtful maps with no label at all, so F1 has a say."""
    metrics = example_metrics(answers, log_odds > THRESHOLDS[:, None, None])
    return float(THRESHOLDS[((1 - metrics["f1"]) ** 2 * (1 - metrics[tune_on])).argmin()])
