import json
from collections import Counter

import pytest

from voxdecode.errors import InputError
from voxdecode.runtime.ending import LINES, verdict_lines
from voxdecode.runtime.folder import lock
from voxdecode.runtime.progress import Progress


def test_a_second_run_on_one_folder_is_refused(tmp_path):
    lock(str(tmp_path))
    with pytest.raises(InputError, match="Another run"):
        lock(str(tmp_path))


def test_time_left_goes_by_finished_jobs_and_else_by_the_cost_model():
    progress = Progress(cores=2)
    progress.waiting = Counter(quick=11, slow=4)
    progress.expected = {"quick": 60, "slow": 600}
    assert progress.seconds_left(0) == (11 * 60 + 4 * 600) / 2
    progress.start(1, "quick", 0)
    progress.finish(1, 120)
    assert progress.seconds_left(120) == (10 * 120 + 4 * 1.5 * 600) / 2
    assert progress.line(120) == "voxdecode: 1 of 15 jobs done, about 40 min left."


def test_time_left_is_never_less_than_the_last_long_job():
    progress = Progress(cores=64)
    progress.waiting, progress.expected = Counter(report=1), {"report": 600}
    progress.start(1, "report", 0)
    assert progress.seconds_left(100) == 500


def test_many_verdicts_are_cut_to_a_screen_and_every_report_is_named(tmp_path):
    verdict = {"subject": "V1\x1b[2J\n", "outcome": "no", "headline": "Not decoded"}
    for name, count in ("few", 2), ("many", 50):
        (tmp_path / name).mkdir()
        summary = {"name": name, "simulated": False, "verdicts": count * [verdict]}
        (tmp_path / name / "summary.json").write_text(json.dumps(summary))
    lines = verdict_lines(sorted(map(str, tmp_path.glob("*/summary.json"))))
    assert len(lines) == LINES
    assert lines[3] == f"many: {tmp_path}/many/report.html"
    assert lines[-1] == "  ... 31 more verdicts in the report"
    assert all(line.isprintable() for line in lines)
