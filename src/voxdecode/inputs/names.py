"""Names that differ only by case, spaces or the encoding of their accents are the same name."""

import re
import unicodedata
from collections.abc import Callable, Iterable

MISSING = ("", "n/a")  # as `name_key` gives them; NA and null are names
ADULT_MNI = r"(generic)?mni(?!.*(infant|pa?ediatric|child|monkey|maca)).*|icbm152.*|ixi549space"


def name_key(name: str) -> str:
    """Return what two spellings of one name have in common. Use it to compare, never to show."""
    key = "".join(unicodedata.normalize("NFKC", name).casefold().split())
    # pandas writes the code 1 as 1.0 in any table where that column has a gap.
    return key[:-2] if key.endswith(".0") and re.fullmatch(r"-?\d+", key[:-2]) else key


def subject_key(label: str) -> str:
    """sub-01 and 01 are one person, who must never be on both sides of a fold."""
    return name_key(name_key(label).removeprefix("sub-"))


def unify(
    names: Iterable[str], known: Iterable[str] = (), key: Callable[[str], str] = name_key
) -> list[str]:
    """Respell each name as it is in `known`, or else as it was first written."""
    spellings = {key(name): name for name in known}
    return [spellings.setdefault(key(name), name) for name in names]


def is_adult_mni(template: str) -> bool:
    """MNIInfant and MNIPediatricAsym share a name, and sometimes a grid, but not the anatomy."""
    return bool(re.fullmatch(ADULT_MNI, name_key(template)))
