"""Identify the exact files that an analysis read."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from voxdecode.runtime.digests import Digests


def checksums(paths: Iterable[str]) -> pd.DataFrame:
    """Return the `path` and `sha256` of each file, and of each file within a folder."""
    files = [
        str(file)
        for path in map(Path, dict.fromkeys(paths))
        for file in filter(Path.is_file, [path, *sorted(path.rglob("[!.]*"))])
    ]
    return pd.DataFrame({"path": files, "sha256": Digests().of(files)})
