"""Download Neurosynth, and write each paper's map and topics."""

from pathlib import Path
from typing import TYPE_CHECKING

from voxdecode.runtime.job import start_job
from voxdecode.sources.download.archive import Archive
from voxdecode.sources.neurosynth.papers import fetch_neurosynth

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

terminal = start_job(snakemake.log[0])
archive = Archive("neurosynth", snakemake.params.place, terminal)
fetch_neurosynth(archive, Path(snakemake.output.samples).parent)
