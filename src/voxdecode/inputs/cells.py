"""Cut a TSV, CSV or xlsx file into rows of text. `tables.read_table` gives them meaning."""

import csv
import io
import unicodedata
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
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    first_line = 1
    try:
        for cells in reader:
            yield first_line, cells
            first_line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {first_line}: a quotation mark does not enclose a whole cell "
            f"({error}). Remove it, or save the table from a spreadsheet."
        ) from None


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
