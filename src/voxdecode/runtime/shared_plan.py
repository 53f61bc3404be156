"""Hand the plan to cluster jobs, each of which loads the Snakefile again.

Otherwise every job would read the header of every image.
"""

import hashlib
import os
import pickle
from pathlib import Path

from voxdecode.config.resolve import Keys
from voxdecode.plan import Plan, make_plan


def share_plan(config: Keys) -> Plan:
    """Make the plan, and leave it for the jobs."""
    path, plan = _path(config), make_plan(config)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_bytes(pickle.dumps(plan))
    draft.replace(path)
    return plan


def shared_plan(config: Keys) -> Plan:
    """Return the plan that the main process left, or make it where no folder is shared."""
    if not _path(config).exists():
        return make_plan(config)
    return pickle.loads(_path(config).read_bytes())


def _path(config: Keys) -> Path:
    digest = hashlib.sha256(repr(config).encode()).hexdigest()[:16]
    return Path(f".snakemake/voxdecode/plan-{digest}.pickle")
