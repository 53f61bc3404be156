"""The permutations of each split's null.

A shuffle may only exchange what its null hypothesis makes exchangeable. Freer ones break up the
people, cohorts, studies or sites, whose effects the real labels keep, and so reject when nothing
is there. Each function returns (permutation, sample): the sample whose target each sample takes.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from voxdecode.across.kinship import cohorts, families, site_mixes
from voxdecode.arrays import Ints
from voxdecode.data.groups import Groups, codes, contents
from voxdecode.seeds import generator

Streams = Sequence[np.random.Generator]


def permutations(samples: Groups, split: str, seed: int, numbers: Iterable[int]) -> Ints:
    return shuffle(samples, split, [generator(seed, "permutation", split, n) for n in numbers])


def shuffle(samples: Groups, split: str, rngs: Streams) -> Ints:
    """Draw one of the split's permutations from each stream."""
    if split == "image":
        return exchange(codes(samples.sites), [], rngs)
    if split in ("subject", "site"):
        people, places = codes(samples.subjects), codes(samples.studies, samples.sites)
        if samples.one_target_each(people):  # then people with unequal numbers of maps can swap
            return exchange_whole(people, _where(people, places), [], rngs)
        return exchange(places, [people], rngs)
    contrasts, people = codes(samples.contrasts), cohorts(samples)
    studies = _where(contrasts, codes(samples.studies))
    siblings, family = codes(studies, people), families(studies, people)
    kinds = site_mixes(codes(samples.sites), siblings)
    return exchange_whole(contrasts, kinds, [siblings, family], rngs)


def scrambles(samples: Groups, seed: int, count: int) -> Ints:
    """Deal the targets freely among all contrasts."""
    rngs = [generator(seed, "scramble", number) for number in range(count)]
    return exchange_whole(codes(samples.contrasts), np.zeros(len(samples), int), [], rngs)


def exchange(kinds: Ints, levels: Sequence[Ints], rngs: Streams) -> Ints:
    """Shuffle units of one kind within nested blocks, which `levels` number from the innermost.

    Whole blocks change places too, with those of equal contents in the same larger block.
    """
    shapes = [kinds]
    for blocks in levels:
        shapes.append(contents(blocks, shapes[-1]))

    def arranged(places: Sequence[np.ndarray]) -> Ints:
        return np.lexsort([key for pair in zip(places, shapes, strict=True) for key in pair])

    takers = arranged([np.arange(len(kinds)), *levels])
    givers = np.empty((len(rngs), len(kinds)), np.int32)
    for row, rng in zip(givers, rngs, strict=True):
        orders = [rng.permutation(blocks.max() + 1)[blocks] for blocks in levels]
        row[takers] = arranged([rng.random(len(kinds)), *orders])
    return givers


def exchange_whole(owners: Ints, kinds: Ints, levels: Sequence[Ints], rngs: Streams) -> Ints:
    """Like `exchange`, but the units are the samples' owners, such as contrasts or people.

    An owner's samples take the giver's in turn, repeating at need.
    """
    _, first, owners, sizes = np.unique(
        owners, return_index=True, return_inverse=True, return_counts=True
    )
    givers = exchange(kinds[first], [blocks[first] for blocks in levels], rngs)[:, owners]
    by_owner, starts = np.argsort(owners, kind="stable"), np.cumsum(sizes) - sizes
    turn = np.argsort(by_owner) - starts[owners]
    return by_owner[starts[givers] + turn % sizes[givers]].astype(np.int32)


def _where(owners: Ints, places: Ints) -> Ints:
    """Give owners one number if they are found in the same places, whose effects they share."""
    _, first, pairs = np.unique(codes(owners, places), return_index=True, return_inverse=True)
    return contents(owners[first], places[first])[pairs]
