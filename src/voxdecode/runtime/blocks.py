"""Cut permutations and draws into jobs, named so that asking for more keeps the old ones."""

BLOCK_SIZE = 100


def block_names(total: int, size: int = BLOCK_SIZE) -> list[str]:
    """Name the blocks of `range(total)` by their first and last members: 00000-00099."""
    return [f"{first:05}-{min(first + size, total) - 1:05}" for first in range(0, total, size)]


def block_range(name: str) -> range:
    first, last = map(int, name.split("-"))
    return range(first, last + 1)
