import subprocess

import pytest

from voxdecode.hooks.scripts import Worker
from voxdecode.runtime.job import cause_in

SCRIPT = """
import os
from voxdecode.errors import InputError
from voxdecode.runtime.job import start_job
start_job({log!r})
print(os.getpid(), os.environ["OPENBLAS_NUM_THREADS"])
{last}
"""


def test_jobs_share_a_process_but_not_a_log_and_a_failure_ends_it(tmp_path):
    worker = Worker(3, str(tmp_path))

    def run(name, last=""):
        script = tmp_path / f"{name}.py"
        script.write_text(SCRIPT.format(log=str(tmp_path / f"{name}.log"), last=last))
        return worker.run(str(script))

    assert run("one") and run("two")
    with pytest.raises(subprocess.CalledProcessError):
        run("three", "raise InputError('Two\\nlines.')")
    for name in "one", "two":
        first, timing = (tmp_path / f"{name}.log").read_text().splitlines()
        assert first == f"{worker.process.pid} 3"
        assert timing.startswith("Took ")
    assert cause_in(str(tmp_path / "three.log")) == "Two\nlines."
