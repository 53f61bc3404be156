"""Gather problems, so that the user sees them all at once."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from voxdecode.errors import InputError

SHOWN = 20


@contextmanager
def noting(problems: list[str], place: str = "") -> Iterator[None]:
    """Add an InputError of the block to `problems`, and go on after the block."""
    try:
        yield
    except InputError as error:
        problems.append(f"{place}: {error}" if place else str(error))


def first_few(problems: Iterable[str]) -> list[str]:
    """Shorten a list of one kind, so that it does not bury the others."""
    distinct = list(dict.fromkeys(problems))
    if len(distinct) > SHOWN:
        distinct[SHOWN - 1 :] = [f"{distinct[SHOWN - 1]} ({len(distinct) - SHOWN} more follow.)"]
    return distinct
