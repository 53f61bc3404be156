"""Score some of one subject's regions under the true labels and a batch of relabellings."""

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
members, permutations = load_members([snakemake.input.members], job.chunk), batch_range(job.batch)
regions = Regions.load(snakemake.input.patterns, members, job.subject, given, job.variant)
arrays = regions.tested(permutations)
if snakemake.params.predicts and permutations.start == 0:
    arrays |= regions.predicted()
save_arrays(snakemake.output[0], arrays)
