"""Download the labelled maps of a NeuroVault collection."""

from pathlib import Path
from typing import TYPE_CHECKING

from voxdecode.config.settings import MultilabelAnalysis
from voxdecode.runtime.job import start_job
from voxdecode.sources.collection import fetch_collection
from voxdecode.sources.download.archive import Archive

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

terminal = start_job(snakemake.log[0])
settings = MultilabelAnalysis.given(snakemake.params.settings)
source = f"neurovault/{settings.collection}"
archive = Archive(source, snakemake.params.place, terminal)
folder = Path(snakemake.output.samples).parent
fetch_collection(archive, folder, settings, Path(snakemake.log.overview))
