"""The images that a table lists: a file for each row, or one volume of a 4D file."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from voxdecode.errors import InputError
from voxdecode.inputs.images import AnyImage, count_volumes, image_key, open_any, pick_volume
from voxdecode.inputs.problems import first_few, noting
from voxdecode.inputs.tables import MISSING_NUMBERS, TextTable, as_number, header_key

NEAR_VOLUME = ("vol", "subbrick", "brick", "frame")  # how such a column's header may start


def open_listed(table: TextTable, problems: list[str]) -> dict[int, AnyImage]:
    """Open the image of each row that has a `path`, and add the rest to `problems`.

    The column `volume` counts from 0. Without it, the rows of a 4D file take its volumes in order.
    Rows that `table.take` left out still count for that order.
    """
    whole = table.whole or table
    rows = {line: row for row, line in enumerate(table.lines)}
    files, found = {}, list[str]()
    for path, own in _rows_by_file(whole).items():
        if used := [row for row in own if whole.lines[row] in rows]:
            with noting(found, whole.place(used[0])):
                files[path] = open_any(path), own
    has_series = any(count_volumes(image) > 1 for image, _ in files.values())
    images = {}
    with noting(found):
        cells = _volume_cells(whole) if has_series else [""] * len(whole)
        for image, own in files.values():
            with noting(found):
                for row, volume in zip(own, _volumes(whole, image, own, cells), strict=True):
                    if whole.lines[row] in rows:
                        images[rows[whole.lines[row]]] = pick_volume(image, volume)
    images = dict(sorted(images.items()))
    problems += first_few(found) + first_few(_listed_twice(table, images))
    return images


def _rows_by_file(table: TextTable) -> dict[str, list[int]]:
    """A file goes by its first spelling."""
    rows, spellings = defaultdict(list), dict[Path, str]()
    for row, path in enumerate(table.paths("path")):
        if table["path"][row]:
            rows[spellings.setdefault(Path(path).resolve(), path)].append(row)
    return rows


def _volume_cells(table: TextTable) -> list[str]:
    for header in sorted(table.columns, key=lambda header: header != "volume"):
        if header_key(header) == "volume":
            return ["" if cell.lower() in MISSING_NUMBERS else cell for cell in table[header]]
    for header, cells in table.columns.items():
        if header_key(header).startswith(NEAR_VOLUME) and all(map(str.isdecimal, cells)):
            raise InputError(
                f"{table.path}: the column '{header}' is not known. If it picks the volumes of 4D "
                "files, call it 'volume' and count from 0. If not, give it a less similar name."
            )
    return [""] * len(table)


def _volumes(table: TextTable, image: AnyImage, rows: list[int], cells: list[str]) -> list[int]:
    n_volumes, name = count_volumes(image), table["path"][rows[0]]
    if not any(cells[row] for row in rows):
        if n_volumes not in (1, len(rows)):
            raise InputError(
                f"{table.place(rows[0])}: {name} holds {n_volumes} volumes, and is listed "
                f"{'once' if len(rows) == 1 else f'{len(rows)} times'}. Give it a row for each "
                "volume, in order, or pick them in a column 'volume', which counts from 0."
            )
        return [number % n_volumes for number in range(len(rows))]
    numbers = [as_number(cells[row]) for row in rows]
    for row, number in zip(rows, numbers, strict=True):
        if number is None or not (number.is_integer() and 0 <= number < n_volumes):
            raise InputError(
                f"{table.place(row)}: 'volume' is {cells[row] or 'empty'}, but the volumes of "
                f"{name} count from 0 to {n_volumes - 1}. Write one of those numbers."
            )
    return [int(number or 0) for number in numbers]


def _listed_twice(table: TextTable, images: dict[int, AnyImage]) -> Iterator[str]:
    seen: dict[object, int] = {}
    for row, image in images.items():
        if (first := seen.setdefault(image_key(image), row)) != row:
            volume = f"volume {image.extra['volume']} of " if "volume" in image.extra else ""
            yield (
                f"{table.place(row)}: {volume}the image {table['path'][row]} is listed twice, also "
                f"on line {table.lines[first]}. Remove one row, or correct it."
            )
