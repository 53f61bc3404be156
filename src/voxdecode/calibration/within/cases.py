"""The calibration cases of ROI analyses. A list holds the values that a design is drawn from."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from voxdecode.arrays import Floats
from voxdecode.calibration.case import ALPHA, Case
from voxdecode.calibration.within.designs import BLOCKS, TRIALS, Experiment
from voxdecode.calibration.within.simulate import random_patterns, simulate
from voxdecode.calibration.within.verdict import Tested
from voxdecode.config.settings import Category, Side
from voxdecode.errors import InputError
from voxdecode.inference.sign_flip import sign_flip_test
from voxdecode.inference.zhang import binomial_p, binomial_trials
from voxdecode.within.decode import Method
from voxdecode.within.measures import ACCURACY, Measure
from voxdecode.within.scoring import Scoring, accuracies
from voxdecode.within.sweep import Draws

Choices = dict[str, Any]
ANY: Choices = {"classifier": ["svm", "ridge"], "autocorrelation": [0.2, 0.4, 0.6]}
FEW_BLOCKS = ANY | BLOCKS | {"counts": (2, 2), "subjects": [4, 6]}
MANY_TRIALS = ANY | TRIALS | {"counts": [(10, 10), (12, 12)], "runs": [4, 6]}
MESSY: Choices = {
    "subjects": [1, 3, 5],
    "position": [0, 0.5, 1],
    "missing": [0, 0.3],
    "censored": [(0,), (0.1,), (0.3, 0.05)],
}
ANY_BLOCKS = (
    FEW_BLOCKS
    | MESSY
    | {
        "counts": [(2, 2), (3, 3), (2, 2, 2), (1, 1, 1, 1)],
        "orders": ["random", "shared", "two lists", "alternating"],
        "runs": [4, 6],
    }
)
ANY_TRIALS = (
    MANY_TRIALS
    | MESSY
    | {
        "patterns": ["trial-betas", "trial-betas", "run-betas"],
        "counts": [(8, 8), (6, 12), (6, 6, 6)],
        "durations": [(1,), (0.5, 2)],
        "orders": ["random", "shared", "streaky"],
        "subjects": [1, 3],
        "runs": 6,
        "jitter": [0, 3],
    }
)


def tested(
    experiment: Experiment,
    rng: Generator,
    patterns: Floats,
    measure: Measure = ACCURACY,
    category: Category | None = None,
) -> Tested:
    scoring = Scoring(measure, Method(experiment.classifier), seed=int(rng.integers(2**32)))
    category = category or Category("all", experiment.conditions)
    return Tested.of(simulate(experiment, rng, patterns), category, scoring)


def decoded(choices: Choices, rng: Generator, effect: bool, measure: Measure = ACCURACY) -> bool:
    """Whether the verdict is "Decoded", with or without a warning."""
    experiment = Experiment.draw(rng, **choices)
    patterns = random_patterns(experiment, rng, effect)
    try:
        return tested(experiment, rng, patterns, measure).finding().found
    except InputError:  # censoring took all of a condition
        return False


def trusted(choices: Choices, sound: Choices, rng: Generator, effect: bool) -> bool:
    """Whether the outcome is `yes`. The study with an effect has the `sound` choices instead."""
    experiment = Experiment.draw(rng, **(choices | sound if effect else choices))
    study = tested(experiment, rng, random_patterns(experiment, rng, effect))
    return study.finding(with_audit=True).outcome == "yes"


def _most_people(rng: Generator, effect: bool) -> bool:
    choices = {"subjects": 8, "orders": ["random", "shared"], "position": [0, 0.3]}
    experiment = Experiment.draw(rng, **FEW_BLOCKS | choices | {"classifier": "ridge"})
    has = rng.random(experiment.subjects) < (1 if effect else rng.choice([0.1, 0.5]))
    patterns = has[:, None, None] * random_patterns(experiment, rng, 2)
    return tested(experiment, rng, patterns).in_most_people()


def cross_decoded(rng: Generator, effect: bool, measure: Measure = ACCURACY) -> bool:
    experiment = Experiment.draw(rng, **FEW_BLOCKS | {"counts": (2,) * 4, "subjects": 1, "runs": 6})
    patterns = np.tile(random_patterns(experiment, rng, 1.5)[:, :2], (1, 2, 1))
    if not effect:
        patterns[:, rng.choice([[0, 1], [2, 3]])] = 0
    crossed = Category("crossed", ["a", "b"], test=Side(["c", "d"]))
    return tested(experiment, rng, patterns, measure, crossed).finding().found


def _beats_control(rng: Generator, effect: bool) -> bool:
    experiment = Experiment.draw(rng, **FEW_BLOCKS | {"subjects": 6, "voxels": 40})
    in_target = np.arange(experiment.voxels) < 10
    patterns = random_patterns(experiment, rng, 2) * np.where(in_target | (not effect), 1, 0.3)
    differences = []
    study = tested(experiment, rng, patterns)
    for own in study.sets.values():
        target, control = (
            Draws(own.dataset.values[:, columns], [own], study.scoring, name).scores(10, range(5))
            for name, columns in {"target": in_target, "control": ~in_target}.items()
        )
        differences.append(target.mean() - control.mean())
    return sign_flip_test(np.array(differences), ALPHA).p <= ALPHA


def _binomial(rng: Generator) -> bool:
    experiment = replace(Experiment.draw(rng, **ANY_BLOCKS), subjects=1)
    (own,) = tested(experiment, rng, random_patterns(experiment, rng, 0)).sets.values()
    accuracy = accuracies(own.dataset.values, [own])[0]
    return bool(binomial_p(accuracy, binomial_trials(own.tested_labels), own.chance) <= ALPHA)


def _noise(design: str, choices: Choices, **changes: Any) -> Case:
    return Case(design, partial(decoded, choices | changes))


def _confound(design: str, choices: Choices, sound: Choices, **changes: Any) -> Case:
    return Case(design, partial(trusted, choices | changes, sound))


RANDOM = {"orders": "random"}
CASES = {
    "any-blocks": Case("Block designs at random", partial(decoded, ANY_BLOCKS), _binomial),
    "any-trials": _noise("Event-related designs at random", ANY_TRIALS),
    "unequal-durations": _noise(
        "Events of 0 and 1 s, 0.1 and 1 s, or 0.5 and 4 s",
        MANY_TRIALS,
        durations=[(0, 1), (0.1, 1), (0.5, 4)],
    ),
    "unequal-trials": _noise(
        "Own betas from 12, 12 and 2 trials",
        MANY_TRIALS,
        counts=(12, 12, 2),
        patterns="run-betas",
        table="plain",
        subjects=4,
    ),
    "unequal-censoring": _noise(
        "Up to half of one condition censored",
        FEW_BLOCKS,
        patterns=["volumes", "volumes", "trial-betas"],
        counts=(3, 3),
        censored=[(0.35, 0), (0.5, 0)],
        subjects=[1, 3],
    ),
    "unequal-blocks": _noise(
        "Blocks of 8 s and 40 s", FEW_BLOCKS, durations=(8, 40), common=0, subjects=[1, 3], runs=6
    ),
    "abab": _noise(
        "ABAB and BABA, or ABBA and BAAB", FEW_BLOCKS, orders="alternating", position=[0, 0.3]
    ),
    "lopsided-orders": _noise(
        "Three ABAB to one BABA", FEW_BLOCKS, orders="lopsided", position=[0, 0.1, 0.3]
    ),
    "two-run-betas": _noise(
        "Two betas a run", FEW_BLOCKS, counts=(4, 4), patterns="run-betas", position=[0, 0.5]
    ),
    "rare-class": _noise(
        "4 and 20 trials", MANY_TRIALS, counts=(4, 20), classifier=["svm", "logistic", "ridge"]
    ),
    "streaky-trials": _noise(
        "Fast trials that tend to repeat",
        MANY_TRIALS,
        counts=(30, 30),
        orders="streaky",
        rest=1.5,
        durations=(0.5,),
    ),
    "error-trials": _confound(
        "One list, with errors",
        MANY_TRIALS,
        RANDOM,
        orders="fixed",
        errors=[0.05, 0.15],
        jitter=[0, 2],
        position=2,
    ),
    "shared-lists": _confound(
        "Everyone's lists, with errors",
        MANY_TRIALS,
        {"position": 0},
        orders=["shared", "two lists"],
        errors=0.05,
        subjects=3,
        runs=4,
        position=3,
    ),
    "one-list-run-betas": _confound(
        "One list, a beta per run",
        MANY_TRIALS,
        RANDOM,
        orders="fixed",
        patterns="run-betas",
        runs=8,
        position=2,
    ),
    "fixed-order-betas": _confound(
        "Own betas in one order",
        FEW_BLOCKS,
        RANDOM,
        counts=(1, 1, 1),
        patterns="run-betas",
        table="onset",
        orders="fixed",
        subjects=1,
        runs=6,
        position=0.5,
    ),
    "reaction-time": _confound(
        "One response, 0.3 s longer", MANY_TRIALS, {"slower": 0}, slower=0.3, common=10
    ),
    "head-jerks": _confound(
        "Jerks in one condition", FEW_BLOCKS, {"jerks": 0}, jerks=1.5, subjects=[1, 3], runs=6
    ),
    "most-people": Case("At most half have an effect", _most_people),
    "cross-decoding": Case("A pattern on one side only", cross_decoded),
    "equal-regions": Case("A larger, equally good control", _beats_control),
}
