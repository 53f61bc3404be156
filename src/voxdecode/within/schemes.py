"""Which relabellings a subject's design justifies, and how many there are.

The choice rests on the planned orders alone, never on the patterns.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import factorial, prod

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints
from voxdecode.within.categories import CategorySet
from voxdecode.within.confounds import is_timed
from voxdecode.within.orders import Run, arrangements, is_counterbalanced, runs_of, sides

TOO_FEW, PLENTY = 20, 1000  # distinct relabellings
LONG = 12  # blocks or trials in a run, from which its order is rotated and not shuffled
AVERAGED = 8  # trials in a run's beta, from which little of their positions is left in it


class Move(StrEnum):
    SHUFFLE = "shuffle"  # the blocks' labels, freely
    ROTATE = "rotate"  # the whole sequence, or its mirror image, so that its streaks stay
    RENAME = "rename"  # the classes, so that blocks that belong together stay so


TESTS = {
    Move.SHUFFLE: "permutation of the blocks or trials within each run",
    Move.ROTATE: "rotation of each run's order of trials",
    Move.RENAME: "permutation of the conditions' names within each run",
}


@dataclass(frozen=True)
class Draw:
    """How one sequence of labels is redrawn. Runs with equal draws get equal relabellings."""

    stream: str
    sequence: tuple[int, ...]
    move: Move

    def labels(self, uniform: Floats) -> Ints:
        """Turn (permutation, turn) random numbers into as many labels."""
        sequence, length = np.array(self.sequence), len(self.sequence)
        if self.move is Move.SHUFFLE:
            return sequence[uniform.argsort(axis=1)]
        if self.move is Move.ROTATE:
            start, way = (
                (uniform[:, :1] * length).astype(int),
                np.where(uniform[:, 1:2] < 0.5, 1, -1),
            )
            return sequence[(start + way * np.arange(length)) % length]
        classes, turns = np.unique(sequence, return_inverse=True)
        return classes[uniform[:, : len(classes)].argsort(axis=1)][:, turns]

    @property
    def outcomes(self) -> int:
        if self.move is Move.SHUFFLE:
            return arrangements(self.sequence)
        return (
            len(self.sequence) if self.move is Move.ROTATE else factorial(len(set(self.sequence)))
        )

    def share(self, label: int) -> int:
        """Two classes with equal shares can trade all of their blocks."""
        if self.move is Move.ROTATE:
            return label
        count = self.sequence.count(label)
        return count if self.move is Move.SHUFFLE else min(count, 1)


@dataclass(frozen=True)
class Scheme:
    """The null of one side of one subject's category set."""

    runs: list[Run]
    draws: list[Draw]  # (run,)
    trades: list[list[int]]  # groups of runs that also trade their whole orders
    apart: bool  # whether each run is relabelled on its own

    @property
    def description(self) -> str:
        move = Counter(draw.move for draw in self.draws).most_common(1)[0][0]
        shared = "" if self.apart else " (alike in runs with one order)"
        return (
            TESTS[move] + shared + (", with the runs trading their orders" if self.trades else "")
        )

    @property
    def traded(self) -> int:
        """Count the ways to deal the orders out, as far as redrawing them does not."""
        total = 1
        for group in self.trades:
            draws = [self.draws[index] for index in group]
            repeats = Counter(Counter(draws).values())
            total *= arrangements(draws) // prod(map(factorial, repeats.values()))
        return total


def scheme(category: CategorySet, side: Bools) -> Scheme:
    """Runs with one order share its relabelling, so position acts on the null as on the result.

    Few orders then leave few relabellings. If position cannot favour the true labels, each run's
    classes are renamed on their own instead.
    """
    runs = runs_of(category, side)

    def draw(run: Run, order: Sequence[str], move: Move) -> Draw:
        members = sorted({run.order.names[place] for place in run.order.places})
        return Draw(json.dumps([category.classes, members, order]), run.order.sequence, move)

    def apart(move: Move) -> Scheme:
        own = [draw(run, [category.subject, str(run.number)], move) for run in runs]
        return Scheme(runs, own, [], apart=True)

    if not is_timed(category.samples):
        return apart(Move.SHUFFLE)
    pooled = any(run.is_pooled for run in runs)
    draws = [draw(run, run.order.names, Move.RENAME if pooled else _move(run)) for run in runs]
    classes, renamed = len(category.classes), apart(Move.RENAME)
    count = _outcomes(draws, classes)
    if count < TOO_FEW or count < min(PLENTY, _outcomes(renamed.draws, classes) + 1):
        averaged = pooled and all(len(d.sequence) >= AVERAGED * classes for d in draws)
        if averaged or is_counterbalanced(runs):
            return renamed
    return Scheme(runs, draws, _trades(runs, draws), apart=False)


def _move(run: Run) -> Move:
    """Neighbours share noise, so an order with more streaks than chance needs a null with them."""
    sequence = run.order.sequence
    if len(sequence) < max(LONG, 2 * len(set(sequence))):
        return Move.SHUFFLE
    repeats = any(sequence[k:] + sequence[:k] == sequence for k in range(1, len(sequence) // 2 + 1))
    return Move.SHUFFLE if repeats else Move.ROTATE


def _trades(runs: list[Run], draws: list[Draw]) -> list[list[int]]:
    """Group the runs of a session and task that could have had each other's orders."""
    groups = defaultdict(list)
    for index, (run, draw) in enumerate(zip(runs, draws, strict=True)):
        together = [*map(draw.sequence.index, draw.sequence)] if draw.move is Move.RENAME else []
        shape = run.order.places.tolist(), sorted(draw.sequence), together
        groups[run.setting, str(shape)].append(index)
    return [own for own in groups.values() if 1 < len({draws[i] for i in own}) < len(own)]


def _outcomes(draws: Sequence[Draw], classes: int, renaming_counts: bool = False) -> int:
    """Renaming the classes everywhere changes no score, unless it is done on one side only."""
    distinct = list(set(draws))
    alike = Counter(tuple(draw.share(label) for draw in distinct) for label in range(classes))
    renamings = 1 if renaming_counts else prod(map(factorial, alike.values()))
    return prod(draw.outcomes for draw in distinct) // renamings


def distinct_relabellings(*subjects: CategorySet) -> int:
    """Count a set's null outcomes, in one subject or in several. No p is below its inverse."""
    classes, counts = len(subjects[0].classes), []
    for own_sides in zip(*map(sides, subjects), strict=True):
        schemes = list(map(scheme, subjects, own_sides))
        linked: list[set[Draw]] = []  # the draws of subjects who share some
        for own in (set(each.draws) for each in schemes):
            joined = own.union(*(others for others in linked if others & own))
            linked = [joined, *(others for others in linked if not others & own)]
        outcomes = (_outcomes(list(draws), classes, subjects[0].crossed) for draws in linked)
        counts.append(prod(outcomes) * prod(each.traded for each in schemes))
    return max(1, min(counts))
