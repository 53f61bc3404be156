"""Names that differ only by case, spaces or the encoding of their accents are the same name."""

import unicodedata
from collections.abc import Iterable


def name_key(name: str) -> str:
    """Return what two spellings of one name have in common. Use it to compare, never to show."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def unify(names: Iterable[str], known: Iterable[str] = ()) -> list[str]:
    """Respell each name as it is in `known`, or else as it was first written."""
    spellings = {name_key(name): name for name in known}
    return [spellings.setdefault(name_key(name), name) for name in names]
