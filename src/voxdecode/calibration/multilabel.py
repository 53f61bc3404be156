"""Calibration cases for multilabel analyses: from a drawn study's maps to its verdict."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from voxdecode.across.folds import SPLITS, groups_of, make_folds
from voxdecode.across.multilabel.crossval import CrossValidation
from voxdecode.across.multilabel.metrics import METRICS
from voxdecode.across.multilabel.nested import Training
from voxdecode.across.multilabel.scoring import SCORES
from voxdecode.calibration import multilabel_data as data
from voxdecode.calibration.case import ALPHA, Case
from voxdecode.data.groups import codes
from voxdecode.inference.coverage import coverage_doubts
from voxdecode.inference.finding import Finding
from voxdecode.inference.multilabel.agreement import agreement
from voxdecode.inference.multilabel.findings import finding
from voxdecode.inference.multilabel.prospects import deciding, prospect
from voxdecode.inference.permutation import p_values
from voxdecode.patterns.coverage import Coverage

PERMUTATIONS = 19
Draw = Callable[[Generator], data.Study]


def verdict(study: data.Study, seed: int) -> tuple[str, Finding]:
    """Return the deciding split and its finding, for ridge under the default settings."""
    known = np.packbits(~np.isnan(study.maps), axis=1)
    coverage = Coverage.of(list(known), study.maps.shape[1])
    maps = np.array(list(coverage.complete(lambda: study.maps)))
    samples, gram = study.samples.take(coverage.rows), maps @ maps.T
    splits = [split for split in SPLITS[:0:-1] if groups_of(samples, split).any()]
    folds = {split: make_folds(samples, split, seed) for split in splits}
    best = deciding((prospect(samples, s, folds[s], "auc", seed) for s in splits), ALPHA)
    how = best.split, folds[best.split], Training(), seed
    ridge = CrossValidation("ridge", gram, samples, *how, gapped=coverage.reopened(maps))
    p = p_values(*ridge.test(PERMUTATIONS))[SCORES.index("auc")]
    doubts = coverage_doubts(coverage, samples.truth, ALPHA)
    return best.split, finding(best, p, agreement(samples, gram, seed), ALPHA, PERMUTATIONS, doubts)


def decide(draw: Draw, size: float, rng: Generator, effect: bool) -> bool:
    study = draw(rng).with_processes(size if effect else 0, rng)
    split, found = verdict(study, int(rng.integers(2**32)))
    # Where each contrast has a pattern, it is true that contrasts are recognised in new people.
    is_true = study.contrasts_differ and split == "subject" and not effect
    return found.outcome == "yes" and not is_true


def papers_test(rng: Generator) -> bool:
    study = data.study_effects(rng)
    samples, gram = study.samples, study.maps @ study.maps.T
    folds = make_folds(samples, "image", 0, codes(samples.contrasts))
    ridge = CrossValidation("ridge", gram, samples, "image", folds, Training("none"), 0)
    return bool((p_values(*ridge.test(PERMUTATIONS))[: len(METRICS)] <= ALPHA).all())


def _case(design: str, draw: Draw, size: float) -> Case:
    """In a data set with an effect, each label adds a pattern of `size` noise SDs."""
    return Case(design, partial(decide, draw, size))


CASES = {
    "study-effects": Case(
        "Labels cluster by study", partial(decide, data.study_effects, 0.6), papers_test
    ),
    "shared-noise": _case("Contrasts of one GLM per person", data.shared_noise, 0.5),
    "shared-baseline": _case("Labels follow a shared baseline", data.shared_baseline, 0.5),
    "unequal-noise": _case("One condition's maps are noisier", data.unequal_noise, 0.5),
    "two-cohorts": _case("Labels follow two cohorts of a study", data.two_cohorts, 0.7),
    "recurring-people": _case("People take part in many studies", data.recurring_people, 0.6),
    "few-contrasts": _case("Four to ten contrasts", data.few_contrasts, 0.6),
    "coverage": _case("Fields of view follow the labels", data.coverage, 0.5),
    "site": _case("Most patients come from one site", data.site, 0.4),
    "studies-at-sites": _case("Sites favour some processes", data.studies_at_sites, 0.6),
    "any-maps": _case("All of these, drawn at random", data.any_maps, 0.7),
}
