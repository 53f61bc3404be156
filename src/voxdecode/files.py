"""Find and read the files that users name."""

import os
from pathlib import Path

from bs4 import UnicodeDammit

from voxdecode.errors import InputError, suggestion


def require_file(path: Path) -> None:
    """Refuse a path that is not a readable file, and say why it is not."""
    try:
        cause = None if path.is_file() and os.access(path, os.R_OK) else _why_not(path)
    except OSError as error:
        cause = f"{error.strerror}. Correct the path."
    if cause:
        raise InputError(f"{path}: {cause}")


def read_text(path: Path) -> str:
    return UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def _why_not(path: Path) -> str:
    if path.is_file():
        return "you may not read this file. Change its permissions."
    if path.is_dir():
        return "this is a folder. Name a file."
    if path.is_symlink():
        return "this link leads nowhere. With DataLad, run `datalad get`."
    siblings = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
    fix = suggestion(path.name, siblings) if 0 < len(siblings) < 30 else "Correct the path."
    return f"there is no such file. {fix}"
