"""What jobs inherit from the process that starts them."""

import os

from voxdecode.locations import PACKAGE


def lend_editable_install() -> None:
    """Under `--sdm conda`, Snakemake lends jobs an installed voxdecode but not an editable one."""
    if PACKAGE.parent.name == "src":
        paths = [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
