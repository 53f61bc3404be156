"""Guard a results folder against a second run, and against being trusted without its records."""

import fcntl
import os
import uuid
from contextlib import suppress
from pathlib import Path

from voxdecode.errors import InputError

# Snakemake records each output's settings in the working folder, not beside the results.
RECORDS_ID = Path(".snakemake/voxdecode-id")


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


def lacks_records(results: str) -> bool:
    """Whether the results were made from another working folder, or `.snakemake` was deleted.

    Snakemake would then keep them even if the seed or the settings have changed.
    """
    made_by = Path(results, ".records")
    return made_by.exists() and made_by.read_text() != _records_name(results)


def mark_recorded(results: str) -> None:
    if not RECORDS_ID.exists():
        RECORDS_ID.write_text(uuid.uuid4().hex)
    Path(results, ".records.new").write_text(_records_name(results))
    Path(results, ".records.new").replace(Path(results, ".records"))


def _records_name(results: str) -> str:
    """Records are kept by path, so they also miss a folder that was moved or copied."""
    return f"{RECORDS_ID.read_text() if RECORDS_ID.exists() else ''} {results}"
