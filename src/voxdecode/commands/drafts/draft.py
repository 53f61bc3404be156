"""A config in the making: keys with their comments, and the tables that it needs written."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from voxdecode.errors import InputError
from voxdecode.inputs.tables import read_table

TABLES = (".tsv", ".csv", ".xlsx")
IMAGES = (".nii", ".nii.gz", ".img", ".mgz", ".mgh", ".head", ".mnc")


@dataclass
class Draft:
    """One analysis. Keys that are only offered appear as examples, commented out."""

    kind: str
    keys: dict[str, Any] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    tables: dict[Path, list[dict[str, str]]] = field(default_factory=dict)

    def set(self, key: str, value: Any, comment: str = "") -> "Draft":
        self.keys[key] = value
        if isinstance(value, list) and isinstance(value[0], dict):
            self.lines += [_commented(f"{key}:", comment), *(f"  - {_flow(v)}" for v in value)]
        else:
            self.lines.append(_commented(f"{key}: {_flow(value)}", comment))
        return self

    def offer(self, key: str, example: Any, comment: str) -> "Draft":
        self.lines.append(_commented(f"# {key}: {_flow(example)}", comment))
        return self

    def remark(self, lines: list[str]) -> None:
        self.lines += [_commented("", line).strip() for line in lines]

    def text(self, name: str) -> str:
        head = [
            "# Paths start at the folder in which you run voxdecode.",
            "results: results",
            "seed: 0",
            "analyses:",
            f"  - name: {_flow(name)}",
            f"    kind: {self.kind}",
        ]
        return "\n".join([*head, *(f"    {line}" for line in self.lines), ""])


def _flow(value: Any) -> str:
    as_list = yaml.safe_dump(
        [value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=10**6
    )
    return as_list.strip()[1:-1]


def _commented(line: str, comment: str) -> str:
    return f"{line}  # {' '.join(comment.split())}" if comment else line


def find_files(folder: Path, endings: tuple[str, ...], depth: int) -> list[Path]:
    """List files up to `depth` folders down, the nearest first, without earlier results."""
    found, level = [], [folder]
    for _ in range(depth + 1):
        paths = [path for parent in level for path in sorted(parent.glob("[!.~]*"))]
        found += [path for path in paths if path.name.lower().endswith(endings)]
        level = [path for path in paths if path.is_dir() and not _is_results(path)]
    return found


def _is_results(folder: Path) -> bool:
    return (folder / "logs").is_dir() and (folder / "work").is_dir()


def find_table(folder: Path, name: str, *column_sets: tuple[str, ...]) -> Path | None:
    """Find the table with this name, or else the first that has one of these sets of columns."""
    paths = [path for path in find_files(folder, TABLES, 1) if path.stat().st_size < 10**7]
    named = [path for path in paths if path.stem.lower() == name]
    fitting = (path for path in paths if any(_has(path, columns) for columns in column_sets))
    return named[0] if named else next(fitting, None)


def _has(path: Path, columns: tuple[str, ...]) -> bool:
    try:
        read_table(path, columns)
    except InputError:
        return False
    return True
