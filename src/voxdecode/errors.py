"""The error that users are meant to read."""

import difflib
from collections.abc import Iterable

CHOICES = 50  # every key of an analysis fits


class InputError(ValueError):
    """A problem that the user can fix. Its message names the place, the cause and the fix."""


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """Return the sentence that helps with a name that is not among the known ones."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(wrong.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    names = sorted(by_folded.values())
    more = f" and {len(names) - CHOICES} more" if names[CHOICES:] else ""
    return f"Choose from: {', '.join(names[:CHOICES])}{more}."


def refuse(problems: Iterable[str]) -> None:
    """Raise one error that lists every problem, if there is any."""
    distinct = list(dict.fromkeys(problems))
    if len(distinct) == 1:
        raise InputError(distinct[0])
    if distinct:
        raise InputError("\n  - ".join([f"{len(distinct)} problems:", *distinct]))
