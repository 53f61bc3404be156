"""Multilabel studies drawn at random, whose labels follow something other than a process."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.data.groups import Groups, codes
from voxdecode.inputs.maps.labelled import LabelledSamples

FEATURES = 40


@dataclass(frozen=True)
class Study:
    samples: LabelledSamples
    maps: Floats  # (sample, feature), with NaN outside a map's field of view
    contrasts_differ: bool = False

    def with_processes(self, size: float, rng: Generator) -> Self:
        patterns = _patterns(rng, len(self.samples.labels))
        return replace(self, maps=self.maps + size * self.samples.truth @ patterns)


def study_effects(rng: Generator) -> Study:
    study, contrast, subject = _studies(rng, rng.integers(1, 4, rng.integers(8, 12)))
    truth = _labels_by(rng, contrast, study)
    return _study(
        rng, truth, {"subject": 0.5, "study": 1}, study=study, contrast=contrast, subject=subject
    )


def shared_noise(rng: Generator) -> Study:
    """Conditions against rest and against each other, labelled by the condition in front."""
    conditions = np.eye(int(rng.integers(3, 6)))
    pairs = np.array([rng.permutation(len(conditions))[:2] for _ in range(rng.integers(4, 8))])
    weights = np.vstack([conditions, conditions[pairs[:, 0]] - conditions[pairs[:, 1]]])
    return _one_glm(rng, weights, weights > 0)


def shared_baseline(rng: Generator) -> Study:
    """Each task has its label, and all its contrasts subtract one noisy control condition."""
    tasks = int(rng.integers(2, 4))
    task = np.eye(tasks)[np.arange(rng.integers(4, 13)) % tasks]
    return _one_glm(rng, np.hstack([np.eye(len(task)), -rng.uniform(1, 2) * task]), task > 0)


def unequal_noise(rng: Generator) -> Study:
    """The conditions activate the same pattern, but one is estimated from fewer trials."""
    rare = np.arange(rng.integers(2, 5)) == 0
    study = _one_glm(rng, np.diag(1 + rng.uniform(0.5, 2) * rare), rare[:, None])
    return replace(study, maps=study.maps + _patterns(rng, 1))


def two_cohorts(rng: Generator) -> Study:
    cohort, contrast, subject = _studies(rng, rng.integers(3, 7, 2), people=(5, 9))
    if rng.random() < 0.5:
        contrast = codes(cohort, contrast % 3)  # equally many, so that people can change places
    truth = cohort[:, None] == [0, 1]
    return _study(
        rng, truth, {"subject": rng.uniform(0.3, 0.8)}, contrast=contrast, subject=subject
    )


def recurring_people(rng: Generator) -> Study:
    """Two or three pools of people take part in the studies, and each pool favours some labels."""
    study, contrast, subject = _studies(rng, np.ones(rng.integers(10, 15), int), people=(4, 6))
    pool = study % rng.integers(2, 4)
    subject = codes(pool, subject - subject[np.searchsorted(study, study)])
    truth = _labels_by(rng, contrast, pool)
    return _study(rng, truth, {"subject": 1}, study=study, contrast=contrast, subject=subject)


def few_contrasts(rng: Generator) -> Study:
    _, contrast, subject = _studies(rng, [rng.integers(4, 11)], people=(6, 11))
    truth = contrast[:, None] % 2 == 0
    effects = {"subject": 0.5, "contrast": rng.choice([0, 0.3])}
    return _study(rng, truth, effects, contrast=contrast, subject=subject)


def coverage(rng: Generator) -> Study:
    study, contrast, subject = _studies(rng, np.ones(rng.integers(12, 17), int))
    truth = study[:, None] % 2 == [0, 1]
    return _cropped(rng, _study(rng, truth, {}, study=study, contrast=contrast, subject=subject))


def site(rng: Generator) -> Study:
    count = rng.integers(40, 80)
    site, shares = rng.integers(rng.integers(2, 5), size=count), rng.uniform(0.1, 0.3, 4)
    contrast = (rng.random(count) < shares[site]) ^ (site % 2 == 0)
    return _study(
        rng, contrast[:, None], {"site": rng.uniform(0.3, 1)}, contrast=contrast, site=site
    )


def studies_at_sites(rng: Generator) -> Study:
    study, contrast, subject = _studies(rng, np.ones(rng.integers(14, 20), int))
    columns = {"study": study, "contrast": contrast, "subject": subject, "site": study % 2}
    return _study(rng, _labels_by(rng, contrast, study % 2), {"site": 1, "study": 0.3}, **columns)


def any_maps(rng: Generator) -> Study:
    studies = rng.choice([1, 2, 4, 8, 12])
    contrasts = rng.integers(1 + 4 // studies, 3 + 12 // studies, studies)
    study, contrast, subject = _studies(rng, contrasts, people=(2 + 4 // studies, 5 + 6 // studies))
    if rng.random() < 0.3:
        subject %= max(6, subject.max() // 2)  # people recur
    sites = rng.integers(1, 4)
    site = rng.choice([study, subject]) % sites
    truth = _labels_by(rng, contrast, rng.choice([study, study % sites]))
    effects = {name: rng.choice([0, 0.4, 0.8]) for name in ("subject", "contrast", "study", "site")}
    drawn = _study(rng, truth, effects, study=study, contrast=contrast, subject=subject, site=site)
    kept = rng.random(len(truth)) > rng.choice([0, 0.1])
    drawn = replace(drawn, samples=drawn.samples.take(kept), maps=drawn.maps[kept])
    return _cropped(rng, drawn) if rng.random() < 0.3 else drawn


def _patterns(rng: Generator, count: int) -> Floats:
    return rng.standard_normal((count, FEATURES))


def _studies(rng: Generator, contrasts: Any, people: tuple[int, int] = (2, 5)) -> Ints:
    """Return each map's study, contrast and subject. A study's people do all its contrasts."""
    rows = [
        (study, contrast, subject)
        for study, count in enumerate(contrasts)
        for subject in range(rng.integers(*people))
        for contrast in range(count)
    ]
    study, contrast, subject = np.transpose(rows)
    return np.array([study, codes(study, contrast), codes(study, subject)])


def _labels_by(rng: Generator, contrast: Ints, group: Ints) -> Bools:
    """Draw each contrast's labels. Each group of contrasts favours some."""
    count = rng.integers(2, 5)
    tendency = rng.beta(0.6, 0.8, (group.max() + 1, count))[group]
    return rng.random((contrast.max() + 1, count))[contrast] < tendency


def _study(rng: Generator, truth: Bools, effects: dict[str, Any], **columns: Any) -> Study:
    """Make maps of noise, plus a pattern of the given size for each subject, site and so on."""
    groups = Groups.of(len(truth), **columns)
    maps = _patterns(rng, len(truth))
    for name, size in effects.items():
        maps += size * _patterns(rng, len(truth))[codes(groups.column(name))]
    labels = np.arange(truth.shape[1]).astype(str)
    samples = LabelledSamples(**vars(groups), labels=labels, truth=truth)
    return Study(samples, maps, bool(effects.get("contrast")))


def _one_glm(rng: Generator, weights: Floats, labels: Bools) -> Study:
    """Apply (contrast, condition) weights to each person's noise."""
    _, contrast, subject = _studies(rng, [len(weights)], people=(6, 13))
    betas = [_patterns(rng, weights.shape[1]) for _ in range(subject.max() + 1)]
    study = _study(rng, labels[contrast], {}, contrast=contrast, subject=subject)
    return replace(study, maps=np.vstack(weights @ np.array(betas)))


def _cropped(rng: Generator, study: Study) -> Study:
    """Maps with the first label lack some of a pattern that all share. One map lacks most."""
    lost = study.samples.truth[:, 0] * rng.integers(2, FEATURES // 4)
    lost[rng.integers(len(lost))] = rng.integers(FEATURES // 2, FEATURES)
    maps = study.maps + 1 + _patterns(rng, 1) / 2
    return replace(study, maps=np.where(np.arange(FEATURES) < lost[:, None], np.nan, maps))
