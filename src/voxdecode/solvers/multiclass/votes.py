"""One-vs-one votes, and which close decisions could change their outcome."""

from typing import NamedTuple

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.solvers.compiled.jit import LEAN, cached
from voxdecode.solvers.compiled.simd import LANES, aligned

compiled = cached(**LEAN)


class Ballot(NamedTuple):
    """Test samples lie in slots, of which each LANES are a tile from one fold."""

    pairs: Ints  # (pair, 2) classes
    decisions: Floats  # (pair, slot): above 0 for the pair's first class
    sure: Ints  # (class, slot): votes, in units that leave room to break ties
    possible: Ints
    leader: Ints  # (slot,): the highest of `sure`


def blank_ballot(classes: int, tiles: int) -> Ballot:
    pairs = np.argwhere(np.arange(classes)[:, None] < np.arange(classes)).astype(np.uint32, "C")
    sure, possible = np.zeros((2, classes, tiles * LANES), np.int32)
    leader = np.zeros(tiles * LANES, np.int32)
    return Ballot(pairs, aligned(len(pairs), tiles * LANES), sure, possible, leader)


@compiled
def count(ballot: Ballot, margin: float) -> None:
    """Tally the votes, if decisions may be off by ``margin``. Ties go to the first class.

    The leading class is ``-leader % classes``.
    """
    classes, slots = ballot.sure.shape
    for own in range(classes):
        for slot in range(slots):
            ballot.sure[own, slot] = ballot.possible[own, slot] = -own
    for pair in range(len(ballot.pairs)):
        first, second = ballot.pairs[pair, 0], ballot.pairs[pair, 1]
        decisions = ballot.decisions[pair]
        _add_votes(decisions, margin, classes, ballot.sure[first], ballot.possible[second])
        _add_votes(decisions, -margin, classes, ballot.possible[first], ballot.sure[second])
    for own in range(classes):
        for slot in range(slots):
            ballot.leader[slot] = max(ballot.sure[own, slot], ballot.leader[slot] if own else 0)


@compiled
def _add_votes(decisions: Floats, bar: float, unit: int, above: Ints, below: Ints) -> None:
    for slot in range(len(decisions)):
        won = unit * (decisions[slot] > bar)
        above[slot] += won
        below[slot] += unit - won


@compiled
def find_doubts(ballot: Ballot, margin: float, folds: Ints, wanted: Bools) -> None:
    """Mark each (pair, fold) with a close decision about a class that could still win a race."""
    count(ballot, margin)
    for pair in range(len(wanted)):
        for fold in range(wanted.shape[1]):
            wanted[pair, fold] = False
    for tile in range(len(folds)):
        for slot in range(tile * LANES, (tile + 1) * LANES):
            bar, rivals = ballot.leader[slot], 0
            for votes in ballot.possible[:, slot]:
                rivals += votes >= bar
            for pair in range(len(ballot.pairs) if rivals > 1 else 0):
                first, second = ballot.pairs[pair, 0], ballot.pairs[pair, 1]
                in_race = max(ballot.possible[first, slot], ballot.possible[second, slot]) >= bar
                wanted[pair, folds[tile]] |= in_race & (abs(ballot.decisions[pair, slot]) <= margin)
