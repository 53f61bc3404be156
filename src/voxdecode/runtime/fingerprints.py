"""Digests of a job's code and settings, which change exactly when its result may."""

import ast
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

from voxdecode.locations import PACKAGE


@cache
def code_fingerprint(script: Path) -> str:
    """Hash a script and all of voxdecode that it imports, but no comment, docstring or layout."""
    seen, pending = set(), [script]
    while pending:
        path = pending.pop()
        if path not in seen:
            seen.add(path)
            pending.extend(_inspect(path)[1])
    return _digest(sorted(_inspect(path)[0] for path in seen))


def value_fingerprint(value: Any, folder: str) -> str:
    """Hash settings. Paths within the absolute `folder` count the same wherever it is moved."""
    return _digest([json.dumps(_plain(value, f"{folder}/"))])


def absolute(path: str) -> str:
    """Links are kept, so that a results folder may link `work` to another disk."""
    return os.path.abspath(path)  # noqa: PTH100


def _plain(value: Any, folder: str) -> Any:
    if isinstance(value, str | Path):
        path = f"{absolute(str(value))}/" if "/" in str(value) else ""
        return ["within", path.removeprefix(folder)] if path.startswith(folder) else str(value)
    if is_dataclass(value):
        ignored = {field.name for field in fields(value) if not field.compare}
        value = {key: item for key, item in vars(value).items() if key not in ignored}
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, Set):
        value = sorted(value)
    if isinstance(value, Iterable):
        return [_plain(item, folder) for item in value]
    return repr(value)


def _digest(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


@cache
def _inspect(path: Path) -> tuple[str, tuple[Path, ...]]:
    """Return one file's hash and the package files that it uses."""
    if path.suffix != ".py":
        return hashlib.sha256(path.read_bytes()).hexdigest(), ()
    tree = ast.parse(path.read_bytes())
    data_files = {other.name for other in path.parent.glob("*.*") if other.suffix != ".py"}
    used: list[Path] = []
    for node in ast.walk(tree):
        match node:
            case ast.Module() | ast.ClassDef() | ast.FunctionDef() if ast.get_docstring(node):
                del node.body[0]
            case ast.Import():
                used += _modules(alias.name for alias in node.names)
            case ast.ImportFrom(module=str(module)):
                used += _modules([module, *(f"{module}.{alias.name}" for alias in node.names)])
            case ast.Constant(value=str(name)) if name in data_files:
                used.append(path.parent / name)
    return _digest([ast.unparse(tree)]), tuple(used)


def _modules(names: Iterable[str]) -> Iterator[Path]:
    for name in names:
        if name.startswith("voxdecode."):
            stem = PACKAGE.joinpath(*name.split(".")[1:])
            yield from filter(Path.is_file, [stem.with_suffix(".py"), stem / "__init__.py"])
