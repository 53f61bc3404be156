"""Hand the plan to cluster jobs, each of which loads the Snakefile again.

Otherwise every job would read the header of every image.
"""

import hashlib
import json
import os
from dataclasses import asdict
from pathlib import Path

from voxdecode.config.resolve import Settings
from voxdecode.inputs.survey.findings import Survey
from voxdecode.plan import Plan, make_plan


def share_plan(config: Settings) -> Plan:
    """Make the plan, and leave it for the jobs."""
    path, plan = _path(config), make_plan(config)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(asdict(plan)))
    draft.replace(path)
    return plan


def shared_plan(config: Settings) -> Plan:
    """Return the plan that the main process left, or make it where no folder is shared."""
    if not _path(config).exists():
        return make_plan(config)
    fields = json.loads(_path(config).read_text())
    surveys = {name: Survey(**survey) for name, survey in fields.pop("surveys").items()}
    return Plan(**fields, surveys=surveys)


def _path(config: Settings) -> Path:
    digest = hashlib.sha256(repr(config).encode()).hexdigest()[:16]
    return Path(f".snakemake/voxdecode/plan-{digest}.json")
