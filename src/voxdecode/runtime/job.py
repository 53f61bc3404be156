"""What every script does first: send its output to its log, and time itself."""

import atexit
import gc
import os
import re
import resource
import sys
import time
import traceback
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import TextIO

from voxdecode.errors import InputError

TIMING = "Took {wall:.2f} s, {cpu:.2f} s of CPU and {memory:.0f} MB."
FAILED = "Failed: "
QUIET = "VOXDECODE_QUIET"  # set by `voxdecode run`, which reads causes from the logs

_job = ExitStack()


def start_job(log: str) -> TextIO:
    """Log everything from here on. The terminal, which is returned, gets a failure's cause."""
    terminal = _job.enter_context(os.fdopen(os.dup(sys.stderr.fileno()), "w"))
    with Path(log).open("w") as file:
        for stream in sys.stdout, sys.stderr:
            _job.callback(_restore, stream, os.dup(stream.fileno()))
            os.dup2(file.fileno(), stream.fileno())

    def explain(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        cause, details = str(error), ""
        if not isinstance(error, InputError):
            cause, details = f"{kind.__name__}: {error}", f" (details in {log})"
            traceback.print_exception(error)
        print(f"{FAILED}{cause}", file=sys.stderr)
        if QUIET not in os.environ:
            print(f"\nvoxdecode: {cause}{details}\n", file=terminal, flush=True)

    _job.callback(setattr, sys, "excepthook", sys.excepthook)
    sys.excepthook = explain
    _job.callback(_log_timing, time.perf_counter(), time.process_time())
    return terminal


@atexit.register
def end_job() -> None:
    """Close the log. A worker calls this after each job."""
    _job.close()
    gc.freeze()  # or each later collection, and the exit, would sweep all of numba's objects


def cause_in(log: str) -> str:
    """Why the job that wrote this log failed, if it could say."""
    text = Path(log).read_text(errors="replace") if Path(log).is_file() else ""
    found = re.search(rf"^{FAILED}(.*?)(^Took .*)?\Z", text, re.MULTILINE | re.DOTALL)
    return found[1].strip() if found else ""


def peak_megabytes() -> float:
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def _restore(stream: TextIO, descriptor: int) -> None:
    stream.flush()
    os.dup2(descriptor, stream.fileno())
    os.close(descriptor)


def _log_timing(wall: float, cpu: float) -> None:
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(TIMING.format(wall=wall, cpu=cpu, memory=peak_megabytes()))
