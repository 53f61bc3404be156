"""Download the OpenfMRI maps."""

from pathlib import Path
from typing import TYPE_CHECKING

from voxdecode.runtime.job import start_job
from voxdecode.sources.download.archive import Archive
from voxdecode.sources.openfmri.maps import fetch_maps

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

terminal = start_job(snakemake.log[0])
archive = Archive("openfmri-maps", snakemake.params.place, terminal)
fetch_maps(archive, Path(snakemake.output.samples).parent, snakemake.params.subjects)
