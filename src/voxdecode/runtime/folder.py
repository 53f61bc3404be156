"""Guard a results folder against a second run, and against being trusted without its records."""

import fcntl
import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from voxdecode.errors import InputError
from voxdecode.locations import file_name


def lock(results: str) -> None:
    """Hold the folder until this process ends. Unlike Snakemake's, this lock dies with it."""
    Path(results).mkdir(parents=True, exist_ok=True)
    descriptor = os.open(Path(results, ".lock"), os.O_CREAT | os.O_WRONLY, 0o666)
    with suppress(OSError):  # some cluster file systems have no locks
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            message = f"Another run is writing to '{results}'. Wait, or choose other `results`."
            raise InputError(message) from None


def records_token(results: str) -> str:
    """The file that the first rules depend on, so that renewing it reruns everything."""
    return f".snakemake/voxdecode/{file_name(results)}"


def renew_if_foreign(results: str) -> bool:
    """Renew the token if the results were last written without this working folder's records.

    Snakemake keeps each output's settings in `.snakemake`, by path. After that is deleted, or the
    results are moved or written from elsewhere, it would keep them whatever the config now says.
    """
    token, written_under = Path(records_token(results)), Path(results, ".records")
    known = token.exists() and token.read_text()
    foreign = written_under.exists() and written_under.read_text() != known
    if foreign or not known:
        token.parent.mkdir(parents=True, exist_ok=True)
        token.write_text(uuid.uuid4().hex)
    return foreign


def claim(results: str) -> None:
    """Lock the folder, and note whose records describe it."""
    lock(results)
    shutil.copyfile(records_token(results), Path(results, ".records.new"))
    Path(results, ".records.new").replace(Path(results, ".records"))
