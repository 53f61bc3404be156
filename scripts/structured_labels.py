"""List the labels, as they appear in file names, so that each can get a job."""

from pathlib import Path
from typing import TYPE_CHECKING

from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.locations import file_name
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
labels = LabelledSamples.load(snakemake.input[0]).labels
Path(snakemake.output[0]).write_text("".join(f"{file_name(label)}\n" for label in labels))
