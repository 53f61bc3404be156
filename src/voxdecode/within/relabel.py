"""The block null: conditions trade places among a category set's blocks, within each run.

A run's relabelling depends on the seed, the permutation, the set's conditions and the run's
planned order of conditions, and on nothing else. Runs that share an order share it, in every
subject and region, so whatever follows a block's position acts on the null as on the result.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import factorial, prod

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.seeds import generator
from voxdecode.within.categories import CategorySet
from voxdecode.within.confounds import is_timed

Order = tuple[str, ...]
# From a set and its (labelling, sample) codes to (..., labelling) accuracies.
Scorer = Callable[[CategorySet, Ints], Floats]
COINCIDENCE = 1000  # random orders that agree once in this many subjects


def null_scores(found: CategorySet, seed: int, permutations: range, score: Scorer) -> Floats:
    """Return (..., null, permutation) scores. A result must beat each of its nulls.

    A plain set has one null. In cross-decoding, a strong pattern on one side alone gives extreme
    accuracies, so each side must also pass as the tested side, with the other's true labels. For
    the training side that means decoding in reverse. That null is moved by the difference between
    the two directions' scores, so that the forward score can stand for the reverse one.
    """
    labellings = relabellings(found, seed, permutations)
    if not found.crossed:
        return score(found, labellings[0])[..., None, :]
    both, training, test = labellings
    reverse = replace(found, trained=found.tested, tested=found.trained)
    shift = score(found, found.labels[None]) - score(reverse, found.labels[None])
    return np.stack([score(found, both), score(reverse, training) + shift, score(found, test)], -2)


def relabellings(found: CategorySet, seed: int, permutations: range) -> Ints:
    """Return (null, permutation, sample) codes; if crossed, of both sides, training and test."""
    sides = [_shuffled(found, side, seed, permutations) for side in _sides(found)]
    if found.crossed:
        sides.insert(0, np.where(found.trained, *sides))
    return np.stack(sides)[..., found.samples.blocks]


def one_order(found: CategorySet) -> bool:
    """Whether the set's conditions come in one order in every run: confounded with order."""
    return is_timed(found.samples) and all(_in_one_order(found, side) for side in _sides(found))


def distinct_relabellings(*subjects: CategorySet) -> int:
    """Count the null's different outcomes for one set, in one subject or in several together.

    Renaming the classes everywhere is not a new outcome, unless it is done on one side only.
    """
    counts = []
    for sides in zip(*map(_sides, subjects), strict=True):
        runs = {
            order: found.block_labels[blocks].tolist()
            for found, side in zip(subjects, sides, strict=True)
            for order, blocks in _runs(found, side)
        }
        counts.append(prod(map(_arrangements, runs.values())))
    renamings = 1 if subjects[0].crossed else factorial(len(subjects[0].classes))
    return max(1, min(counts) // renamings)


def _sides(found: CategorySet) -> list[Bools]:
    return [found.trained, found.tested] if found.crossed else [found.trained]


def _runs(found: CategorySet, side: Bools) -> Iterator[tuple[Order, Ints]]:
    """Yield each run's whole planned order, and the indices of its blocks on this side.

    A run whose order is unknown shares it with no other.
    """
    runs, conditions = found.samples.block_runs, found.samples.block_conditions
    timed = is_timed(found.samples)
    for run in np.unique(runs[side]):
        order = conditions[runs == run].tolist() if timed else [found.subject, str(run)]
        yield tuple(order), np.flatnonzero(side & (runs == run))


def _shuffled(found: CategorySet, side: Bools, seed: int, permutations: range) -> Ints:
    shuffled = np.tile(found.block_labels, (len(permutations), 1))
    for order, blocks in _runs(found, side):
        members = sorted(set(found.samples.block_conditions[blocks].tolist()))
        rng = generator(seed, "relabelling", json.dumps([found.classes, members, order]))
        # Each permutation has its own stretch of the stream, however they are cut into jobs.
        rng.bit_generator.advance(permutations.start * len(blocks))  # type: ignore[attr-defined]
        places = rng.random((len(permutations), len(blocks))).argsort(axis=1)
        shuffled[:, blocks] = found.block_labels[blocks][places]
    return shuffled


def _in_one_order(found: CategorySet, side: Bools) -> bool:
    """With other blocks moving in between, one sequence counts only if it is no coincidence."""
    runs = [blocks for _, blocks in _runs(found, side)]
    sequences = {tuple(found.block_labels[blocks].tolist()) for blocks in runs}
    if len(sequences) > 1:
        return False
    starts = np.searchsorted(found.samples.block_runs, found.samples.block_runs)
    places = {tuple(blocks - starts[blocks]) for blocks in runs}
    return len(places) == 1 or _arrangements(sequences.pop()) ** (len(runs) - 1) > COINCIDENCE


def _arrangements(labels: Sequence[int]) -> int:
    return factorial(len(labels)) // prod(factorial(labels.count(code)) for code in set(labels))
