"""Identify the exact files that an analysis read."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import pandas as pd


def checksums(paths: Iterable[str]) -> pd.DataFrame:
    """Return the `path` and `sha256` of each file, and of each file within a folder."""
    rows = []
    for path in map(Path, dict.fromkeys(paths)):
        for file in filter(Path.is_file, [path, *sorted(path.rglob("[!.]*"))]):
            with file.open("rb") as stream:
                rows.append((str(file), hashlib.file_digest(stream, "sha256").hexdigest()))
    return pd.DataFrame(rows, columns=["path", "sha256"])
