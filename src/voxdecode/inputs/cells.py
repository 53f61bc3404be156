"""Cut a TSV, CSV or xlsx file into rows of text. `tables.read_table` gives them meaning."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from voxdecode.errors import InputError
from voxdecode.files import read_text, require_file
from voxdecode.inputs.limits import MAX_TABLE_BYTES

Row = tuple[int, list[str]]  # the line number, and the cells up to the last one that is filled
HeaderScore = Callable[[list[str]], int]  # how many of the wanted columns a row names
SAVE_AS = "Save it as TSV, CSV or xlsx."


def read_sheets(path: Path, header_score: HeaderScore = lambda cells: 0) -> list[list[Row]]:
    """Return the filled rows of each sheet. A text file is one sheet."""
    require_file(path)
    workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    limit = MAX_TABLE_BYTES // 10 if workbook else MAX_TABLE_BYTES  # workbooks are compressed
    if path.stat().st_size > limit:
        raise InputError(
            f"{path}: the limit for such a table is {limit / 1e6:.0f} MB. "
            "Save a large matrix as .npy."
        )
    return _workbook_rows(path) if workbook else [_filled(_text_rows(path, header_score))]


def _filled(rows: Iterator[Row]) -> list[Row]:
    return [row for row in map(_trimmed, rows) if row[1]]


def _trimmed(row: Row) -> Row:
    cells = list(map(str.strip, row[1]))
    while cells and not cells[-1]:
        cells.pop()
    return row[0], cells


def _text_rows(path: Path, header_score: HeaderScore) -> Iterator[Row]:
    text = unicodedata.normalize("NFC", read_text(path))
    if "\0" in text:
        raise InputError(f"{path}: this is not a text table. {SAVE_AS}")
    lines = io.StringIO(text, newline=None).readlines()
    delimiter = _delimiter(lines, header_score)
    widths = Counter(line.count(delimiter) + 1 for line in lines if delimiter in line)
    width = max(widths, key=widths.__getitem__, default=0)
    at = 0
    while at < len(lines):
        record = _record(lines, at, delimiter, width)
        if not record and delimiter != "\t":
            raise InputError(
                f"{path}, line {at + 1}: a quotation mark does not enclose a whole cell, or runs "
                "on into the next rows. Remove it, or save the table from a spreadsheet."
            )
        cells, n_lines = record or (list(map(_unquoted, lines[at].split(delimiter))), 1)
        yield at + 1, cells
        at += n_lines


def _record(lines: list[str], at: int, delimiter: str, width: int) -> tuple[list[str], int] | None:
    """Read a row as a spreadsheet quotes it, and count its lines.

    Return None if its quotation marks are just text, as a program that logs words writes them.
    """
    rest = (lines[number] for number in range(at, len(lines)))
    reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    spanned = [line for line in lines[at : at + reader.line_num] if line.strip()]
    are_rows = all(line.count(delimiter) + 1 >= width > 0 for line in spanned)
    if delimiter != "\t":
        swallows = len(spanned) > 1 and are_rows
    elif len(spanned) > 1:
        swallows = are_rows or any("\n" in cell and "\t" in cell for cell in cells)
    else:
        swallows = len(cells) < width == lines[at].count("\t") + 1
    return None if swallows else (cells, reader.line_num)


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell


def _delimiter(lines: list[str], header_score: HeaderScore) -> str:
    """Choose the separator that yields the best header, or else the first that most rows have.

    Commas come late, as they also mark decimals.
    """
    top = [line[:10_000].strip(" \n") for line in lines[:50] if line.strip()]

    def merit(mark: str) -> tuple[int, bool]:
        rows = [next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for line in top]
        in_most = 2 * sum(len(cells) > 1 for cells in rows) > len(rows)
        return max(map(header_score, rows), default=0), in_most

    best = max("\t;,|", key=merit)
    return " " if not any(merit(best)) and merit(" ")[1] else best


def _workbook_rows(path: Path) -> list[list[Row]]:
    from openpyxl import load_workbook

    try:
        with closing(load_workbook(path, read_only=True, data_only=True)) as workbook:
            return [_filled(_sheet_rows(sheet)) for sheet in workbook.worksheets]
    except (BadZipFile, KeyError, OSError, ParseError):
        raise InputError(f"{path}: this workbook is damaged or locked. {SAVE_AS}") from None


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # one formatted cell in a far corner would pad every row
    for line, row in enumerate(sheet.iter_rows(), start=1):
        yield line, [_as_shown(cell) for cell in row]


def _as_shown(cell: Any) -> str:
    """A spreadsheet may store subject 01 as the number 1 with the format 00."""
    if type(cell.value) is int and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return "" if cell.value is None else unicodedata.normalize("NFC", str(cell.value))
