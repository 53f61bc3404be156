"""Nested cross-validation folds that keep each split's groups, and people, on one side.

A person's maps share their anatomy and their noise. So where contrasts, studies or sites are held
out and people recur among them, training also goes without the test people's other maps.
"""

import numpy as np

from voxdecode.arrays import Bools, Ints
from voxdecode.data.groups import Groups, codes, straddles
from voxdecode.errors import InputError
from voxdecode.seeds import generator

FOLDS = 5
SPLITS = ("image", "subject", "contrast", "study")  # from the most lenient to the strictest
TEST, UNUSED = -1, -2
# Where people recur, each fold of groups is tested in turn on each part of the people.
OUTER_PARTS, INNER_PARTS, CROSSED_INNER_FOLDS = 3, 2, 3
PART = 10  # such an inner fold is numbered PART * part + fold, with parts from 1
ENOUGH_LEFT = 0.75  # no parts are needed if this share of each training set is other people's
TARGETS_PER_FOLD = 4  # AUC compares within a fold, so it is coarse or undefined with fewer


def groups_of(samples: Groups, split: str) -> Ints:
    """Number the samples' groups: a group is never on both sides of a fold."""
    return codes(samples.column("id" if split == "image" else split))


def make_folds(
    samples: Groups, split: str, seed: int, strata: Ints | None = None, count: int | None = None
) -> Ints:
    """Return (outer fold, sample): a training sample's inner fold, `TEST` or `UNUSED`.

    Each sample is tested once. The groups of each of the `strata` are spread over the folds. By
    default those are the studies at each site, so that a held-out contrast's siblings stay in
    training, and the dealing ignores what is predicted.
    """
    groups = groups_of(samples, split)
    if groups.max() == 0:
        raise InputError(f"The split '{split}' needs two groups or more. Choose other `splits`.")
    count = count or _usual_count(samples, split, groups)
    if strata is None:
        strata = codes(samples.studies, samples.sites)
    people = groups if split == "image" else codes(samples.subjects)
    kinds = codes(samples.studies, samples.sites, samples.contrasts)
    rng = generator(seed, "folds", split)
    outer = _outer_folds(_deal(groups, strata, count, rng), people, kinds, rng)
    folds = np.full((len(outer), len(groups)), UNUSED)
    for fold, (train, test) in zip(folds, outer, strict=True):
        fold[test] = TEST
        fold[train] = _inner_folds(groups[train], strata[train], people[train], kinds[train], rng)
    return folds


def chosen_strata(samples: Groups, split: str, stratify: bool) -> Ints | None:
    """Return the strata that the key `stratify` asks for."""
    return codes(samples.contrasts) if stratify and split == "image" else None


def outer_sides(inner: Ints) -> tuple[Ints, Ints]:
    """Return the training and the test rows, for one row of `make_folds`."""
    return np.flatnonzero(inner >= 0), np.flatnonzero(inner == TEST)


def inner_sides(inner: Ints) -> list[tuple[Ints, Ints]]:
    """Return each inner fold's training and held-out rows, for one row of `make_folds`."""
    parts, folds = np.divmod(inner, PART)
    sides: list[tuple[Ints, Ints]] = []
    for number in np.unique(inner[inner >= 0]):
        part, fold = divmod(number, PART)
        train = (inner >= 0) & (folds != fold) & ((parts != part) | (part == 0))
        if train.any():
            sides.append((np.flatnonzero(train), np.flatnonzero(inner == number)))
    return sides


def shares_people(samples: Groups, folds: Ints) -> bool:
    """Tell whether anyone is both trained and tested on, as when there is only one person."""
    people = codes(samples.subjects)
    return any(np.isin(people[fold == TEST], people[fold >= 0]).any() for fold in folds)


def _usual_count(samples: Groups, split: str, groups: Ints) -> int:
    """Small designs get fewer folds, so that each has several targets to compare."""
    if split != "image" and samples.one_target_each(groups):
        targets = int(groups.max()) + 1
    elif split in ("contrast", "study"):
        targets = len(set(samples.contrasts))
    else:
        return FOLDS
    return min(FOLDS, max(2, targets // TARGETS_PER_FOLD))


def _outer_folds(
    dealt: Ints, people: Ints, kinds: Ints, rng: np.random.Generator
) -> list[tuple[Bools, Bools]]:
    def others(test: Bools) -> Bools:
        return ~np.isin(dealt, dealt[test])

    def strangers(test: Bools) -> Bools:
        return others(test) & ~np.isin(people, people[test])

    tests = [dealt == fold for fold in np.unique(dealt)]
    if any(strangers(test).sum() < ENOUGH_LEFT * others(test).sum() for test in tests):
        cells = codes(dealt, _deal(people, kinds, OUTER_PARTS, rng))
        tests = [cells == cell for cell in np.unique(cells)]
    return [(strangers(test) if strangers(test).any() else others(test), test) for test in tests]


def _inner_folds(
    groups: Ints, strata: Ints, people: Ints, kinds: Ints, rng: np.random.Generator
) -> Ints:
    if len(set(people)) == 1 or not straddles(people, groups):
        return _deal(groups, strata, FOLDS, rng)
    parts = 1 + _deal(people, kinds, INNER_PARTS, rng)
    return PART * parts + _deal(groups, strata, CROSSED_INNER_FOLDS, rng)


def _deal(groups: Ints, strata: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Deal groups to the folds like cards, one stratum after another, in random order."""
    _, first_members, groups = np.unique(groups, return_index=True, return_inverse=True)
    stratum_order = rng.permutation(strata.max() + 1)[strata[first_members]]
    deck = np.lexsort((rng.random(len(first_members)), stratum_order))
    return (np.argsort(deck) % count)[groups]
