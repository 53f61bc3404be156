"""Cut permutations and draws into jobs, named so that asking for more keeps the old ones."""

from itertools import pairwise

BATCH_SIZE = 100
NO_BATCH = "none"


def batch_names(total: int, size: int = BATCH_SIZE, pilot: int = 0) -> list[str]:
    """Name the batches of `range(total)` by their first and last members: 00000-00099.

    One of them ends at `pilot`, so that the work of a pilot run of that length is kept.
    """
    cuts = sorted({*range(0, total, size), min(pilot, total), total})
    return [f"{first:05}-{end - 1:05}" for first, end in pairwise(cuts)]


def batch_range(name: str) -> range:
    if name == NO_BATCH:
        return range(0)
    first, last = map(int, name.split("-"))
    return range(first, last + 1)


def chunk_names(count: int) -> list[str]:
    """Name the jobs that regions or centres are dealt to: 2of8."""
    return [f"{number}of{count}" for number in range(1, count + 1)]


def chunk_of(name: str) -> tuple[int, int]:
    """Return a chunk's index, from 0, and the number of chunks."""
    number, count = map(int, name.split("of"))
    return number - 1, count
