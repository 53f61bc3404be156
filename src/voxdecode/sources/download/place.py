"""Where downloads come from and are kept."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Place:
    """Neither field is compared, so moving the cache or the mirror reruns nothing."""

    cache: str | None = field(default=None, compare=False)  # by default, the user's cache folder
    mirror: str | None = field(default=None, compare=False)  # by default, the public servers
