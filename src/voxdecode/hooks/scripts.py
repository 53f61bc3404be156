"""Run voxdecode's scripts in workers that stay, since imports take longer than most jobs."""

import atexit
import os
import subprocess
import sys
from collections import defaultdict
from functools import cache
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from snakemake.script import PythonScript

from voxdecode.locations import WORKFLOW_ROOT

# The variables through which Snakemake gives a job its threads.
LIBRARIES = "OMP_NUM", "GOTO_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "NUMEXPR_NUM"

_execute_alone = PythonScript.execute_script
_idle: dict[tuple[int, str], list["Worker"]] = defaultdict(list)


@cache
def own_script(path: str) -> Path | None:
    """The script of voxdecode that a rule's `script` names, if it names one."""
    own = WORKFLOW_ROOT / "scripts" / Path(path).name
    return own if path.endswith(f"../../scripts/{own.name}") and own.is_file() else None


class Worker:
    def __init__(self, threads: int, tmpdir: str) -> None:
        variables = {f"{name}_THREADS": str(threads) for name in LIBRARIES} | {"TMPDIR": tmpdir}
        self.pipe, far_end = Pipe()
        with far_end:
            self.process = subprocess.Popen(
                # -P, or a user's own random.py in the working folder would be imported
                [sys.executable, "-P", "-m", "voxdecode.runtime.worker", str(far_end.fileno())],
                pass_fds=[far_end.fileno()],
                env=os.environ | variables,
            )

    def run(self, script: str) -> bool:
        """Return whether the worker can take another job. It ends with a job that fails."""
        self.pipe.send(script)
        try:
            return bool(self.pipe.recv())
        except (EOFError, ConnectionError):
            if status := self.process.wait():
                raise subprocess.CalledProcessError(status, script) from None
            return False

    def stop(self) -> None:
        self.pipe.close()
        self.process.wait()


def keep_workers() -> None:
    PythonScript.execute_script = _execute


def _execute(script: Any, fname: str, edit: bool = False) -> None:
    apart = script.conda_env, script.container_img, script.env_modules, script.shadow_dir
    ours = Path(str(script.path)).resolve().parent == (WORKFLOW_ROOT / "scripts").resolve()
    if any(apart) or script.bench_record is not None or not ours:
        return _execute_alone(script, fname, edit)
    kind = script.threads, script.resources.tmpdir
    try:
        worker = _idle[kind].pop()
    except IndexError:
        worker = Worker(*kind)
    if worker.run(fname):
        _idle[kind].append(worker)


@atexit.register
def _stop_workers() -> None:
    for workers in _idle.values():
        for worker in workers:
            worker.stop()
