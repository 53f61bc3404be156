import logging
from types import SimpleNamespace

import pytest

from voxdecode.errors import InputError
from voxdecode.runtime.folder import lock
from voxdecode.runtime.progress import TimeLeft


def test_a_second_run_on_one_folder_is_refused(tmp_path):
    lock(str(tmp_path))
    with pytest.raises(InputError, match="Another run"):
        lock(str(tmp_path))


def test_time_left_weighs_jobs_by_their_rule(capsys):
    handler = TimeLeft()

    def log(name, now, **fields):
        event = SimpleNamespace(name=name)
        handler.emit(logging.makeLogRecord({"event": event, "created": now, **fields}))

    log("RUN_INFO", 0, stats={"quick": 11, "slow": 6, "total": 17})
    for job, (rule, start, end) in enumerate([("quick", 0, 6), ("slow", 6, 66)]):
        log("JOB_INFO", start, jobid=job, rule_name=rule)
        log("JOB_FINISHED", end, job_id=job)
    assert capsys.readouterr().err == "voxdecode: 2 of 17 jobs done, about 6 min left.\n"
