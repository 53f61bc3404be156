"""Whether events and volumes are on one clock.

One run may have been cut short, or have gone on after its task. A wrong unit or repetition time
shows in most of a subject's runs.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from voxdecode.arrays import Bools, Floats
from voxdecode.inputs.bold.events import Events
from voxdecode.inputs.bold.runs import Run
from voxdecode.inputs.tables import as_number, read_table
from voxdecode.words import counted

MOST_OUTSIDE = 0.1  # the share of its events that the usual run may miss
LONG_IDLE = 60.0  # seconds after the last event
LONG_EVENT = 10.0  # seconds; milliseconds give more for anything that can be perceived
IN_SECONDS = "Write onsets and durations in seconds from the start of the run"


@dataclass(frozen=True)
class Clock:
    run: Run
    times: Floats  # of the volumes
    events: Events  # all, also those outside the run
    header_time: float  # the repetition time in the image's header, or 0

    @property
    def end(self) -> float:
        return float(self.times[-1])

    @property
    def outside(self) -> Bools:
        """Mark the events that start after the run, or are long over when it starts."""
        ends = self.events.onsets + self.events.durations
        return (self.events.onsets >= self.end) | (ends < min(self.times[0], 0) - LONG_EVENT)

    @cached_property
    def last_onset(self) -> float:
        return float(np.nanmax(self._rows[0], initial=0))

    @cached_property
    def last_end(self) -> float:
        return float(np.nanmax(self._rows[0] + self._rows[1], initial=0))

    @cached_property
    def _rows(self) -> tuple[Floats, Floats]:
        """Rest counts here, so a row of it can vouch for a long idle time."""
        if (self.events.onsets + self.events.durations > self.end - LONG_IDLE).any():
            return self.events.onsets, self.events.durations
        table = read_table(self.run.events, ["onset", "duration"])
        cells = [list(map(as_number, table[name])) for name in ("onset", "duration")]
        onsets, durations = np.array(cells, dtype=float)
        return onsets, np.nan_to_num(durations)

    @property
    def is_idle(self) -> bool:
        return len(self.events) > 0 and self.end - self.last_end > max(LONG_IDLE, self.end / 4)

    @property
    def header_disagrees(self) -> bool:
        """A header's 1 is too often a default to count."""
        is_known = self.header_time not in (0, 1) and not self.run.volume_timing
        return is_known and abs(self.header_time / self.run.repetition_time - 1) > 0.02

    def among(self, wanted: Collection[str]) -> Bools:
        """If the config names no conditions, all are wanted."""
        return self.events.among(wanted or self.events.conditions)

    def described(self) -> str:
        step = "by VolumeTiming" if self.run.volume_timing else f"of {self.run.repetition_time:g} s"
        other = f"; the header says {self.header_time:g} s" if self.header_disagrees else ""
        return f"a run of {self.end:g} s ({len(self.times)} volumes {step}{other})"


def clock_problems(clocks: Sequence[Clock], wanted: Collection[str]) -> Iterator[str]:
    """Yield what cannot be right in one subject's runs."""
    clocks = [clock for clock in clocks if len(clock.events)]
    own = [(clock, cause) for clock in clocks if (cause := _impossible(clock, wanted))]
    for clock, cause in own:
        yield f"{clock.run.events}: {cause}"
    for judge in () if own else (_overruns, _ends_early):
        causes = [(clock, cause) for clock in clocks if (cause := judge(clock))]
        if 2 * len(causes) > len(clocks):
            clock, cause = causes[0]
            yield f"{clock.run.events} (as in {len(causes)} of {len(clocks)} runs): {cause}"


def clock_notes(clocks: Sequence[Clock], wanted: Collection[str]) -> Iterator[str]:
    """Yield what is merely odd: one line for each kind, however many runs show it."""
    for judge in (_lost, _untimed, _idle, _other_header, _overlong):
        causes = [(clock, cause) for clock in clocks if (cause := judge(clock, wanted))]
        if causes:
            clock, cause = causes[0]
            more = f" {len(causes)} of the {len(clocks)} runs are like this." if causes[1:] else ""
            yield f"{clock.run.name}: {cause}{more}"


def _impossible(clock: Clock, wanted: Collection[str]) -> str | None:
    onsets, end = clock.events.onsets, clock.end
    durations = clock.events.durations[clock.among(wanted)]
    fix = f"in {clock.described()}. {IN_SECONDS}, or name it under 'exclude_runs'."
    if onsets.min() >= end > np.ptp(onsets) > 0 or (onsets > 20 * end).mean() > 1 / 2:
        return f"its onsets reach {onsets.max():g}, {fix}"
    # Three events at a time, throughout, could not be told apart even if they were real.
    is_crowded = durations.sum() > 3 * end and durations.mean() >= LONG_EVENT
    if end > np.ptp(onsets) and len(durations) and (is_crowded or np.median(durations) > end):
        return f"its durations reach {durations.max():g}, as if in milliseconds, {fix}"
    fits_header = clock.header_disagrees and onsets.max() < clock.header_time * len(clock.times)
    return _overruns(clock) if fits_header else None


def _overruns(clock: Clock) -> str | None:
    n_outside = int(clock.outside.sum())
    if n_outside <= max(MOST_OUTSIDE * len(clock.events), 1):
        return None
    onsets = clock.events.onsets
    return (
        f"{n_outside} of its {len(onsets)} events, which start from {onsets.min():g} to "
        f"{onsets.max():g}, fall outside {clock.described()}. Correct RepetitionTime in the "
        f"run's _bold.json, or else the events. {IN_SECONDS}; if it was cut short, remove the "
        "events that came later."
    )


def _ends_early(clock: Clock) -> str | None:
    if not clock.is_idle:
        return None
    n_volumes = len(clock.times)
    if clock.last_end >= 0.7 * n_volumes and clock.last_onset <= n_volumes:
        unit = "scans"
    elif 0.7 * clock.end <= 60 * clock.last_onset <= clock.end:
        unit = "minutes"
    elif clock.header_disagrees and clock.last_end <= clock.header_time * n_volumes < clock.end:
        unit = "a run with the header's repetition time"
    else:
        return None
    return (
        f"its events end at {clock.last_end:g} in {clock.described()}, as if timed in {unit}. "
        f"{IN_SECONDS}, and check RepetitionTime. If the task did end that early, add a row of "
        "'rest' that lasts to the end of the run."
    )


def _lost(clock: Clock, wanted: Collection[str]) -> str | None:
    is_wanted = clock.among(wanted)
    if not (n_lost := np.count_nonzero(clock.outside & is_wanted)):
        return None
    verb = "falls" if n_lost == 1 else "fall"
    return f"{n_lost} of its {is_wanted.sum()} events {verb} outside {clock.described()}."


def _untimed(clock: Clock, wanted: Collection[str]) -> str | None:
    count = sum(not wanted or name in wanted for name in clock.events.untimed)
    return f"{counted(count, 'event')} without an onset cannot be used." if count else None


def _idle(clock: Clock, wanted: Collection[str]) -> str | None:
    if not clock.is_idle:
        return None
    return f"its events end at {clock.last_end:g} s, early in {clock.described()}."


def _other_header(clock: Clock, wanted: Collection[str]) -> str | None:
    if not clock.header_disagrees:
        return None
    return (
        f"its sidecar's repetition time of {clock.run.repetition_time:g} s is used, though the "
        f"image's header says {clock.header_time:g} s."
    )


def _overlong(clock: Clock, wanted: Collection[str]) -> str | None:
    events = clock.events[~clock.outside]
    is_overlong = events.onsets + events.durations > clock.end + LONG_IDLE
    if not is_overlong.any():
        return None
    return (
        f"an event of '{events.conditions[is_overlong][0]}' lasts "
        f"{events.durations[is_overlong][0]:g} s, far past the end of {clock.described()}."
    )
