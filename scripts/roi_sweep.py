"""Score a batch of random voxel subsets of each size, in some of one subject's regions."""

from typing import TYPE_CHECKING

from voxdecode.arrays import save_arrays
from voxdecode.config.settings import RoiAnalysis
from voxdecode.runtime.batches import batch_range
from voxdecode.runtime.job import start_job
from voxdecode.within.regions import Regions, load_members

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, job = RoiAnalysis.given(snakemake.params.settings), snakemake.wildcards
members = load_members([snakemake.input.members], job.chunk)
regions = Regions.load(snakemake.input.patterns, members, job.subject, given)
save_arrays(snakemake.output[0], regions.swept(given.fractions, batch_range(job.batch)))
