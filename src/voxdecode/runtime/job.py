"""What every script does first: send its output to its log, and time itself."""

import atexit
import gc
import os
import resource
import sys
import time
import traceback
from pathlib import Path
from types import TracebackType
from typing import TextIO

from voxdecode.errors import InputError

TIMING = "Took {wall:.2f} s, {cpu:.2f} s of CPU and {memory:.0f} MB."


def start_job(log: str) -> TextIO:
    """Log everything from here on. The terminal, which is returned, gets a failure's cause."""
    terminal = os.fdopen(os.dup(sys.stderr.fileno()), "w")
    with Path(log).open("w") as file:
        os.dup2(file.fileno(), sys.stdout.fileno())
        os.dup2(file.fileno(), sys.stderr.fileno())

    def explain(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        if isinstance(error, InputError):
            cause = str(error)
            print(cause, file=sys.stderr)
        else:
            cause = f"{kind.__name__}: {error} (details in {log})"
            traceback.print_exception(error)
        print(f"\nvoxdecode: {cause}\n", file=terminal, flush=True)

    sys.excepthook = explain
    # Sweeping numba's objects on the way out would take a quarter of a short job's time.
    atexit.register(gc.freeze)
    # Imports came before this call; they were busy for about as long as they took.
    atexit.register(_log_timing, time.perf_counter() - time.process_time())
    return terminal


def _log_timing(start: float) -> None:
    unit = 2**20 if sys.platform == "darwin" else 2**10
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
    print(TIMING.format(wall=time.perf_counter() - start, cpu=time.process_time(), memory=memory))
