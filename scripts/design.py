"""Join the labels to the samples."""

from typing import TYPE_CHECKING

from voxdecode.errors import refuse
from voxdecode.inputs.maps.labels import make_design, read_labels
from voxdecode.inputs.maps.samples import read_chosen_samples
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
samples = read_chosen_samples(snakemake.input.samples, snakemake.params.subjects)
problems: list[str] = []
design = make_design(samples, read_labels(snakemake.input.labels), problems)
refuse(problems)
assert design
design.save(snakemake.output[0])
