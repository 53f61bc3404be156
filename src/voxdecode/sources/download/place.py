"""Where downloads come from and are kept."""

from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_cache_path


@dataclass(frozen=True)
class Place:
    """Neither field is compared, so moving the cache or the mirror reruns nothing."""

    cache: str | None = field(default=None, compare=False)  # by default, the user's cache folder
    mirror: str | None = field(default=None, compare=False)  # by default, the public servers

    def folder(self, source: str) -> Path:
        return Path(self.cache or user_cache_path("voxdecode")).expanduser() / source
