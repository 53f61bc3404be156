"""Score some of one subject's targets beside each control, with equally many voxels."""

from typing import TYPE_CHECKING

from voxdecode.arrays import save_arrays
from voxdecode.config.settings import RoiAnalysis
from voxdecode.runtime.job import start_job
from voxdecode.within.regions import Regions, beside_controls, load_members

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
params, job = snakemake.params, snakemake.wildcards
given, targets = (
    RoiAnalysis.given(params.settings),
    load_members([snakemake.input.members], job.chunk),
)
members = beside_controls(targets, load_members(snakemake.input.controls), params.controls)
regions = Regions.load(snakemake.input.patterns, members, job.subject, given)
save_arrays(snakemake.output[0], regions.matched(params.controls, params.draws))
