"""A table of the user's own estimates, such as SPM's betas or FSL's copes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from voxdecode.errors import InputError, refuse, suggestion
from voxdecode.inputs.audited import audited_cells
from voxdecode.inputs.bold.bids import Entities, plain_value
from voxdecode.inputs.images import AnyImage, open_any, pick_volume
from voxdecode.inputs.listed import open_listed
from voxdecode.inputs.names import MISSING, name_key, unify
from voxdecode.inputs.row_order import rows_are_in_time
from voxdecode.inputs.tables import MISSING_NUMBERS, TextTable, header_key, read_table

REQUIRED = ("path", "subject", "run", "condition")
OPTIONAL = ("session", "task", "block")
ORIGINS = ("study", "studyid", "dataset", "experiment", "site", "cohort", "group")
AUDITED = "audit: "  # starts the keys of a row's audited cells
Beta = dict[str, str]  # one row, with all of the required and optional columns, and `onset`


def read_betas(path: str, known: Sequence[str] = ()) -> TextTable:
    """Read the table, with conditions spelled as in `known` if they are there."""
    table = read_table(path, REQUIRED, OPTIONAL)
    if not len(table):
        raise InputError(f"{path}: the table has no rows. Add one for each image.")
    refuse(table.blanks(*REQUIRED, *OPTIONAL))
    refuse(
        f"{table.place(row)}: 'run' is {run}. Say which run the image was estimated from."
        for row, run in enumerate(table["run"])
        if run.lower() in MISSING_NUMBERS
    )
    names = {
        name: table.names(name) if name in table else [""] * len(table)
        for name in ("subject", "run", *OPTIONAL)
    }
    table = replace(table, columns=table.columns | names)
    refuse(islice(_namesakes(table), 1))
    return replace(table, columns=table.columns | {"condition": unify(table["condition"], known)})


def _namesakes(table: TextTable) -> Iterator[str]:
    """Two studies may each have a subject 01, whose maps must not be pooled."""
    for column in (column for column in table.columns if header_key(column) in ORIGINS):
        held: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        cells = table["subject"], table.names(column), table.names("condition")
        for subject, origin, condition in zip(*cells, strict=True):
            if name_key(origin) not in MISSING:
                held[subject][origin].add(condition)
        for subject, conditions in held.items():
            # A 'group' that goes with the conditions is one of stimuli.
            shared = set.intersection(*conditions.values())
            if len(conditions) > 1 and (shared or header_key(column) != "group"):
                first, second, *_ = conditions
                yield (
                    f"{table.path}: subject {subject} is in the {column} '{first}' and in "
                    f"'{second}'. If these are two people, name them apart, as in "
                    f"{first}{subject}. If it is one person, remove the column '{column}', or "
                    "call it 'session'."
                )


def betas_of(table: TextTable, audit: Sequence[str] = ()) -> list[Beta]:
    """`row` leads back to the table, until `open_betas` has used it."""
    columns = {name: table[name] for name in (*REQUIRED, *OPTIONAL)}
    columns |= {"path": table.paths("path"), "row": list(map(str, range(len(table))))}
    audited = audited_cells(table, ["duration", *audit])
    columns |= {AUDITED + name: cells for name, cells in audited.items()}
    betas = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    column = next((name for name in table.columns if header_key(name) == "onset"), None)
    onsets = table.numbers(column).tolist() if column else None
    subjects: dict[str, dict[str, list[Beta]]] = defaultdict(lambda: defaultdict(list))
    for beta in betas:
        subjects[beta["subject"]][_run_name(beta)].append(beta)
    for runs in subjects.values():
        _note_order(list(runs.values()), onsets)
    return betas


def _note_order(runs: list[list[Beta]], onsets: list[float] | None) -> None:
    """Fill in a subject's `onset`, and each row's `place` of its run's `places`, if they are known.

    Onsets that are missing or tied in any run leave the order unknown.
    """
    if onsets is None:
        times = [list(map(float, range(len(run)))) for run in runs]
        known = rows_are_in_time([[beta["condition"] for beta in run] for run in runs])
    else:
        times = [[onsets[int(beta["row"])] for beta in run] for run in runs]
        known = all(len(set(filter(math.isfinite, own))) == len(own) for own in times)
    for run, own in zip(runs, times, strict=True):
        for place, index in enumerate(sorted(range(len(run)), key=own.__getitem__)):
            order = {"onset": repr(own[index]), "place": str(place), "places": str(len(run))}
            run[index] |= order if known else {"onset": ""}


def open_betas(table: TextTable, betas: list[Beta], problems: list[str]) -> list[AnyImage]:
    """Open the images of these rows, and note each one's `volume` in its row."""
    images = open_listed(table.take(int(beta["row"]) for beta in betas), problems)
    for row, image in images.items():
        betas[row]["volume"] = str(image.extra.get("volume", 0))
    return list(images.values())


def beta_images(betas: Sequence[Beta]) -> list[AnyImage]:
    """Open rows that `open_betas` has checked."""
    opened = cache(open_any)
    return [pick_volume(opened(beta["path"]), int(beta["volume"])) for beta in betas]


def chosen_betas(betas: list[Beta], column: str, asked: list[str] | None, path: str) -> list[Beta]:
    """Keep the rows whose `column` is among those asked for, or all if none is."""
    present = {beta[column] for beta in betas} - {""}
    values = unify(asked or (), present)
    if not values or not present:
        return betas
    refuse(
        f"{path}: no row has the {column} '{value}'. {suggestion(value, present)}"
        for value in values
        if value not in present
    )
    return [beta for beta in betas if beta[column] in values]


def entities_of_beta(beta: Beta) -> Entities:
    """Name a row's run as BIDS would, so that the same keys choose and exclude it."""
    columns = {"sub": "subject", "ses": "session", "task": "task", "run": "run"}
    return {
        key: plain_value(key, beta[column].removeprefix(f"{key}-"))
        for key, column in columns.items()
        if beta[column]
    }


def betas_by_run(betas: Sequence[Beta]) -> dict[str, list[Beta]]:
    """Group one subject's rows. They come in order of time if that is known, or else of name."""
    runs = defaultdict(list)
    for beta in sorted(betas, key=_order):
        runs[_run_name(beta)].append(beta)
    return {name: runs[name] for name in sorted(runs, key=lambda name: (len(name), name))}


def _run_name(beta: Beta) -> str:
    return "_".join(map("-".join, entities_of_beta(beta).items()))


def _order(beta: Beta) -> tuple[int, str, str, str, int]:
    names = beta["condition"], beta["block"], beta["path"]
    return int(beta.get("place", 0)), *names, int(beta.get("volume", 0))
