"""Guard results folders: against a second run, and against replacing what is not ours."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from voxdecode.errors import InputError
from voxdecode.runtime.digests import Digests, files_in
from voxdecode.runtime.fingerprints import absolute
from voxdecode.runtime.record import ANALYSIS_RECORD, INDEX_RECORD, Record

LISTED = 10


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


class Folders:
    """The `results` folders of a run. Each has a record, as has each analysis within it."""

    def __init__(self) -> None:
        self.digests = Digests()
        self.roots: dict[str, str] = {}  # absolute path -> as the user wrote it
        self.unlocked: list[str] = []
        self.records: dict[Path, Record] = {}

    def add(self, results: str) -> None:
        if absolute(results) not in self.roots:
            self.roots[absolute(results)] = results
            self.unlocked.append(results)

    def lock(self) -> None:
        while self.unlocked:
            lock(self.unlocked.pop())

    def record_of(self, output: str) -> Record | None:
        path = Path(absolute(output))
        root = max(filter(path.is_relative_to, self.roots), key=len, default=None)
        if root is None:
            return None
        first, *rest = path.relative_to(root).parts
        file = Path(root, first, ANALYSIS_RECORD) if rest else Path(root, INDEX_RECORD)
        if file not in self.records:
            self.records[file] = Record(file, self.digests)
        return self.records[file]

    def contents(self, inputs: Iterable[str]) -> dict[str, list[tuple[str, str]]]:
        """The name and digest of every file in each input, which may be a folder."""
        within = {
            path: list(files_in(f"{path}/." if Path(path).is_dir() else path)) for path in inputs
        }
        files = [file for files in within.values() for file in files]
        digests = dict(zip(files, self.digests.of(files), strict=True))
        return {path: [(file, digests[file]) for file in files] for path, files in within.items()}

    def require_ours(self, places: Iterable[tuple[str, Record]], inputs: Iterable[str]) -> None:
        """Refuse to let jobs write to these places if that would destroy a user's file."""
        places = list(places)
        places += {(str(record.path), record) for _, record in places}
        taken = [(path, record) for path, record in places if os.path.lexists(path)]
        strangers = {file for path, record in taken for file in record.strangers(path)}
        read = set(_within(inputs, [path for path, _ in taken])) if taken else set()
        if lines := sorted(
            f"{_shown(file)}{' (an input)' if file in read else ''}" for file in strangers | read
        ):
            more = [f"and {len(lines) - LISTED} more"] if len(lines) > LISTED else []
            raise InputError(
                "This run would replace or delete files that voxdecode reads, did not write, or "
                "that were changed since it wrote them. Move them, or choose another `results` "
                "folder or `name`:" + "".join(f"\n  - {line}" for line in [*lines[:LISTED], *more])
            )


def _within(inputs: Iterable[str], places: list[str]) -> Iterator[str]:
    """Yield the inputs that lie at or within the places, by whatever links they are reached."""
    real = {Path(place).resolve(): place for place in places}
    for path in (Path(path).resolve() for path in set(inputs)):
        for place in real.keys() & {path, *path.parents}:
            yield str(real[place] / path.relative_to(place))


def _shown(path: str) -> str:
    return (
        str(Path(path).relative_to(Path.cwd())) if Path(path).is_relative_to(Path.cwd()) else path
    )
