"""A run's events, and the blocks that they form."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from voxdecode.arrays import Bools, Floats, Ints, Strings
from voxdecode.errors import InputError
from voxdecode.inputs.audited import Features, audited_cells, features
from voxdecode.inputs.names import MISSING, name_key, unify
from voxdecode.inputs.tables import read_table

REST = ("rest", "baseline", "fixation")  # not conditions, unless a category set names them
BLOCK_GAP = 4.0  # seconds; events of one condition that are closer form one block
SHORTEST_BLOCK = 8.0  # seconds; anything shorter is a trial, whose response overlaps the next
MOST = 0.75
LONG_STREAK = 4  # trials, on average; a random order of two conditions has 2
ROUNDING = 1e-6  # seconds


@dataclass(frozen=True)
class Events:
    """In order of onset. Times are seconds."""

    onsets: Floats
    durations: Floats
    conditions: Strings
    features: Features = field(default_factory=dict)  # for the audit
    untimed: tuple[str, ...] = ()  # the conditions of the file's rows that have no onset

    def __getitem__(self, rows: Ints | Bools) -> "Events":
        own = {key: values[rows] for key, values in self.features.items()}
        parts = self.onsets[rows], self.durations[rows], self.conditions[rows]
        return Events(*parts, own, self.untimed)

    def __len__(self) -> int:
        return len(self.onsets)

    def respelled(self, known: Sequence[str]) -> "Events":
        return replace(self, conditions=np.array(unify(self.conditions, known), dtype=str))

    def covers(self, times: Floats) -> Bools:
        """Return (event, time). An event holds its onset, and not its end."""
        since_onset = times - self.onsets[:, None] + ROUNDING
        return (since_onset >= 0) & (since_onset < self.durations[:, None])

    def among(self, conditions: Collection[str]) -> Bools:
        return np.isin(self.conditions, list(conditions))


def read_events(
    path: str, column: str = "trial_type", known: Sequence[str] = (), audit: Sequence[str] = ()
) -> Events:
    """Read the rows that have an onset and a condition, spelled as in `known` if it is there."""
    table = read_table(path, ["onset", "duration", column])
    ignored = {*MISSING, *REST} - set(map(name_key, known))
    table = table.take(i for i, name in enumerate(table[column]) if name_key(name) not in ignored)
    onsets, durations = table.numbers("onset"), table.numbers("duration")
    if (durations < 0).any():
        place = table.place(int(np.argmax(durations < 0)))
        raise InputError(f"{place}: 'duration' is negative. Write seconds, or n/a.")
    conditions = np.array(unify(table[column], known), dtype=str)
    durations = _filled(durations, conditions, np.isin(conditions, known))
    audited: Features = {}
    for name, cells in audited_cells(table, audit).items():
        audited |= features(name, cells)
    events = Events(onsets, durations, conditions, audited, tuple(conditions[np.isnan(onsets)]))
    timed = np.flatnonzero(np.isfinite(onsets))
    # A row that was logged twice is one event.
    distinct = {(onsets[i], events.conditions[i], durations[i]): i for i in timed}
    return events[np.array([distinct[key] for key in sorted(distinct)], dtype=int)]


def _filled(durations: Floats, conditions: Strings, is_wanted: Bools) -> Floats:
    """An n/a takes the median of its condition, or else of the wanted ones, or else is brief."""
    filled, given = np.nan_to_num(durations), np.isfinite(durations)
    for row in np.flatnonzero(~given & is_wanted):
        alike = given & (conditions == conditions[row])
        if (peers := alike if alike.any() else given & is_wanted).any():
            filled[row] = np.median(durations[peers])
    return filled


def block_numbers(events: Events, wanted: Collection[str], gap: float = BLOCK_GAP) -> Ints:
    """Number each event's block, in order of onset.

    A wanted condition ends the block of another. Other events, such as button presses, do not.
    """
    numbers: list[int] = []
    ends: list[float] = []
    latest: dict[str | None, tuple[str, int]] = {}
    for onset, duration, name in zip(
        events.onsets, events.durations, events.conditions, strict=True
    ):
        stream = None if name in wanted else name
        previous, number = latest.get(stream, (None, 0))
        if previous != name or onset - ends[number] > gap - ROUNDING:
            number = len(ends)
            ends.append(onset)
        ends[number] = max(ends[number], onset + duration)
        latest[stream] = name, number
        numbers.append(number)
    return np.array(numbers, dtype=int)


def blocks_of(events: Events, wanted: Collection[str], gap: float = BLOCK_GAP) -> Events:
    """Join the events of each block into one."""
    numbers = block_numbers(events, wanted, gap)
    first = events[np.unique(numbers, return_index=True)[1]]
    ends = first.onsets.copy()
    np.maximum.at(ends, numbers, events.onsets + events.durations)
    return Events(first.onsets, ends - first.onsets, first.conditions)


def is_block_design(runs: Sequence[Events], wanted: Collection[str]) -> bool:
    """Tell whether most of the wanted blocks are long."""
    blocks = [blocks_of(events[events.among(wanted)], wanted) for events in runs]
    long = [length > SHORTEST_BLOCK - ROUNDING for run in blocks for length in run.durations]
    return sum(long) >= MOST * len(long)


def gap_within_blocks(trials: Events, wanted: Collection[str]) -> float | None:
    """Return the gap that joins a run's trials into blocks, or None if they are interleaved.

    Trials in long streaks, or in streaks of a set length, share their noise like a block's,
    however short or slow they are.
    """
    if is_block_design([trials], wanted):
        return BLOCK_GAP
    numbers = block_numbers(trials, wanted, np.inf)
    streaks = np.bincount(numbers)
    is_set = np.bincount(streaks)[2:].max(initial=0) >= MOST * len(streaks)
    is_long = len(trials) >= LONG_STREAK * len(streaks)
    return np.inf if is_set or (is_long and _are_planned(trials.conditions, numbers)) else None


def _are_planned(conditions: Strings, numbers: Ints) -> bool:
    """A common condition comes in long streaks by chance, but in many, and of any length."""
    streaks, counts = np.bincount(numbers), np.unique(conditions, return_counts=True)[1]
    by_chance = 1 + len(conditions) - counts @ counts / len(conditions)
    kinds = set(zip(conditions, streaks[numbers], strict=True))
    return bool(len(streaks) <= by_chance / 2 or len(kinds) == len(counts))


def planned_blocks(events: Events, wanted: Collection[str], gap: float = BLOCK_GAP) -> Events:
    """Return the wanted blocks, and those of other conditions that take turns with them.

    Cues are too short to count, and button presses fall inside wanted blocks.
    """
    blocks = blocks_of(events, wanted, gap)
    is_wanted = blocks.among(wanted)
    if not is_wanted.any():
        return blocks[is_wanted]
    own = blocks[is_wanted]
    is_long = blocks.durations >= np.median(own.durations) / 2
    is_hidden = own.covers(blocks.onsets + blocks.durations / 2).any(axis=0)
    return blocks[is_wanted | (is_long & ~is_hidden)]


def block_volumes(
    blocks: Events, times: Floats, delay: float, drop_volumes: int
) -> tuple[Ints, Ints]:
    """Return the volumes that fall in exactly one block, in time order, and the block of each.

    Each block is moved `delay` seconds later and loses its first `drop_volumes`.
    """
    inside = blocks.covers(times - delay)
    inside &= (inside.cumsum(axis=1) > drop_volumes) & (inside.sum(axis=0) == 1)
    volumes, numbers = np.nonzero(inside.T)
    return volumes, numbers
