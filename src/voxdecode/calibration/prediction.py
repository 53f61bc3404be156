"""Classification and regression where sites, age or people's own noise could fool a test."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from voxdecode.across.prediction.crossval import Validation, cohort_folds
from voxdecode.across.prediction.models import Named
from voxdecode.across.prediction.scaling import Matrix
from voxdecode.arrays import Floats
from voxdecode.calibration.case import ALPHA, Case
from voxdecode.data.cohort import Cohort
from voxdecode.data.groups import Groups
from voxdecode.data.target import Classes, Numbers, Target
from voxdecode.inference.prediction.conditional import ConditionalTest

PERMUTATIONS, FEATURES, PEOPLE = 99, 30, 160
Study = tuple[Cohort, Floats]  # with its (sample, feature) values


def claims(draw: Callable[[Generator, bool], Study], rng: Generator, effect: bool) -> bool:
    (cohort, values), seed = draw(rng, effect), int(rng.integers(2**31))
    folds = cohort_folds(cohort, "subject", 5, seed)
    validation = Validation(Named("auto"), Matrix(values), cohort, folds)
    return ConditionalTest.run(validation.adjusted, cohort, PERMUTATIONS, seed, ALPHA).finding.found


def _patterns(rng: Generator, *causes: Any) -> Floats:
    """Give each cause, and each column of one, a random pattern of unit variance."""
    columns = np.column_stack(causes)
    return columns @ rng.standard_normal((columns.shape[1], FEATURES))


def _standard(values: Floats) -> Floats:
    return (values - values.mean()) / values.std()


def _diagnosis(rng: Generator, logits: Floats) -> Classes:
    return Classes.of("diagnosis", logits + rng.logistic(size=len(logits)) > 0)


def _sites(rng: Generator) -> tuple[Any, Floats]:
    """Unequal sites that recruit different ages, and the skewed ages in SDs."""
    count = rng.integers(3, 9)
    sites = rng.choice(count, PEOPLE, p=rng.dirichlet(np.full(count, 4)))
    return sites, _standard(
        np.exp(0.3 * (rng.standard_normal(count)[sites] + rng.normal(size=PEOPLE)))
    )


def _by_site(rng: Generator, sites: Any) -> Floats:
    return rng.standard_normal(sites.max() + 1)[sites]


def _study(
    rng: Generator, effect: bool, target: Target, sites: Any, values: Floats, **covariates: Any
) -> Study:
    """Add each site's own pattern, and perhaps the target's."""
    values = values + _patterns(rng, np.eye(sites.max() + 1)[sites])
    if effect:
        values += 0.14 * _patterns(rng, _standard(target.values))
    return Cohort(Groups.of(len(sites), site=sites), target, covariates), values


def _noise(rng: Generator, count: int = PEOPLE) -> Floats:
    return rng.standard_normal((count, FEATURES))


def age_and_site(rng: Generator, effect: bool) -> Study:
    sites, age = _sites(rng)
    target = _diagnosis(rng, 1.5 * age + _by_site(rng, sites))
    return _study(rng, effect, target, sites, _noise(rng) + _patterns(rng, age), age=age)


def curved_age(rng: Generator, effect: bool) -> Study:
    sites, age = _sites(rng)
    hump, spurt = _standard(np.exp(-(age**2))), _standard(np.tanh(3 * (age - rng.uniform(-1, 0.5))))
    target = _diagnosis(rng, hump + spurt + _by_site(rng, sites) / 2)
    values = _noise(rng) + _patterns(rng, age, hump, spurt) / 2
    return _study(rng, effect, target, sites, values, age=age)


def step_in_age(rng: Generator, effect: bool) -> Study:
    age, turn = rng.uniform(8, 40, PEOPLE), rng.uniform(13, 30)
    target = _diagnosis(rng, 1.5 * np.sign(age - turn))
    values = _noise(rng) + _patterns(rng, np.tanh((age - turn) / 2))
    return _study(rng, effect, target, np.zeros(PEOPLE, int), values, age=age)


def noisy_sites(rng: Generator, effect: bool) -> Study:
    sites, age = _sites(rng)
    roughness = _by_site(rng, sites)
    target = _diagnosis(rng, age + 1.5 * roughness)
    values = _noise(rng) * np.exp(0.5 * roughness + 0.2 * age)[:, None] + _patterns(rng, age)
    return _study(rng, effect, target, sites, values, age=age)


def rare_diagnosis(rng: Generator, effect: bool) -> Study:
    sites, age = _sites(rng)
    risk = age + _by_site(rng, sites) + rng.logistic(size=PEOPLE)
    target = Classes.of("diagnosis", risk > np.quantile(risk, 0.87))
    values = _noise(rng) * np.exp(0.3 * age)[:, None] + _patterns(rng, age)
    return _study(rng, effect, target, sites, values, age=age)


def several_covariates(rng: Generator, effect: bool) -> Study:
    sites, age = _sites(rng)
    sex, motion = (
        rng.random(PEOPLE) < 0.3,
        _standard(np.exp(0.6 * rng.normal(size=PEOPLE) - age / 4)),
    )
    causes = age, 2.0 * sex, motion, age * sex, np.log(motion + 2)
    risks = 0.6 * sum(causes) + rng.logistic(size=PEOPLE) + _by_site(rng, sites) / 2
    target = Classes.of("stage", np.digitize(risks, np.quantile(risks, [0.4, 0.75])))
    values = _noise(rng) + _patterns(rng, *causes) / 2
    return _study(rng, effect, target, sites, values, age=age, sex=sex, motion=motion)


def score_and_age(rng: Generator, effect: bool) -> Study:
    sites, age = _sites(rng)
    growth, spread = _standard(np.log(age - age.min() + 0.3)), np.exp(0.4 * np.clip(age, -2, 2))
    scatter = spread * np.exp(0.3 * _by_site(rng, sites)) * rng.exponential(size=PEOPLE)
    target = Numbers("score", growth + _by_site(rng, sites) / 2 + scatter)
    values = _noise(rng) * spread[:, None] + _patterns(rng, growth)
    return _study(rng, effect, target, sites, values, age=age)


def repeated_scans(rng: Generator, effect: bool) -> Study:
    patient = rng.permutation(50) < rng.integers(15, 30)
    people = np.arange(50).repeat(1 + rng.binomial(4, np.where(patient, 0.7, 0.2)))
    values = _noise(rng, 50)[people] + _noise(rng, len(people))
    values += 0.45 * effect * _patterns(rng, patient[people])
    target = Classes.of("diagnosis", patient[people])
    return Cohort(Groups.of(len(people), subject=people), target), values


def blocked_trials(rng: Generator, effect: bool) -> Study:
    counts = np.tile([rng.integers(2, 9), 8], 14)
    cells = np.arange(len(counts)).repeat(counts)
    people, condition = np.divmod(cells, 2)
    values = _noise(rng, 14)[people] + _noise(rng, len(cells))
    values += rng.uniform(0, 0.7) * _noise(rng, len(counts))[cells]
    values += 0.3 * effect * _patterns(rng, condition)
    return Cohort(Groups.of(len(cells), subject=people), Classes.of("task", condition)), values


def noisy_patients(rng: Generator, effect: bool) -> Study:
    patient = np.arange(100) < rng.integers(15, 50)
    values = _noise(rng, 100) * np.where(patient, rng.uniform(1, 3), 1)[:, None]
    values += 0.5 * effect * _patterns(rng, patient)
    return Cohort(Groups.of(100), Classes.of("diagnosis", patient)), values


def noisy_conditions(rng: Generator, effect: bool) -> Study:
    count = int(rng.integers(2, 7))
    mixing = rng.standard_normal((count, count)) * np.exp(0.7 * rng.normal(size=(count, 1)))
    people, condition = np.divmod(np.arange(16 * count), count)
    values = np.vstack([mixing @ _noise(rng, count) for _ in range(16)]) / mixing.std()
    values += 0.5 * effect * _noise(rng, count)[condition]
    return Cohort(Groups.of(len(people), subject=people), Classes.of("task", condition)), values


def drifting_ratings(rng: Generator, effect: bool) -> Study:
    people, time = np.arange(14).repeat(12), np.tile(np.linspace(-1.5, 1.5, 12), 14)
    ratings = rng.normal(size=14)[people] / 2 + time + rng.normal(size=len(time)) / 2
    values = _noise(rng, 14)[people] * time[:, None] + _noise(rng, 14)[people]
    values += _noise(rng, len(time)) + 0.22 * effect * _patterns(rng, ratings)
    return Cohort(Groups.of(len(time), subject=people), Numbers("pain", ratings)), values


STUDIES = {
    "age-and-site": (age_and_site, "A diagnosis that follows age and site"),
    "curved-age": (curved_age, "The same, with a hump and a spurt in age"),
    "step-in-age": (step_in_age, "Risk and maps both jump at one age"),
    "noisy-sites": (noisy_sites, "Patients come from the noisier sites"),
    "rare-diagnosis": (rare_diagnosis, "13% are patients: older, noisier people"),
    "several-covariates": (several_covariates, "Three stages; age, sex and motion interact"),
    "score-and-age": (score_and_age, "A skewed score that grows and spreads with age"),
    "repeated-scans": (repeated_scans, "Patients are scanned more often"),
    "blocked-trials": (blocked_trials, "Unequal blocks of trials that share noise"),
    "noisy-patients": (noisy_patients, "Patients are fewer and noisier, but no different"),
    "noisy-conditions": (noisy_conditions, "Conditions whose noise is unequal and shared"),
    "drifting-ratings": (drifting_ratings, "Ratings and maps both drift in each person"),
}
CASES = {name: Case(design, partial(claims, draw)) for name, (draw, design) in STUDIES.items()}
