"""Each kind of analysis on a real Slurm. Run it with `make test-slurm`."""

import os
import re

import pytest
from support.workflow import ROOT, jobs_run, run_workflow

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("VOXDECODE_SLURM" not in os.environ, reason="run `make test-slurm`"),
]


def test_tables_equal_a_local_runs(tmp_path):
    maps = {"name": "maps", "kind": "multilabel", "models": ["ridge"], "splits": ["study"]}
    roi = {"name": "roi", "kind": "roi", "subjects": ["01", "02"], "draws": 10}
    roi["rois"] = [
        {"name": "target", "center": [-40, -56, -14], "radius": 12},
        {"name": "control", "role": "control", "center": [-45, -21, 7], "radius": 12},
    ]
    people = {"name": "people", "kind": "classification", "target": "diagnosis"}
    spheres = {"name": "spheres", "kind": "searchlight", "subjects": ["01", "02"]}
    kinds = maps, roi | {"measure": "distance"}, people, spheres
    analyses = [each | {"source": "simulated", "permutations": 200} for each in kinds]
    one_small_node = ["--slurm-no-account", "--slurm-init-seconds-before-status-checks", "2"]
    one_small_node += ["--slurm-status-command", "squeue"]  # it keeps no accounts for sacct
    profile = ["--profile", ROOT / "profiles/slurm", "--seconds-between-status-checks", "2"]
    on_slurm = run_workflow(tmp_path / "slurm", analyses, *profile, *one_small_node, cores=2)
    run_workflow(tmp_path / "local", analyses, cores=2)

    submissions = len(re.findall("submitted with SLURM jobid", on_slurm.stdout))
    assert 0 < submissions < jobs_run(on_slurm).total() * 0.7
    assert not jobs_run(run_workflow(tmp_path / "slurm", analyses))
    local = tmp_path / "local/results"
    tables = [*local.glob("*/*.tsv"), *local.glob("*/tables/*.tsv")]
    assert len(tables) > 20
    for table in tables:
        if table.name != "checksums.tsv":  # gzip writes the time into simulated images
            assert (
                tmp_path / "slurm/results" / table.relative_to(local)
            ).read_text() == table.read_text()
