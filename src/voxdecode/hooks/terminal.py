"""Follow Snakemake's log events to show progress, and for `voxdecode run` to replace them."""

import logging
import os
import shutil
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

from voxdecode.locations import WORKFLOW_ROOT
from voxdecode.runtime.ending import failure_lines, verdict_lines
from voxdecode.runtime.progress import Progress

SECONDS_BETWEEN_LINES = 20
WARNINGS = 4


class Terminal(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.quiet = False  # hides Snakemake's own output, once it turns out to run jobs
        self.workflow: Any = None
        self.progress: Progress | None = None
        self.jobs: dict[int, Any] = {}
        self.failures: dict[int, tuple[str, str]] = {}
        self.errors: list[str] = []
        self.warnings: set[str] = set()
        self.ended = threading.Event()
        self.began = self.last_line = time.time()
        self.on_screen = self.stopped = False

    def follow(self, workflow: Any, job_seconds: Callable[[Any], float], notes: list[str]) -> None:
        """Call this while the Snakefile loads. `job_seconds` is the cost model's view of a job."""
        self.workflow, self.job_seconds, self.notes = workflow, job_seconds, notes
        self.folder = Path.cwd()  # under --directory, Snakemake leaves it again
        logger.addHandler(self)
        logger.addFilter(_is_worth_saying)

    def shows(self, record: logging.LogRecord) -> bool:
        """The filter on Snakemake's output."""
        opening = str(record.msg).startswith("Assuming unrestricted")
        return not (self.progress or opening or self._starts_jobs(record))

    def emit(self, record: logging.LogRecord) -> None:
        event, now = vars(record), record.created
        if self._starts_jobs(record):
            self._begin()
        if not self.progress:
            return
        match event.get("event"):
            case LogEvent.RUN_INFO:
                self._count_jobs(self.progress)
            case LogEvent.JOB_INFO:
                if self.jobs.get(event["jobid"]) not in self.workflow.dag.jobs:
                    self._count_jobs(self.progress)  # a checkpoint has added jobs
                self.progress.start(event["jobid"], _kind(self.jobs[event["jobid"]]), now)
            case LogEvent.JOB_FINISHED if event["job_id"] in self.progress.running:
                self.failures.pop(event["job_id"], None)  # a retry has worked
                self.progress.finish(event["job_id"], now)
                self._show_progress(now)
            case LogEvent.JOB_ERROR:
                self.progress.running.pop(event["jobid"], None)
                self.failures[event["jobid"]] = event["rule_name"], next(iter(event["log"]), "")
            case _ if str(record.msg).startswith("Terminating processes"):
                self.stopped = True
            case _ if record.levelno >= logging.ERROR:
                self.errors.append(record.getMessage())
            case _ if record.levelno == logging.WARNING and self.quiet:
                self._warn(record.getMessage())

    def end(self, success: bool) -> None:
        """Say how the run ended, for `voxdecode run`."""
        with self.lock:  # type: ignore[union-attr]
            self.ended.set()
            self._write("")
        if self.progress and success:
            made = (path for job in self.workflow.dag.jobs for path in job.output)
            outputs = [self._from_here(p) for p in made if p.endswith((".json", ".html"))]
            count, seconds = self.progress.done.total(), time.time() - self.began
            print(f"Finished in {_duration(seconds)}." if count else "Everything is up to date.")
            for line in verdict_lines(sorted(p for p in outputs if p.endswith("/summary.json"))):
                print(line)
            for index in (path for path in outputs if path.rpartition("/")[2] == "index.html"):
                print(f"Open {index} for all reports.")
        elif self.progress:
            failures = [(rule, self._from_here(log)) for rule, log in self.failures.values()]
            others = [line for error in self.errors[:1] for line in error.strip().splitlines()]
            lines = failure_lines(failures) or others[:20]
            if self.stopped or not lines:
                lines = ["voxdecode: the run was stopped."]
            print(*lines, sep="\n", file=sys.stderr)
            print("The same command carries on from here. --verbose says more.", file=sys.stderr)

    def _from_here(self, path: str) -> str:
        return str(path) if Path.cwd() == self.folder else os.path.normpath(self.folder / path)

    def _starts_jobs(self, record: logging.LogRecord) -> bool:
        starts = getattr(record, "event", None) == LogEvent.WORKFLOW_STARTED
        return starts and not self.workflow.output_settings.dryrun

    def _begin(self) -> None:
        self.progress = Progress(self.workflow.resource_settings.nodes or self.workflow.cores)
        for note in self.notes:
            self._warn(f"voxdecode: {note}")
        if self.quiet and sys.stderr.isatty():
            threading.Thread(target=self._tick, daemon=True).start()

    def _count_jobs(self, progress: Progress) -> None:
        jobs = list(self.workflow.dag.needrun_jobs())
        self.jobs = {job.jobid: job for job in jobs}
        progress.waiting = Counter(map(_kind, jobs))
        progress.expected |= {_kind(job): self.job_seconds(job) for job in jobs}

    def _tick(self) -> None:
        while not self.ended.wait(1):
            with self.lock:  # type: ignore[union-attr]
                if self.jobs and not self.ended.is_set():
                    self._show_progress(time.time())

    def _show_progress(self, now: float) -> None:
        assert self.progress
        if self.quiet and sys.stderr.isatty():
            stopping = "voxdecode: a job has failed. Waiting for the others."
            failed = self.failures and not self.workflow.execution_settings.retries
            self._write(stopping if failed else self.progress.line(now))
        elif now - self.last_line >= self._pause(now):
            self.last_line = now
            print(self.progress.line(now), file=sys.stderr, flush=True)

    def _pause(self, now: float) -> float:
        """In a quiet run's log, the pauses grow: a day takes eight lines."""
        return max(SECONDS_BETWEEN_LINES, 2 * (self.last_line - self.began) if self.quiet else 0)

    def _write(self, line: str) -> None:
        """Replace the line of progress."""
        if line or self.on_screen:
            sys.stderr.write(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}")
            sys.stderr.flush()
        self.on_screen = bool(line)

    def _warn(self, message: str) -> None:
        if message not in self.warnings and (len(self.warnings) < WARNINGS or not self.quiet):
            self.warnings.add(message)
            self._write("")
            print(" ".join(message.split()), file=sys.stderr, flush=True)


def _is_worth_saying(record: logging.LogRecord) -> bool:
    """With `results: .`, Snakemake would object to each path of each of our rules."""
    message = str(record.msg)
    return not ("strongly discouraged" in message and str(WORKFLOW_ROOT) in message)


def _kind(job: Any) -> Hashable:
    return job.rule.name, job.wildcards.get("analysis"), job.wildcards.get("model")


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


TERMINAL = Terminal()
