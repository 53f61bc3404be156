"""Guess what a table of people or maps is meant to predict."""

from collections.abc import Mapping
from pathlib import Path

from voxdecode.commands.drafts.draft import Draft
from voxdecode.inputs.maps.people import ROLES, holds_numbers, read_people
from voxdecode.inputs.names import subject_key
from voxdecode.inputs.tables import MISSING_NUMBERS, header_key
from voxdecode.words import listing

Columns = Mapping[str, list[str]]
CLASSES = ("diagnosis", "dx", "dxgroup", "group", "condition", "contrast", "class", "task")
USUAL_COVARIATES = ("age", "ageatscan", "sex", "gender")
NOT_TARGETS = (*ROLES, "volume", "session", "run", "handedness", "hand", "data")
MOST_CLASSES, MOST_CODES = 100, 5  # as names, and as numbers


def draft_target(columns: Columns) -> Draft | None:
    """Return None if no column could be a target."""
    kinds = {
        name: _kind(cells) for name, cells in columns.items() if header_key(name) not in NOT_TARGETS
    }
    usable = sorted((name for name in kinds if kinds[name]), key=_unlikeliness)
    if not usable:
        return None
    target, *others = usable
    draft = Draft(kinds[target])
    draft.set("target", target, f"a guess; other columns: {listing(others[:8])}" if others else "")
    covariates = [name for name in others if header_key(name) in USUAL_COVARIATES]
    if covariates and header_key(target) not in USUAL_COVARIATES:
        return draft.set("covariates", covariates, "must not explain the result")
    return draft.offer("covariates", covariates or ["age", "sex"], "must not explain the result")


def _unlikeliness(name: str) -> int:
    key = header_key(name)
    if key in CLASSES:
        return CLASSES.index(key)
    return len(CLASSES) + (1 + USUAL_COVARIATES.index(key) if key in USUAL_COVARIATES else 0)


def _kind(cells: list[str]) -> str:
    known = [cell for cell in cells if cell.lower() not in MISSING_NUMBERS]
    count, is_numeric = len(set(known)), holds_numbers(known)
    if is_numeric and count > MOST_CODES:
        return "regression"
    return "classification" if 1 < count <= min(MOST_CLASSES, len(known) / 2) else ""


def with_participants(rows: list[dict[str, str]], participants: Path) -> list[dict[str, str]]:
    """Give each map its subject's columns, and n/a if the table lacks that subject."""
    table = read_people(participants, [])
    places = {subject_key(name): row for row, name in enumerate(table["subject"])}
    added = {name: [*table[name], "n/a"] for name in table.columns if name not in (*rows[0], "id")}
    return [
        row
        | {
            name: cells[places.get(subject_key(row["subject"]), -1)]
            for name, cells in added.items()
        }
        for row in rows
    ]
