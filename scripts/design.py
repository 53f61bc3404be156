"""Join the labels to the samples that are used."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.inputs.maps.labels import labelled_samples
from voxdecode.inputs.maps.samples import read_chosen_samples
from voxdecode.patterns.coverage import Coverage
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
samples = read_chosen_samples(snakemake.input.samples, snakemake.params.subjects)
used = np.flatnonzero(Coverage.load(snakemake.input.used).rows)
labelled_samples(samples.take(used), snakemake.input.labels).save(snakemake.output[0])
