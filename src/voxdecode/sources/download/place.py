"""Where downloads come from and are kept."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    """Snakemake does not compare a param of this type, so moving either reruns nothing."""

    cache: str | None = None  # by default, the user's cache folder
    mirror: str | None = None  # a folder or URL; by default, the public servers
