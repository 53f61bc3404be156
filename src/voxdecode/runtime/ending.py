"""The last lines of a run: its verdicts, or why it failed."""

import json
from collections.abc import Iterator
from pathlib import Path

from voxdecode.runtime.job import cause_in

LINES = 24  # with the progress lines and a few warnings, a run fits on a screen
FAILURES, LINES_OF_A_CAUSE = 3, 7


def verdict_lines(summaries: list[str]) -> list[str]:
    """Each analysis's report and verdicts. What does not fit is counted."""
    loaded = {Path(path): json.loads(Path(path).read_text()) for path in summaries}
    room = max(len(summary["verdicts"]) for summary in loaded.values()) if loaded else 0
    while True:
        lines = [line for item in loaded.items() for line in _analysis_lines(*item, room)]
        if len(lines) <= LINES or not room:
            return _at_most(lines, LINES, "analyses")
        room -= 1


def failure_lines(failures: list[tuple[str, str]]) -> list[str]:
    """Given each failed job's rule and log, name each distinct cause once."""
    by_cause = {cause_in(log): (rule, log) for rule, log in reversed(failures)}
    unknown = "It left no message. The system may have stopped it for its memory or time."
    if len(by_cause) > 1:
        by_cause.pop("", None)  # on a cluster, a job takes the rest of its group with it
    lines = []
    for cause, (rule, log) in list(by_cause.items())[:FAILURES]:
        first, *rest = _at_most((cause or unknown).splitlines(), LINES_OF_A_CAUSE, "lines")
        lines += [f"voxdecode: the step '{rule}' failed: {first}", *rest, f"  Log: {log}"]
    return lines


def _analysis_lines(path: Path, summary: dict, room: int) -> Iterator[str]:
    simulated = " (simulated data)" if summary["simulated"] else ""
    yield f"{summary['name']}{simulated}: {path.with_name('report.html')}"
    verdicts = [
        f"  {verdict['outcome']:<7}  " + _one_line(f"{verdict['subject']}: {verdict['headline']}")
        for verdict in summary["verdicts"]
    ]
    yield from _at_most(verdicts, room, "verdicts in the report") if room else []


def _at_most(lines: list[str], room: int, what: str) -> list[str]:
    if len(lines) <= room:
        return lines
    return [*lines[: room - 1], f"  ... {len(lines) - room + 1} more {what}"]


def _one_line(text: str) -> str:
    """A user's name for a condition must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
