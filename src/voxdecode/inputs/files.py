"""Find the files that users name."""

import os
from pathlib import Path

from voxdecode.errors import InputError, suggestion


def require_file(path: Path) -> None:
    """Refuse a path that is not a readable file, and say why it is not."""
    if os.path.isfile(path):  # noqa: PTH113 (pathlib raises on a name that is too long)
        if not os.access(path, os.R_OK):
            raise InputError(f"{path}: you may not read this file. Change its permissions.")
        return
    if os.path.islink(path):  # noqa: PTH114
        raise InputError(f"{path}: this link leads nowhere. With DataLad, run `datalad get`.")
    if os.path.isdir(path):  # noqa: PTH112
        raise InputError(f"{path}: this is a folder. Name a file.")
    siblings = os.listdir(path.parent) if os.path.isdir(path.parent) else []  # noqa: PTH
    fix = suggestion(path.name, siblings) if 0 < len(siblings) < 200 else "Correct the path."
    raise InputError(f"{path}: there is no such file. {fix}")
