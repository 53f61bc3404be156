"""Join the jobs of an ROI analysis's variants into one tidy file."""

from typing import TYPE_CHECKING

from voxdecode.config.settings import RoiAnalysis
from voxdecode.inference.within.gather import gather_variants
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
params, files = snakemake.params, dict(snakemake.input.items())
given = RoiAnalysis.given(params.settings)
table = gather_variants(files, params.subjects, params.variants, given)
write_tidy(table, snakemake.output[0], given.simulated)
