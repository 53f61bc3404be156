"""Download one subject of Haxby et al. (2001)."""

from pathlib import Path
from typing import TYPE_CHECKING

from voxdecode.runtime.job import start_job
from voxdecode.sources.download.archive import Archive
from voxdecode.sources.haxby import fetch_subject

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

terminal = start_job(snakemake.log[0])
params = snakemake.params
archive = Archive("haxby2001", params.place, terminal)
folder = Path(snakemake.output[0]).parent
fetch_subject(archive, folder, snakemake.wildcards.subject, params.variant, params.manifest)
