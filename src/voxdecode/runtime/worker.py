"""Run one script after another, so that libraries and kernels are loaded once for all of them.

A script therefore leaves no state behind that could change another's result.
"""

import gc
import runpy
import sys
from multiprocessing.connection import Connection

from voxdecode.runtime.job import end_job, peak_megabytes

# A worker that grew beyond this ends, which returns its memory and keeps later jobs' peaks true.
MEGABYTES = 800


def run_script(path: str) -> None:
    search_path = sys.path.copy()  # Snakemake's preamble extends it
    runpy.run_path(path, run_name="__main__")
    sys.path[:] = search_path
    gc.collect()
    end_job()


def serve(pipe: Connection) -> None:
    limit = max(MEGABYTES, peak_megabytes())  # the peak starts at the size of the parent
    while True:
        try:
            path = pipe.recv()
        except (EOFError, ConnectionError, KeyboardInterrupt):
            return
        run_script(path)
        if peak_megabytes() > limit:
            return
        pipe.send(True)


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
