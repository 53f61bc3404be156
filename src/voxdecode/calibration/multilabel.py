"""Calibration cases for multilabel analyses, on small designs shaped like OpenfMRI's."""

from functools import partial

import numpy as np

from voxdecode.across.folds import make_folds
from voxdecode.across.multilabel.crossval import CrossValidation
from voxdecode.across.multilabel.metrics import METRICS
from voxdecode.across.multilabel.nested import Training
from voxdecode.across.multilabel.scoring import SCORES
from voxdecode.arrays import Floats
from voxdecode.calibration.case import ALPHA, Case
from voxdecode.data.groups import codes
from voxdecode.inference.permutation import corrected_p_values, p_values
from voxdecode.inputs.maps.labelled import LabelledSamples

CONTRASTS_PER_STUDY = (1, 1, 1, 1, 2, 2, 2, 3, 3, 4)
LABELS, FEATURES, PERMUTATIONS = 4, 30, 19
# A permutation test's level does not depend on the decoder, so two cheap ones form the family.
DECODERS = (Training("unit"), Training("none"))
FAMILIES = {"verdict": slice(len(METRICS), len(SCORES)), "any label": slice(len(SCORES), None)}


def simulate(rng: np.random.Generator, **effects: float) -> tuple[LabelledSamples, Floats]:
    """Return a design whose labels cluster by study, and maps with effects of the given sizes."""
    rows, truth = [], []
    for study, contrasts in enumerate(CONTRASTS_PER_STUDY):
        subjects, tendency = rng.integers(2, 5), rng.beta(0.5, 0.7, LABELS)
        for contrast in range(contrasts):
            rows += [(study, f"{study}-{contrast}", f"{study}-{s}") for s in range(subjects)]
            truth += [rng.random(LABELS) < tendency] * subjects
    studies, contrasts, subjects = np.array(rows).T
    ids, labels = np.arange(len(rows)).astype(str), np.arange(LABELS).astype(str)
    design = LabelledSamples(
        ids, contrasts, subjects, studies, np.full(len(ids), ""), labels, np.array(truth)
    )

    maps = rng.standard_normal((len(rows), FEATURES))
    for effect, groups in {"subject": subjects, "contrast": contrasts, "study": studies}.items():
        maps += effects.get(effect, 0) * rng.standard_normal(maps.shape)[codes(groups)]
    maps += effects.get("process", 0) * design.truth @ rng.standard_normal((LABELS, FEATURES))
    return design, maps


def _ridge(
    design: LabelledSamples, maps: Floats, split: str, training: Training, seed: int
) -> tuple[Floats, Floats]:
    folds = make_folds(design, split, seed, codes(design.contrasts) if split == "image" else None)
    validation = CrossValidation("ridge", maps @ maps.T, design, split, folds, training, seed)
    return validation.test(PERMUTATIONS)


def decide(rng: np.random.Generator, effect: bool, **effects: float) -> bool:
    design, maps = simulate(rng, process=0.6 if effect else 0, **effects)
    seed, family = int(rng.integers(2**32)), FAMILIES["verdict"]
    tests = [_ridge(design, maps, "study", training, seed) for training in DECODERS]
    observed, null = (np.stack(arrays, axis=-1) for arrays in zip(*tests, strict=True))
    return bool((corrected_p_values(observed[family], null[:, family]) <= ALPHA).any())


def paper(rng: np.random.Generator, **effects: float) -> bool:
    scores = _ridge(*simulate(rng, **effects), "image", Training("none"), 0)
    return bool((p_values(*scores)[: len(METRICS)] <= ALPHA).all())


STUDY_EFFECTS = {"subject": 0.5, "study": 1.0}
CASES = {
    "study-effects": Case(
        "Labels cluster by study",
        partial(decide, **STUDY_EFFECTS),
        partial(paper, **STUDY_EFFECTS),
    ),
}
