"""Values for rules' params that change exactly when a job's result may.

Snakemake sees neither an edit to an imported module nor an input replaced by an older file.
"""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from voxdecode.locations import PACKAGE


def code_fingerprint(script: Path) -> str:
    """Hash a script and all of voxdecode that it imports, ignoring comments and layout."""
    seen, pending = set(), [script]
    while pending:
        path = pending.pop()
        if path not in seen:
            seen.add(path)
            pending.extend(_inspect(path)[1])
    return _digest(sorted(_inspect(path)[0] for path in seen))


def file_stamp(paths: Iterable[str]) -> str:
    """Hash the sizes and modification times of the user's files."""
    stats = ((path, Path(path).stat()) for path in paths)
    return _digest(f"{path} {stat.st_size} {stat.st_mtime_ns}" for path, stat in stats)


def _digest(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


@cache
def _inspect(path: Path) -> tuple[str, tuple[Path, ...]]:
    """Return one file's hash and the package files that it uses."""
    if path.suffix != ".py":
        return hashlib.sha256(path.read_bytes()).hexdigest(), ()
    tree = ast.parse(path.read_bytes())
    return _digest([ast.dump(tree)]), tuple(_uses(tree, path.parent))


def _uses(tree: ast.Module, folder: Path) -> Iterator[Path]:
    """Yield imported modules, and the data files beside the module that it names."""
    data_files = {path.name for path in folder.glob("*.*") if path.suffix != ".py"}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from _modules(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield from _modules([node.module, *(f"{node.module}.{a.name}" for a in node.names)])
        elif isinstance(node, ast.Constant) and node.value in data_files:
            yield folder / str(node.value)


def _modules(names: Iterable[str]) -> Iterator[Path]:
    for name in names:
        if name.startswith("voxdecode."):
            path = PACKAGE.joinpath(*name.split(".")[1:]).with_suffix(".py")
            if path.is_file():
                yield path
