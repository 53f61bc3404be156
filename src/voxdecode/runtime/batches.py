"""Cut permutations and draws into jobs, named so that asking for more keeps the old ones."""

BATCH_SIZE = 100


def batch_names(total: int, size: int = BATCH_SIZE) -> list[str]:
    """Name the batches of `range(total)` by their first and last members: 00000-00099."""
    return [f"{first:05}-{min(first + size, total) - 1:05}" for first in range(0, total, size)]


def batch_range(name: str) -> range:
    first, last = map(int, name.split("-"))
    return range(first, last + 1)
