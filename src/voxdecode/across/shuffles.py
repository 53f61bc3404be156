"""The permutations of each split's null.

A shuffle may only exchange what its null hypothesis makes exchangeable. Freer ones break up the
subjects or studies, whose effects the real labels keep, and so reject when nothing is there.
"""

from collections.abc import Iterable

import numpy as np

from voxdecode.across.folds import codes
from voxdecode.arrays import Ints
from voxdecode.inputs.maps.design import Design
from voxdecode.seeds import generator


def permutations(design: Design, split: str, seed: int, numbers: Iterable[int]) -> Ints:
    """Return (permutation, sample): the sample whose labels each sample takes."""
    rngs = [generator(seed, "permutation", split, number) for number in numbers]
    studies = codes(design.studies)
    if split == "image":
        everything = np.zeros_like(studies)
        return _exchange(everything, everything, rngs)
    if split == "subject":
        subjects = codes(codes(design.subjects) * len(studies) + studies)
        return _exchange(subjects, studies, rngs)
    return _exchange_contrasts(design, codes(design.contrast_studies), rngs)


def scrambles(design: Design, seed: int, count: int) -> Ints:
    """Like `permutations`, but deal the label sets freely among all contrasts."""
    rngs = [generator(seed, "scramble", number) for number in range(count)]
    return _exchange_contrasts(design, np.zeros(len(design.ids), int), rngs)


def _exchange(blocks: Ints, pools: Ints, rngs: list[np.random.Generator]) -> Ints:
    """Shuffle units within their block, and whole blocks of one size within their pool."""
    sizes = np.bincount(blocks)
    takers = np.lexsort((blocks, sizes[blocks], pools))
    givers = np.empty((len(rngs), len(blocks)), np.int32)
    for row, rng in zip(givers, rngs, strict=True):
        block_order = rng.permutation(len(sizes))[blocks]
        row[takers] = np.lexsort((rng.random(len(blocks)), block_order, sizes[blocks], pools))
    return givers


def _exchange_contrasts(design: Design, blocks: Ints, rngs: list[np.random.Generator]) -> Ints:
    """Exchange whole contrasts. A contrast's maps take the giver's in turn, repeating at need."""
    _, first, contrasts, sizes = np.unique(
        design.contrasts, return_index=True, return_inverse=True, return_counts=True
    )
    givers = _exchange(blocks[first], np.zeros_like(first), rngs)[:, contrasts]
    by_contrast, starts = np.argsort(contrasts, kind="stable"), np.cumsum(sizes) - sizes
    turn = np.argsort(by_contrast) - starts[contrasts]
    return by_contrast[starts[givers] + turn % sizes[givers]].astype(np.int32)
