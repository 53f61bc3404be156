"""The orders in which a category set's conditions came, run by run."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import factorial, prod

import numpy as np

from voxdecode.arrays import Bools, Ints
from voxdecode.within.categories import CategorySet
from voxdecode.within.confounds import is_timed

COINCIDENCE = 1000  # random orders that agree once in this many subjects


@dataclass(frozen=True)
class Order:
    """What was planned for a run. Runs that lost trials of one list have that list's order."""

    names: tuple[str, ...]  # (place,): every condition, in the set or not
    labels: tuple[int, ...]  # (place,): class codes, and -1 for the others

    @property
    def places(self) -> Ints:
        return np.flatnonzero(np.array(self.labels) >= 0)

    @property
    def sequence(self) -> tuple[int, ...]:
        return tuple(label for label in self.labels if label >= 0)


@dataclass(frozen=True)
class Run:
    number: int
    order: Order
    blocks: Ints  # (place,): the set's block there, or -1; a run's beta covers several places
    setting: tuple[str, str]  # session and task

    @property
    def is_pooled(self) -> bool:
        """Whether a pattern stands for several places, as a condition's beta does."""
        own = self.blocks[self.blocks >= 0].tolist()
        return len(set(own)) < len(own)


def sides(category: CategorySet) -> list[Bools]:
    """The blocks that are relabelled among themselves."""
    return [category.trained, category.tested] if category.crossed else [category.trained]


def runs_of(category: CategorySet, side: Bools) -> list[Run]:
    samples, numbers = category.samples, np.unique(category.samples.block_runs[side])
    slots = samples.slots[numbers]
    blocks = np.where((slots >= 0) & side[slots], slots, -1)
    names = np.where(slots >= 0, samples.block_conditions[slots], "").tolist()
    labels = np.where(blocks >= 0, category.block_labels[blocks], -1)
    if is_timed(samples):
        _restore_lists(names, labels)
    settings = dict(
        zip(samples.runs.tolist(), zip(samples.sessions, samples.tasks, strict=True), strict=True)
    )
    runs = []
    for row, number in enumerate(numbers.tolist()):
        end = 1 + max(place for place, name in enumerate(names[row]) if name)
        order = Order(tuple(names[row][:end]), tuple(labels[row, :end].tolist()))
        runs.append(Run(number, order, blocks[row, :end], settings.get(number, ("", ""))))
    return runs


def _restore_lists(names: list[list[str]], labels: Ints) -> None:
    """Give runs that agree too well for chance one order, with what each of them lost."""
    firsts: list[int] = []
    lists = np.arange(len(labels))
    for row, own in enumerate(labels):
        for first in firsts:
            both = (own >= 0) & (labels[first] >= 0)
            common = own[both]
            if (common == labels[first, both]).all() and arrangements(common) > COINCIDENCE:
                for place in np.flatnonzero((own >= 0) & ~both):
                    names[first][place], labels[first, place] = names[row][place], own[place]
                lists[row] = first
                break
        else:
            firsts.append(row)
    names[:], labels[:] = [names[first] for first in lists], labels[lists]


def one_order(category: CategorySet) -> bool:
    """Whether the set's conditions come in one order in every run: confounded with order."""
    if not is_timed(category.samples):
        return False
    return all(_in_one_order(runs_of(category, side)) for side in sides(category))


def _in_one_order(runs: list[Run]) -> bool:
    """With other blocks moving in between, one sequence counts only if it is no coincidence."""
    counts = _by_place([run.order.labels for run in runs])
    if np.count_nonzero(counts, axis=1).max() == 1 and counts.sum() > 2 / 3 * len(counts) * len(
        runs
    ):
        return True
    sequences = {run.order.sequence for run in runs}
    return len(sequences) == 1 and arrangements(sequences.pop()) ** (len(runs) - 1) > COINCIDENCE


def is_counterbalanced(runs: list[Run]) -> bool:
    """Whether the classes take each place, and each turn among themselves, as evenly as can be.

    No other orders give an effect of position less to decode.
    """
    by_place = _by_place([run.order.labels for run in runs])
    by_turn = _by_place([run.order.sequence for run in runs])
    is_even = all(np.ptp(counts, axis=1).max() <= 1 for counts in (by_place, by_turn))
    return is_even and len(runs) >= by_turn.shape[1]


def _by_place(orders: list[tuple[int, ...]]) -> Ints:
    """Count (place, class) over the runs, for the places that hold a class in some run."""
    counts = np.zeros((max(map(len, orders)), max(map(max, orders)) + 2), int)
    for labels in orders:
        counts[np.arange(len(labels)), labels] += 1
    return counts[counts[:, :-1].any(axis=1), :-1]


def arrangements(items: Iterable[object]) -> int:
    """Count the distinct sequences of these items."""
    counts = Counter(items).values()
    return factorial(sum(counts)) // prod(map(factorial, counts))
