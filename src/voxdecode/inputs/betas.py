"""A table of the user's own estimates, such as SPM's betas or FSL's copes."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from voxdecode.errors import InputError, refuse, suggestion
from voxdecode.inputs.bold.bids import Entities, plain_value
from voxdecode.inputs.names import unify
from voxdecode.inputs.tables import MISSING_NUMBERS, read_table

REQUIRED = ("path", "subject", "run", "condition")
OPTIONAL = ("session", "task", "block")
Beta = dict[str, str]  # one row, with all of those columns


def read_betas(path: str, known: Sequence[str] = ()) -> list[Beta]:
    """Read the rows, with conditions spelled as in `known` if they are there."""
    table = read_table(path, REQUIRED, OPTIONAL)
    if not len(table):
        raise InputError(f"{path}: the table has no rows. Add one for each image.")
    refuse(table.blanks(*REQUIRED, *OPTIONAL))
    refuse(
        f"{table.place(row)}: 'run' is {run}. Say which run the image was estimated from."
        for row, run in enumerate(table["run"])
        if run.lower() in MISSING_NUMBERS
    )
    columns = {
        name: table.names(name) if name in table else [""] * len(table)
        for name in ("subject", "run", *OPTIONAL)
    }
    columns |= {"path": table.paths("path"), "condition": unify(table["condition"], known)}
    first_rows: dict[Path, int] = {}
    refuse(
        f"{table.place(row)}: {image} is also on line {table.lines[first]}. List each image once."
        for row, image in enumerate(columns["path"])
        if (first := first_rows.setdefault(Path(image).resolve(), row)) != row
    )
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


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
    """Group one subject's rows. Their order in the table has no effect."""
    runs = defaultdict(list)
    for beta in sorted(betas, key=lambda row: (row["condition"], row["block"], row["path"])):
        runs["_".join(map("-".join, entities_of_beta(beta).items()))].append(beta)
    return {name: runs[name] for name in sorted(runs, key=lambda name: (len(name), name))}
