"""The hooks against the real Snakemake, whose private parts they use."""

import subprocess
import sys

import pytest
from support.workflow import CAPTURED, ROOT

SNAKEFILE = f"""
include: {str(ROOT / "Snakefile")!r}

rule own:
    output: touch("own.txt")

onsuccess:
    limit = workflow.scheduler.job_rate_limiter
    print("limit:", limit and limit.max_jobs)
"""


@pytest.mark.parametrize(("options", "left"), [([], None), (["--max-jobs-per-timespan=5/1s"], 5)])
def test_only_the_default_rate_limit_is_lifted(tmp_path, options, left):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    command = [sys.executable, "-m", "snakemake", "own.txt", "--cores", "1", *options]
    done = subprocess.run(command, cwd=tmp_path, **CAPTURED)
    assert f"limit: {left}\n" in done.stdout
