"""Nested cross-validation folds that keep each split's groups together."""

import numpy as np

from voxdecode.arrays import Ints, Strings
from voxdecode.errors import InputError
from voxdecode.inputs.maps.design import Design
from voxdecode.seeds import generator

FOLDS = 5
SPLITS = ("image", "subject", "contrast", "study")  # from the most lenient to the strictest
TEST = -1


def codes(names: Strings | Ints) -> Ints:
    return np.unique(names, return_inverse=True)[1]


def groups_of(design: Design, split: str) -> Ints:
    """Number the samples' groups: a group is never on both sides of a fold."""
    names = (design.ids, design.subjects, design.contrasts, design.studies)
    return codes(names[SPLITS.index(split)])


def make_folds(design: Design, split: str, seed: int, stratify: bool = False) -> Ints:
    """Return (outer fold, sample): each training sample's inner fold, and -1 for a test sample.

    With fewer than five groups there are as many folds as groups. Each study's groups are spread
    over the folds, so that a held-out contrast's siblings stay in training. `stratify` spreads
    each contrast's images instead; nothing else here depends on the labels.
    """
    groups = groups_of(design, split)
    if groups.max() == 0:
        raise InputError(f"The split '{split}' needs two groups or more. Choose other `splits`.")
    strata = codes(design.contrasts if stratify and split == "image" else design.studies)
    rng = generator(seed, "folds", split)
    outer = _deal(groups, strata, rng)
    folds = np.full((outer.max() + 1, len(groups)), TEST)
    for fold, inner in enumerate(folds):
        train = outer != fold
        inner[train] = _deal(codes(groups[train]), strata[train], rng)
    return folds


def _deal(groups: Ints, strata: Ints, rng: np.random.Generator) -> Ints:
    """Deal groups to the folds like cards, one stratum after another, in random order."""
    first_members = np.unique(groups, return_index=True)[1]
    stratum_order = rng.permutation(strata.max() + 1)[strata[first_members]]
    deck = np.lexsort((rng.random(len(first_members)), stratum_order))
    return (np.argsort(deck) % FOLDS)[groups]
