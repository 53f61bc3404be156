"""Calibration cases for the ROI tests. Each simulates a study, and runs the workflow's own code."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from voxdecode.arrays import Floats
from voxdecode.calibration.case import ALPHA, PAPER, Case
from voxdecode.calibration.roi_data import (
    CONDITIONS,
    RUNS,
    SUBJECTS,
    VOXELS,
    Truth,
    random_orders,
    simulate_subject,
)
from voxdecode.data.dataset import Dataset
from voxdecode.inference.prevalence import Prevalence, fails_order_audit, prevalence
from voxdecode.inference.sign_flip import sign_flip_test
from voxdecode.inference.within.scores import Scores, significant
from voxdecode.inference.zhang import binomial_p, binomial_trials
from voxdecode.within.audit import DECODER
from voxdecode.within.categories import CategorySet, category_sets
from voxdecode.within.confounds import confound
from voxdecode.within.relabel import one_order
from voxdecode.within.scoring import accuracies, null_accuracies
from voxdecode.within.sweep import at_equal_size
from voxdecode.within.variants import PLAIN, Variant

PERMUTATIONS = range(39)
SETS = [
    {"name": "4-way", "conditions": list(CONDITIONS)},
    {"name": "2-way", "conditions": ["a", "b"]},
]
CROSSED = {"name": "crossed", "conditions": ["a", "b"], "test": {"conditions": ["c", "d"]}}
TARGET = np.arange(VOXELS) < VOXELS // 2  # the other voxels are the control
Subjects = list[list[CategorySet]]


def _coded(subjects: list[Dataset], categories: list[dict] = SETS) -> Subjects:
    return [category_sets(patterns, categories, str(i)) for i, patterns in enumerate(subjects)]


def _scores(
    subjects: Subjects, features: list[list[Floats]], seed: int, variant: Variant = PLAIN
) -> Scores:
    """Decode each subject from each of their (sample, feature) arrays."""
    pairs = list(zip(subjects, features, strict=True))
    observed = [[accuracies(x, sets, variant) for x in own] for sets, own in pairs]
    null = [
        [null_accuracies(x, sets, seed, PERMUTATIONS, variant) for x in own] for sets, own in pairs
    ]
    return Scores(np.array(observed), np.moveaxis(np.array(null), 2, 0))


def _audit(subjects: Subjects, name: str, seed: int) -> Scores:
    features = [[confound(sets[0].samples, name)] for sets in subjects]
    return _scores(subjects, features, seed, DECODER).mean()


def _one_order(subjects: Subjects) -> np.ndarray:
    return np.any([list(map(one_order, sets)) for sets in subjects], axis=0)


def _prevalence(subjects: Subjects, scores: Scores, seed: int) -> Prevalence:
    """For the first region and set. The audit can only withhold, so it waits for a result."""
    found = prevalence(scores, _one_order(subjects), ALPHA)
    if not found.lower_bound[0, 0] > 0:
        return found
    position_p = _audit([sets[:1] for sets in subjects], "position", seed).p()[0, 0]
    return prevalence(scores, fails_order_audit(_one_order(subjects), position_p, ALPHA), ALPHA)


def _study(patterns: list[Dataset], rng: Generator) -> dict[str, bool]:
    """Test a target and a control. Uncorrected tests are read in the target's 4-way set."""
    subjects, seed = _coded(patterns), int(rng.integers(2**32))
    scores = _scores(
        subjects, [[p.values[:, TARGET], p.values[:, ~TARGET]] for p in patterns], seed
    )
    group, first = scores.mean(), subjects[0][0]
    differences = scores.observed[:, 0, 0] - scores.observed[:, 1, 0]
    binomial = partial(binomial_p, trials=binomial_trials(first.tested_labels), chance=first.chance)
    rejected = {
        "group, corrected": significant(group.corrected_p(), _one_order(subjects), ALPHA).any(),
        "one subject, corrected": significant(
            scores.corrected_p()[0], _one_order(subjects[:1]), ALPHA
        ).any(),
        "prevalence above 0": _prevalence(subjects, scores, seed).lower_bound[0, 0] > 0,
        "target beats control": sign_flip_test(differences, ALPHA).p <= ALPHA,
        f"{PAPER}binomial, group mean": binomial(group.observed[0, 0, 0]) <= ALPHA,
        f"{PAPER}binomial, one subject": binomial(scores.observed[0, 0, 0]) <= ALPHA,
    }
    return {test: bool(outcome) for test, outcome in rejected.items()}


def _own_orders(truth: Truth, rng: Generator) -> dict[str, bool]:
    return _study([simulate_subject(rng, random_orders(rng), truth) for _ in range(SUBJECTS)], rng)


def _sharing_orders(truths: list[Truth], rng: Generator) -> list[Dataset]:
    """As in Haxby's data, every subject has the same orders in another sequence of runs."""
    orders = random_orders(rng)
    return [simulate_subject(rng, rng.permutation(orders), truth) for truth in truths]


def _position_effects(rng: Generator) -> dict[str, bool]:
    return _study(_sharing_orders([Truth(position=1.0, censored=0.05)] * SUBJECTS, rng), rng)


def _subject_effects(rng: Generator) -> dict[str, bool]:
    subjects = []
    for _ in range(SUBJECTS):
        truth = Truth(rng.uniform(0, 0.9), position=rng.uniform(), censored=rng.uniform(0, 0.25))
        patterns = simulate_subject(rng, random_orders(rng), truth)
        gain, offset = rng.lognormal(size=VOXELS), rng.standard_normal(VOXELS)
        subjects.append(replace(patterns, values=gain * patterns.values + offset))
    return _study(subjects, rng)


def _equally_informative(rng: Generator) -> dict[str, bool]:
    differences, in_target = [], np.arange(2 * VOXELS) < VOXELS // 2
    for number in range(SUBJECTS):
        target, control = rng.uniform(0.2, 0.8, 2)
        truth = Truth(pattern=np.where(in_target, target, control), voxels=2 * VOXELS)
        patterns = simulate_subject(rng, random_orders(rng), truth)
        regions = {
            "target": patterns.values[:, in_target],
            "control": patterns.values[:, ~in_target],
        }
        _, means = at_equal_size(regions, category_sets(patterns, SETS[:1], str(number)), 5, 0)
        differences.append(means[0, 0] - means[1, 0])
    test = sign_flip_test(np.array(differences), ALPHA)
    return {"target beats control": test.p <= ALPHA, "interval lies below 0": test.high < 0}


def _half_of_people(rng: Generator) -> dict[str, bool]:
    truths = [Truth(pattern=float(has), position=1.0) for has in rng.random(SUBJECTS) < 0.5]
    patterns, seed = _sharing_orders(truths, rng), int(rng.integers(2**32))
    subjects = _coded(patterns, SETS[:1])
    scores = _scores(subjects, [[p.values] for p in patterns], seed)
    return {"prevalence above half": bool(_prevalence(subjects, scores, seed).p_majority <= ALPHA)}


def _cross_decoding(sides: int, rng: Generator) -> dict[str, bool]:
    """Give one strong pattern to this many sides, chosen at random."""
    patterns = simulate_subject(rng, np.vstack([random_orders(rng), random_orders(rng)]), Truth())
    pairs = rng.permutation([["a", "b"], ["c", "d"]])[:sides]
    signs = np.isin(patterns.samples.conditions, pairs[:, 0]) - 1.0 * np.isin(
        patterns.samples.conditions, pairs[:, 1]
    )
    values = patterns.values + np.outer(signs, rng.standard_normal(VOXELS))
    scores = _scores(_coded([patterns], [CROSSED]), [[values]], int(rng.integers(2**32)))
    return {"cross-decoding, one subject": bool(scores.corrected_p() <= ALPHA)}


def _moving(motion: float, rng: Generator) -> dict[str, bool]:
    subjects = _coded([simulate_subject(rng, random_orders(rng), Truth(motion=motion))])
    audit = _audit(subjects, "motion", int(rng.integers(2**32)))
    return {"motion audit, one subject": bool((audit.corrected_p() <= ALPHA).any())}


NO_PATTERN = "No region tells the conditions apart"
CASES = {
    "ROI: white noise": Case(f"{NO_PATTERN}.", False, partial(_own_orders, Truth(0.0))),
    "ROI: autocorrelated noise": Case(
        f"{NO_PATTERN}, and the noise is AR(1) at 0.6.", False, partial(_own_orders, Truth())
    ),
    "ROI: shared orders": Case(
        f"{NO_PATTERN}; subjects share {RUNS} orders, each position in the run has a pattern, and "
        "some blocks are censored.",
        False,
        _position_effects,
    ),
    "ROI: subject effects": Case(
        f"{NO_PATTERN}; subjects differ in gain, offset, noise, position effects and censoring.",
        False,
        _subject_effects,
    ),
    "ROI: equal regions": Case(
        "Per voxel, the target and a control of three times its size are equally informative.",
        False,
        _equally_informative,
    ),
    "ROI: half of people, with position effects": Case(
        "Half of people have a strong pattern; all share their orders and have position effects.",
        False,
        _half_of_people,
    ),
    "ROI: one-sided pattern": Case(
        "Only the training or only the test conditions differ.", False, partial(_cross_decoding, 1)
    ),
    "ROI: unrelated motion": Case(
        "The head moves regardless of the condition.", False, partial(_moving, 0.0)
    ),
    "ROI: planted pattern": Case(
        "The target holds a pattern of 0.25 noise SD in everyone.",
        True,
        partial(_own_orders, Truth(pattern=0.25 * TARGET)),
    ),
    "ROI: shared pattern": Case(
        "The training and the test conditions differ by one pattern.",
        True,
        partial(_cross_decoding, 2),
    ),
    "ROI: planted motion": Case(
        "The conditions move the head by 0.7 noise SD.", True, partial(_moving, 0.7)
    ),
}
