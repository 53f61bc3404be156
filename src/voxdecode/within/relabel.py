"""The block null: conditions trade places among a category set's blocks, within each run.

`schemes` says how. A relabelling depends on the seed, the permutation, the set's conditions and
the planned orders, so it is the same in every region.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.seeds import generator
from voxdecode.within.categories import CategorySet
from voxdecode.within.measures import ACCURACY, Measure
from voxdecode.within.orders import one_order, sides
from voxdecode.within.schemes import scheme

# From a set and its (labelling, sample) codes to (..., labelling) scores.
SetScore = Callable[[CategorySet, Ints], Floats]


def null_scores(
    category: CategorySet,
    seed: int,
    permutations: range,
    score: SetScore,
    measure: Measure = ACCURACY,
) -> Floats:
    """Return (..., null, permutation) scores. A result must beat each of its nulls.

    A plain set has one null. In cross-decoding, a strong pattern on one side alone gives extreme
    scores, so each side must also pass as the tested side, with the other's true labels. For
    the training side that means decoding in reverse. That null is moved by the difference between
    the two directions' scores, so that the forward score can stand for the reverse one.
    """
    centre = measure.chance(len(category.classes))

    def null(decoded: CategorySet, labellings: Ints) -> Floats:
        scores, factor = score(decoded, labellings), widening(decoded, labellings, measure)
        return scores if (factor == 1).all() else centre + (scores - centre) * factor

    labellings, truth = relabellings(category, seed, permutations), category.labels[None]
    if not category.crossed:
        return null(category, labellings[0])[..., None, :]
    both, training, test = labellings
    reverse = replace(category, trained=category.tested, tested=category.trained)
    shift = score(category, truth) - score(reverse, truth)
    nulls = [null(category, both), null(reverse, training) + shift, null(category, test)]
    return np.stack(nulls, axis=-2)


def widening(category: CategorySet, labellings: Ints, measure: Measure = ACCURACY) -> Floats:
    """Return by how much the true labels' score varies more than each labelling's.

    If one condition's blocks are shorter, or more censored, it has few samples and a score
    scatters widely. Relabelling evens the counts out, and would make that scatter look rare.
    """
    tested = category.tested[category.samples.blocks]
    labels = np.vstack([category.labels, labellings])[:, tested]
    runs = category.samples.runs[tested]
    shape = len(labels), runs.max() + 1, len(category.classes)
    cells = (np.arange(len(labels))[:, None] * shape[1] + runs) * shape[2] + labels
    spreads = measure.spread(np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape))
    return np.maximum(spreads[0] / spreads[1:], 1).round(9)


def relabellings(category: CategorySet, seed: int, permutations: range) -> Ints:
    """Return (null, permutation, sample) codes; if crossed, of both sides, training and test.

    A subject with one order keeps the true labels, and so adds nothing to a group's test.
    """
    if one_order(category):
        codes = [np.tile(category.block_labels, (len(permutations), 1)) for _ in sides(category)]
    else:
        codes = [_relabelled(category, side, seed, permutations) for side in sides(category)]
    if category.crossed:
        codes.insert(0, np.where(category.trained, *codes))
    return np.stack(codes)[..., category.samples.blocks]


def _relabelled(category: CategorySet, side: Bools, seed: int, permutations: range) -> Ints:
    def uniform(count: int, *purpose: str | int) -> Floats:
        rng = generator(seed, *purpose)
        # Each permutation has its own stretch of the stream, however they are cut into jobs.
        rng.bit_generator.advance(permutations.start * count)  # type: ignore[attr-defined]
        return rng.random((len(permutations), count))

    own = scheme(category, side)
    drawn = {d: d.labels(uniform(len(d.sequence), "relabelling", d.stream)) for d in set(own.draws)}
    sequences = [drawn[draw] for draw in own.draws]
    for group in own.trades:
        stream = "orders", category.subject, *category.classes, str(own.runs[group[0]].number)
        dealt = uniform(len(group), *stream).argsort(axis=1)
        offered = np.stack([sequences[index] for index in group])
        for index, taken in zip(group, dealt.T, strict=True):
            sequences[index] = offered[taken, np.arange(len(permutations))]
    codes = np.tile(category.block_labels, (len(permutations), 1))
    for run, sequence in zip(own.runs, sequences, strict=True):
        blocks = run.blocks[run.order.places]
        codes[:, blocks[blocks >= 0]] = sequence[:, blocks >= 0]
    return codes
