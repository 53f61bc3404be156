"""Download the OpenfMRI maps' component loadings."""

from pathlib import Path
from typing import TYPE_CHECKING

from voxdecode.runtime.job import start_job
from voxdecode.sources.download.archive import Archive
from voxdecode.sources.openfmri.components import fetch_components

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

terminal = start_job(snakemake.log[0])
archive = Archive("openfmri-components", snakemake.params.place, terminal)
fetch_components(archive, Path(snakemake.output.samples).parent, snakemake.params.subjects)
