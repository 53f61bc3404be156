"""Read a user's table. Every cell is text until a caller asks for numbers or paths."""

import difflib
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.errors import InputError, suggestion
from voxdecode.inputs.cells import Row, read_sheets
from voxdecode.inputs.names import name_key, subject_key, unify

MISSING_NUMBERS = ("", "n/a", "na", "nan", "null", "none", "#n/a")
# Overlooking a subject column would put one person on both sides of a split.
OTHER_HEADERS = {
    "subject": (
        "subject_id",
        "participant_id",
        "participant",
        "sub",
        "subj",
        "sub_id",
        "subj_id",
        "subject_number",
        "subject_no",
        "subject_nr",
        "subject_code",
        "participant_label",
    ),
    "session": ("ses", "session_id"),
    "study": ("study_id", "dataset"),
    "site": ("site_id", "site_name"),
    "labels": ("label",),
}
MAYBE_THOUSANDS = re.compile(r"[+−-]?[1-9]\d{0,2}[,.]\d{3}")
DECIMAL_COMMA = re.compile(r"[+−-]?[\d.\s]*,\d+([eE][+-]?\d+)?")
GROUPED = re.compile(r"[+−-]?\d{1,3}((?P<mark>[,.\s])\d{3})+(?!(?P=mark))[,.]\d+")  # 1.200,5


@dataclass(frozen=True)
class TextTable:
    """Columns of text. Those that the reader asked for bear the names that it used."""

    path: Path
    lines: list[int]  # where each row is in the file
    columns: dict[str, list[str]]
    whole: "TextTable | None" = None  # the table from which `take` took these rows

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def __getitem__(self, column: str) -> list[str]:
        return self.columns[column]

    def place(self, row: int) -> str:
        """Start a message about a row."""
        return f"{self.path}, line {self.lines[row]}"

    def take(self, rows: Iterable[int]) -> "TextTable":
        rows = list(rows)
        columns = {name: [cells[row] for row in rows] for name, cells in self.columns.items()}
        return TextTable(self.path, [self.lines[row] for row in rows], columns, self.whole or self)

    def blanks(self, *columns: str) -> list[str]:
        """Return one problem for each of these columns that exists and has empty cells."""
        return [
            f"{self.place(self[column].index(''))}: '{column}' is empty "
            f"({self[column].count('')} of {len(self)} rows). Fill it in, or remove the row."
            for column in columns
            if column in self and "" in self[column]
        ]

    def names(self, column: str) -> list[str]:
        """Return a column with each name in its first spelling."""
        return unify(self[column], key=subject_key if column == "subject" else name_key)

    def paths(self, column: str) -> list[str]:
        """Return a column of paths, which start at the table's folder."""
        return [_located(cell, self.path.parent) for cell in self[column]]

    def numbers(self, column: str) -> Floats:
        """Return a column of finite numbers, with NaN where a cell is empty or says n/a."""
        with suppress(ValueError):  # plain numbers need no second look, and may be millions
            plain = np.array(self[column], dtype=float)
            if not np.isinf(plain).any():
                return plain
        self._refuse_ambiguous(column)
        return np.array([self._number(column, row) for row in range(len(self))], dtype=float)

    def _number(self, column: str, row: int) -> float:
        cell = self[column][row]
        if cell.lower() in MISSING_NUMBERS:
            return math.nan
        number = as_number(cell)
        if number is None or not math.isfinite(number):
            raise InputError(
                f"{self.place(row)}: '{column}' is '{cell}', which is not a finite number. "
                "Write a plain number, such as 1234.5."
            )
        return number

    def _refuse_ambiguous(self, column: str) -> None:
        """1,250 is 1.25 only if other cells have decimal commas, and 1.250 only if none has."""
        if not any("," in cell for cell in self[column]):
            return
        doubtful = "." if self._has_decimal_commas else ","
        for row, cell in enumerate(self[column]):
            if doubtful in cell and MAYBE_THOUSANDS.fullmatch(cell):
                raise InputError(
                    f"{self.place(row)}: '{column}' is {cell}, where '{doubtful}' may mark "
                    "decimals or thousands. Write decimals with a point, and thousands plainly."
                )

    @cached_property
    def _has_decimal_commas(self) -> bool:
        return any(
            DECIMAL_COMMA.fullmatch(cell) and not MAYBE_THOUSANDS.fullmatch(cell)
            for cells in self.columns.values()
            for cell in cells
        )


def as_number(cell: str) -> float | None:
    if grouped := GROUPED.fullmatch(cell):
        cell = cell.replace(grouped["mark"], "")
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def read_table(
    path: str | Path, required: Sequence[str] = (), optional: Sequence[str] = ()
) -> TextTable:
    """Read a TSV, CSV or xlsx file. It may have no rows.

    The header is the first row that holds the `required` columns, however they are spelled.
    Other columns keep their headers. An `optional` one that seems mistyped is refused.
    """
    path = Path(path)
    wanted = [*required, *optional]
    sheets = [sheet for sheet in read_sheets(path, lambda cells: _held(cells, wanted)) if sheet]
    if not sheets:
        raise InputError(f"{path}: the file is empty. Save the table again.")
    tables = (from_header(sheet, wanted) for sheet in sheets)
    rows = max(tables, key=lambda rows: _held(rows[0][1], wanted))
    header = as_wanted(rows[0][1], wanted)
    _check_header(f"{path}, line {rows[0][0]}", header, required, optional)
    # Tables that were joined end to end repeat their header.
    table = make_table(path, header, [row for row in rows if row[1] != rows[0][1]])
    _refuse_open_quotes(table, wanted)
    return table


def make_table(path: Path, header: list[str], rows: list[Row]) -> TextTable:
    for line, cells in rows:
        if len(cells) > len(header):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under {len(header)} headers. "
                "Name every column, and put quotes around a cell that holds the separator."
            )
    by_column = zip_longest(header, *(cells for _, cells in rows), fillvalue="")
    columns = {column[0]: list(column[1:]) for column in by_column if column[0]}
    return TextTable(path, [line for line, _ in rows], columns)


def from_header(rows: list[Row], wanted: Sequence[str] = ()) -> list[Row]:
    """Drop titles and notes: rows above the one with most wanted columns, or else most cells."""
    top = rows[:50]
    held = [_held(cells, wanted) for _, cells in top]
    widths = [len(cells) for _, cells in top]
    usual = sorted(widths)[len(widths) // 2]
    return rows[held.index(max(held)) if any(held) else [w >= usual for w in widths].index(True) :]


def header_key(header: str) -> str:
    return re.sub(r"[_.#-]", "", name_key(header))


def as_wanted(cells: list[str], wanted: Sequence[str]) -> list[str]:
    """Respell the headers of the wanted columns. An exact one leaves those like it as they are."""
    keys = ["" if cell in wanted else header_key(cell) for cell in cells]
    names = {}
    for name in (name for name in wanted if name not in cells):
        spellings = map(header_key, (name, *OTHER_HEADERS.get(name, ())))
        names[next((key for key in spellings if key in keys), header_key(name))] = name
    return [names.get(key, cell) if key else cell for key, cell in zip(keys, cells, strict=True)]


def _refuse_open_quotes(table: TextTable, columns: Sequence[str]) -> None:
    """Such a mark is harmless among words, but would make a new name in a column that is read."""
    for column in (column for column in columns if column in table):
        for row, cell in enumerate(table[column]):
            if cell.startswith('"') and cell.count('"') == 1:
                raise InputError(
                    f"{table.place(row)}: a quotation mark opens in '{column}', and does not "
                    "close. Remove it."
                )


def _held(cells: list[str], wanted: Sequence[str]) -> int:
    return len(set(wanted) & set(as_wanted(cells, wanted))) if wanted else 0


def _check_header(
    place: str, header: list[str], required: Sequence[str], optional: Sequence[str]
) -> None:
    others = [name for name in header if name and name not in (*required, *optional)]
    if missing := [name for name in required if name not in header]:
        raise InputError(
            f"{place}: there is no column {' or '.join(map(repr, missing))}. Add it, or rename "
            f"one. {suggestion(missing[0], others) if others else ''}".strip()
        )
    for name in (*required, *optional):
        if header.count(name) > 1:
            raise InputError(f"{place}: there are two columns '{name}'. Remove one.")
        for other in others if name not in header else ():
            if _seems_meant_as(header_key(other), header_key(name)):
                raise InputError(
                    f"{place}: the column '{other}' is not known. Did you mean '{name}'? "
                    "If not, give it a name that is less alike."
                )


def _seems_meant_as(other: str, name: str) -> bool:
    is_person = name == "subject" and other.startswith(("subj", "participant"))
    return is_person or bool(difflib.get_close_matches(other, [name], cutoff=0.8))


def _located(cell: str, folder: Path) -> str:
    """Allow for Windows' backslashes, and for macOS, which takes accents apart in file names."""
    written = cell.replace("\\", "/")
    if written.startswith("~/"):
        folder, written = Path.home(), written[2:]
    decomposed = folder / unicodedata.normalize("NFD", written)
    return str(decomposed if os.access(decomposed, os.F_OK) else folder / written)
