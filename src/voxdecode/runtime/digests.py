"""SHA-256 of files, remembered for as long as the file system says that nothing touched them."""

import hashlib
import json
import os
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

CACHE = Path(".snakemake/voxdecode/digests.jsonl")
CLOCK_SECONDS = 2  # the coarsest file system's: within them, a second edit leaves the same times
# What file browsers and Snakemake leave in any folder.
LITTER = (".DS_Store", "._", "Thumbs.db", "desktop.ini", ".snakemake_timestamp")


def files_in(path: str) -> Iterator[str]:
    """Yield a file, or every file within a folder. A link counts as a file."""
    if Path(path).is_dir() and not Path(path).is_symlink():
        for name in sorted(child.name for child in Path(path).iterdir()):
            if not name.startswith(LITTER):
                yield from files_in(f"{path}/{name}")
    elif os.path.lexists(path):
        yield path


class Digests:
    def __init__(self) -> None:
        self.known: dict[str, tuple[str, str]] = {}  # path -> its state then, and its digest
        self.unsaved: list[str] = []
        for line in CACHE.read_bytes().splitlines() if CACHE.exists() else []:
            with suppress(ValueError):  # cut short by a full disk
                path, state, digest = json.loads(line)
                self.known[path] = state, digest

    def of(self, paths: Iterable[str]) -> list[str]:
        """Return each file's digest, which is empty for what is not a file."""
        paths = list(paths)
        states = {path: _state(path) for path in paths}
        digests = {
            path: self.known[path][1]
            for path, (state, _) in states.items()
            if path in self.known and self.known[path][0] == state
        }
        if unread := [path for path, (state, _) in states.items() if state and path not in digests]:
            with ThreadPoolExecutor(4) as pool:
                digests |= zip(unread, pool.map(_sha256, unread), strict=True)
        for path in unread:
            state, settled = states[path]
            if settled:
                self.known[path] = state, digests[path]
                self.unsaved.append(path)
        return [digests.get(path, "") for path in paths]

    def save(self) -> None:
        if self.unsaved:
            CACHE.parent.mkdir(parents=True, exist_ok=True)
            with CACHE.open("a") as file:
                file.writelines(f"{json.dumps([p, *self.known[p]])}\n" for p in self.unsaved)
            self.unsaved.clear()


def _state(path: str) -> tuple[str, bool]:
    """What any edit, copy or renaming changes, and whether it is old enough to rely on."""
    if not Path(path).is_file():
        return "", False
    stat = Path(path).stat()
    state = f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    return state, time.time() - stat.st_ctime > CLOCK_SECONDS


def _sha256(path: str) -> str:
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
