"""Calibration cases for multilabel analyses, on small designs shaped like OpenfMRI's."""

from functools import partial

import numpy as np

from voxdecode.across.folds import codes, make_folds
from voxdecode.across.multilabel.crossval import CrossValidation
from voxdecode.across.multilabel.metrics import METRICS
from voxdecode.across.multilabel.nested import Training
from voxdecode.across.multilabel.scoring import SCORES
from voxdecode.arrays import Floats
from voxdecode.calibration.case import ALPHA, PAPER, Case
from voxdecode.inference.permutation import corrected_p_values, p_values
from voxdecode.inputs.maps.design import Design

CONTRASTS_PER_STUDY = (1, 1, 1, 1, 2, 2, 2, 3, 3, 4)
LABELS, FEATURES, PERMUTATIONS = 4, 30, 19
# A permutation test's level does not depend on the decoder, so two cheap ones form the family.
DECODERS = (Training("unit"), Training("none"))
FAMILIES = {"verdict": slice(len(METRICS), len(SCORES)), "any label": slice(len(SCORES), None)}
GROUPED = ("subject", "contrast", "study")


def simulate(rng: np.random.Generator, **effects: float) -> tuple[Design, Floats]:
    """Return a design whose labels cluster by study, and maps with effects of the given sizes."""
    rows, truth = [], []
    for study, contrasts in enumerate(CONTRASTS_PER_STUDY):
        subjects, tendency = rng.integers(2, 5), rng.beta(0.5, 0.7, LABELS)
        for contrast in range(contrasts):
            rows += [(study, f"{study}-{contrast}", f"{study}-{s}") for s in range(subjects)]
            truth += [rng.random(LABELS) < tendency] * subjects
    studies, contrasts, subjects = np.array(rows).T
    ids, labels = np.arange(len(rows)).astype(str), np.arange(LABELS).astype(str)
    design = Design(ids, contrasts, subjects, studies, labels, np.array(truth))

    maps = rng.standard_normal((len(rows), FEATURES))
    for effect, groups in {"subject": subjects, "contrast": contrasts, "study": studies}.items():
        maps += effects.get(effect, 0) * rng.standard_normal(maps.shape)[codes(groups)]
    maps += effects.get("process", 0) * design.truth @ rng.standard_normal((LABELS, FEATURES))
    return design, maps


def rejections(
    rng: np.random.Generator, splits: tuple[str, ...], **effects: float
) -> dict[str, bool]:
    design, maps = simulate(rng, **effects)
    seed, gram = int(rng.integers(2**32)), maps @ maps.T

    def ridge(split: str, training: Training) -> CrossValidation:
        folds = make_folds(design, split, seed, stratify=True)
        return CrossValidation("ridge", gram, design, split, folds, training, seed)

    observed, null = ridge("image", Training("none")).test(PERMUTATIONS)
    found = {f"{PAPER}images held out": (p_values(observed, null)[: len(METRICS)] <= ALPHA).all()}
    for split in splits:
        tests = [ridge(split, training).test(PERMUTATIONS) for training in DECODERS]
        observed, null = (np.stack(arrays, axis=-1) for arrays in zip(*tests, strict=True))
        for name, family in FAMILIES.items():
            p = corrected_p_values(observed[family], null[:, family])
            found[f"{name}, {split} split"] = (p <= ALPHA).any()
    return {test: bool(rejected) for test, rejected in found.items()}


CASES = {
    "maps: white noise": Case(
        "The maps are independent noise.", False, partial(rejections, splits=GROUPED)
    ),
    "maps: subject effects": Case(
        "A subject's maps resemble each other, whatever their labels.",
        False,
        partial(rejections, splits=GROUPED, subject=1.0),
    ),
    "maps: study effects": Case(
        "A study's maps, and a subject's, resemble each other, whatever their labels.",
        False,
        partial(rejections, splits=GROUPED, subject=0.5, study=1.0),
    ),
    "maps: contrast effects": Case(
        "Each contrast and study has its own pattern, unrelated to its labels.",
        False,
        partial(rejections, splits=("contrast", "study"), contrast=1.0, study=0.5),
    ),
    "maps: planted processes": Case(
        "Each label adds its own pattern, on top of subject and study effects.",
        True,
        partial(rejections, splits=GROUPED, process=0.6, subject=0.5, study=0.3),
    ),
}
