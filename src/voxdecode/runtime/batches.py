"""Cut permutations and draws into jobs, named so that asking for more keeps the old ones."""

BATCH_SIZE = 100
NO_BATCH = "none"


def batch_names(total: int, size: int = BATCH_SIZE) -> list[str]:
    """Name the batches of `range(total)` by their first and last members: 00000-00099."""
    return [f"{first:05}-{min(first + size, total) - 1:05}" for first in range(0, total, size)]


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
