"""The record that a folder of results keeps of itself: which files are ours, and what made them.

It is a journal, with a line when a job starts and a line when it ends. Paths are relative to the
folder, so the record holds wherever the folder is moved or copied.
"""

import json
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from voxdecode.runtime.digests import Digests, files_in
from voxdecode.runtime.unrecorded import unrecorded_analysis, unrecorded_index

# The top of `results` may be the user's project, so its record is hidden.
ANALYSIS_RECORD, INDEX_RECORD = "record.jsonl", ".record.jsonl"
HEADER = json.dumps({"voxdecode record": 1})
# Nobody edits these, and they can be large, so they are known by name and size alone.
SCRATCH = ("work/", "null/", "logs/", ".index.log")
EARLIER = "work/earlier"


@dataclass(frozen=True)
class Entry:
    paths: list[str]  # a job's outputs and logs
    files: dict[str, str] | None = None  # each file's mark; None while the job may be writing
    recipe: dict[str, str] | None = None  # digests of settings, code and inputs, if it succeeded
    token: str = ""  # stands for these outputs in the recipes of the jobs that read them


class Record:
    def __init__(self, path: Path, digests: Digests) -> None:
        self.path, self.folder, self.digests = path, str(path.parent), digests
        self.latest: dict[str, Entry] = {}
        self.marks: dict[str, str] = {}
        self.opened = False
        lines = path.read_bytes().splitlines() if path.is_file() else []
        self.is_foreign = path.exists() and lines[:1] != [HEADER.encode()]
        unrecorded = unrecorded_index if path.name == INDEX_RECORD else unrecorded_analysis
        if not path.exists() and (found := list(unrecorded(path.parent))):
            self._note(Entry(["."], self._marks(found)))
        for line in [] if self.is_foreign else lines[1:]:
            with suppress(ValueError):  # cut short by a full disk
                self._note(Entry(**json.loads(line)))

    def entry(self, outputs: Iterable[str]) -> Entry | None:
        """The run of a job that wrote all these outputs and succeeded."""
        first, *others = (self.latest.get(self._name(path)) for path in outputs)
        return first if first and first.recipe and all(o is first for o in others) else None

    def is_intact(self, output: str) -> bool:
        """Whether an output still holds all that its job wrote."""
        name = self._name(output)
        marks = self.latest[name].files or {}
        within = [name] if name in marks else [n for n in marks if n.startswith(f"{name}/")]
        written = {name: marks[name] for name in within}
        return self._marks(f"{self.folder}/{name}" for name in written) == written

    def strangers(self, path: str) -> Iterator[str]:
        """Yield the files at or within a path that voxdecode did not write as they now are."""
        for file in files_in(path):
            name = self._name(file)
            if name == self.path.name:
                ours = not self.is_foreign
            elif name.startswith(SCRATCH if name in self.marks else f"{EARLIER}/"):
                ours = True
            else:
                as_written = name in self.marks and self.marks[name] == self._marks([file])[name]
                ours = as_written or self._was_being_written(name)
            if not ours:
                yield file

    def leftovers(self, current: Iterable[str]) -> list[str]:
        """Our own results that lie at none of these paths. Downloads are worth keeping."""
        places = set(map(self._name, current))
        paths = [
            f"{self.folder}/{name}"
            for name in self.marks
            if not name.startswith((*SCRATCH, "data/")) and places.isdisjoint(_and_parents(name))
        ]
        return [path for path in paths if Path(path).is_file() and not any(self.strangers(path))]

    def put_away(self, paths: Iterable[str]) -> None:
        for path in paths:
            os.renames(path, f"{self.folder}/{EARLIER}/{self._name(path)}")

    def start(self, paths: Iterable[str]) -> None:
        self._append(Entry([self._name(path) for path in paths]))

    def end(self, paths: list[str], recipe: dict[str, str] | None) -> None:
        """Note what a job left. Without a recipe, it failed."""
        files = self._marks(file for path in paths for file in files_in(path))
        self._append(Entry([self._name(p) for p in paths], files, recipe, uuid.uuid4().hex[:16]))

    def _name(self, path: str) -> str:
        return path.removeprefix(self.folder).removeprefix("/")

    def _marks(self, paths: Iterable[str]) -> dict[str, str]:
        names = {path: self._name(path) for path in paths}
        kept = [path for path, name in names.items() if not name.startswith(SCRATCH)]
        digests = dict(zip(kept, self.digests.of(kept), strict=True))
        return {name: digests.get(path) or _size(path) for path, name in names.items()}

    def _was_being_written(self, name: str) -> bool:
        """A run that was killed could not note what its jobs had left."""
        entries = map(self.latest.get, _and_parents(name))
        return any(entry and entry.files is None for entry in entries)

    def _note(self, entry: Entry) -> None:
        for path in entry.paths:
            self.latest.pop(path, None)  # keeps the entries in order of time
            self.latest[path] = entry
        self.marks |= entry.files or {}

    def _append(self, entry: Entry) -> None:
        if not self.opened:
            self._drop_history()
            self.opened = True
        with self.path.open("a") as file:
            file.write(_line(entry))
        self._note(entry)

    def _drop_history(self) -> None:
        entries = {id(entry): entry for entry in self.latest.values()}.values()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_name(f".record-{uuid.uuid4().hex}")
        try:
            draft.write_text("".join([f"{HEADER}\n", *map(_line, entries)]))
            draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)


def _and_parents(name: str) -> list[str]:
    return [name, *map(str, PurePosixPath(name).parents)]


def _line(entry: Entry) -> str:
    return f"{json.dumps(vars(entry))}\n"


def _size(path: str) -> str:
    return f"{Path(path).stat().st_size} bytes" if Path(path).exists() else "missing"
