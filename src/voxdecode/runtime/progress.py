"""Show how far a run is, and how long the rest may take."""

import logging
import statistics
import sys
from collections import Counter, defaultdict

SECONDS_BETWEEN_LINES = 20


class TimeLeft(logging.Handler):
    """Follows Snakemake's log events, and weighs each job by how long its rule's jobs took."""

    def __init__(self) -> None:
        super().__init__()
        self.planned: Counter[str] = Counter()
        self.running: dict[int, tuple[str, float]] = {}
        self.durations: dict[str, list[float]] = defaultdict(list)
        self.start = self.last_line = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        event, now = vars(record), record.created
        match getattr(event.get("event"), "name", None):
            case "RUN_INFO":
                self.planned = Counter({r: n for r, n in event["stats"].items() if r != "total"})
                self.start = self.last_line = now
            case "JOB_INFO":
                self.running[event["jobid"]] = (event["rule_name"], now)
            case "JOB_FINISHED" if event["job_id"] in self.running:
                rule, started = self.running.pop(event["job_id"])
                self.durations[rule].append(now - started)
                if now - self.last_line >= SECONDS_BETWEEN_LINES:
                    self.last_line = now
                    print(self.line(now - self.start), file=sys.stderr, flush=True)

    def line(self, elapsed: float) -> str:
        finished = [seconds for of_rule in self.durations.values() for seconds in of_rule]
        waiting = self.planned - Counter({r: len(d) for r, d in self.durations.items()})
        work = sum(n * statistics.mean(self.durations.get(r, finished)) for r, n in waiting.items())
        minutes = elapsed * work / sum(finished) / 60
        left = f"about {minutes:.0f} min" if minutes >= 1 else "under a minute"
        total = len(finished) + waiting.total()  # a checkpoint adds jobs that were not planned
        return f"voxdecode: {len(finished)} of {total} jobs done, {left} left."
