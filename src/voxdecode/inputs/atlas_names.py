"""The names of an atlas's labels, from any of the tables that atlases come with."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import takewhile
from pathlib import Path
from xml.etree import ElementTree

from voxdecode.errors import InputError
from voxdecode.files import read_text, require_file
from voxdecode.inputs.cells import read_sheets
from voxdecode.inputs.limits import MAX_TABLE_BYTES
from voxdecode.inputs.names import MISSING, name_key
from voxdecode.inputs.tables import as_number, header_key
from voxdecode.words import counted

# Headers, from the likeliest.
NUMBER_HEADERS = ("index", "id", "roiid", "labelid", "roilabel", "label", "value", "number", "roi")
NAME_HEADERS = ("name", "roiname", "labelname", "regionname", "region", "label", "parcel", "roi")
BACKGROUND = re.compile(r"background|unknown|none|clear|unlabel|medial.?wall|air$|\?|^bg$|^$", re.I)
COLOUR = re.compile(r"#[0-9a-f]{6,8}", re.I)
Rows = list[list[str]]


def read_names(path: str | Path, labels: Collection[int]) -> dict[int, str]:
    """Name the labels that an atlas holds, as far as the table does."""
    path = Path(path)
    require_file(path)
    if path.stat().st_size > MAX_TABLE_BYTES // 10:
        raise InputError(f"{path}: this is too large for a table of an atlas's names.")
    names = _from_xml(path) if path.suffix.lower() == ".xml" else _from_table(path, set(labels))
    if set(names) == {label - 1 for label in labels} and not BACKGROUND.search(names.get(0, "")):
        raise InputError(
            f"{path}: it numbers the names from 0, but the atlas's labels start at 1, so each "
            "parcel would get its neighbour's name. Add 1 to the table's numbers."
        )
    named = {label: " ".join(names[label].split()) for label in labels if names.get(label)}
    if 2 * len(named) < len(labels):
        raise InputError(
            f"{path}: it names {len(named)} of the atlas's {len(labels)} labels, which run from "
            f"{min(labels)} to {max(labels)}. Give the table of this atlas, with the columns "
            "'index' and 'name'."
        )
    return named


def parcel_names(labels: Collection[int], names: Mapping[int, str]) -> list[str]:
    """Give each label a name of its own: from the table, or else its number."""
    given = [names.get(label, str(label)) for label in labels]
    uses = Counter(map(name_key, given))
    return [
        name if uses[name_key(name)] == 1 else f"{name} ({label})"
        for label, name in zip(labels, given, strict=True)
    ]


def _from_xml(path: Path) -> dict[int, str]:
    """FSL numbers a probabilistic atlas's volumes from 0, and its image of labels from 1."""
    try:
        root = ElementTree.parse(path).getroot()
        shift = 1 if root.findtext(".//type", "").strip().lower().startswith("prob") else 0
        return {
            int(label.get("index") or label.findtext("index", "")) + shift: (
                label.findtext("name") or label.text or ""
            ).strip()
            for label in root.iter("label")
        }
    except (ElementTree.ParseError, ValueError):
        raise InputError(f"{path}: this is not an atlas's XML file as FSL writes it.") from None


def _from_table(path: Path, labels: set[int]) -> dict[int, str]:
    rows = _rows(path)
    numbered = [i for i, row in enumerate(rows) if any(map(_is_whole, row))]
    if 2 * len(numbered) < len(rows) or not rows:
        return _from_list(path, [" ".join(row) for row in rows], labels)
    first = numbered[0]
    header = [header_key(cell) for cell in rows[first - 1]] if first else []
    body = [rows[i] for i in numbered]
    columns = [[row[i] if i < len(row) else "" for row in body] for i in range(max(map(len, body)))]

    def rank(column: int, known: tuple[str, ...]) -> int:
        title = header[column] if column < len(header) else None
        return known.index(title) if title in known else len(known)

    numbers = {i: list(map(_whole, cells)) for i, cells in enumerate(columns)}
    numeric = [i for i in numbers if 2 * numbers[i].count(None) < len(body)]
    texts = [i for i, cells in enumerate(columns) if any(as_number(c) is None for c in cells if c)]
    texts = [i for i in texts if i not in numeric and not COLOUR.fullmatch(columns[i][-1])]
    if not numeric or not texts:
        raise InputError(f"{path}: it needs a column of label numbers and a column of names.")
    # Colours are numbers too, but they repeat and miss labels.
    number = min(numeric, key=lambda i: (-len(labels & set(numbers[i])), rank(i, NUMBER_HEADERS)))
    name = min(texts, key=lambda i: rank(i, NAME_HEADERS))
    names: dict[int, str] = {}
    for label, text in zip(numbers[number], columns[name], strict=True):
        text = "" if name_key(text) in MISSING else text
        if label is not None and names.setdefault(label, text) != text:
            raise InputError(
                f"{path}: label {label} is both '{names[label]}' and '{text}'. Keep one row for it."
            )
    return names


def _from_list(path: Path, names: list[str], labels: set[int]) -> dict[int, str]:
    """Bare names stand for the labels from 1 on, perhaps below a header and the background."""
    if names and header_key(names[0]) in NAME_HEADERS:
        names = names[1:]
    if names and BACKGROUND.search(names[0]) and len(names) == max(labels) + 1:
        names = names[1:]
    if len(names) != max(labels):
        raise InputError(
            f"{path}: it lists {counted(len(names), 'name')} without numbers, and the atlas's "
            f"labels run to {max(labels)}. Give a table with the columns 'index' and 'name'."
        )
    return dict(enumerate(names, start=1))


def _rows(path: Path) -> Rows:
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        lines = [line.strip() for line in read_text(path).splitlines()]
        lines = [line for line in lines if line and not line.startswith("#")]
        if len(lines) % 2 == 0 and all(re.fullmatch(r"\d+( +\d+){4}", x) for x in lines[1::2]):
            # Connectome Workbench puts a name on one line, and its number and colour on the next.
            return [[key.split()[0], name] for name, key in zip(*[iter(lines)] * 2, strict=True)]
        if 2 * sum(bool(re.match(r"\d+ +[^\s,;|]", x)) for x in lines) > len(lines):
            return _spaced(lines)
    known = {*NUMBER_HEADERS, *NAME_HEADERS}
    sheets = read_sheets(path, lambda cells: len(known & set(map(header_key, cells))))
    return [cells for _, cells in max(sheets, key=len)]


def _spaced(lines: list[str]) -> Rows:
    """Cut a look-up table. Its name may hold spaces and numbers, between columns of numbers."""
    rows = [line.replace('"', "").split() for line in lines]
    body = [row for row in rows if _is_whole(row[0])]
    before, after = (
        min(
            len(list(takewhile(lambda word: as_number(word) is not None, row[::step])))
            for row in body
        )
        for step in (1, -1)
    )
    return [
        [*row[:before], " ".join(row[before : len(row) - after]), *row[len(row) - after :]]
        for row in body
    ]


def _whole(cell: str) -> int | None:
    number = as_number(cell)
    return int(number) if number is not None and number.is_integer() else None


def _is_whole(cell: str) -> bool:
    return _whole(cell) is not None
