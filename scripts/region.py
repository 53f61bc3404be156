"""Find some named regions, or an atlas's parcels, among one subject's voxels."""

from typing import TYPE_CHECKING

from voxdecode.data.space import Space
from voxdecode.patterns.regions import place_atlas, place_rois
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
params, space = snakemake.params, Space.load(snakemake.input.patterns)
if params.rois:
    members, facts = place_rois(space, params.rois, params.subject)
else:
    members, facts = place_atlas(space, params.subject, **params.atlas)
members.save(snakemake.output.members)
write_tidy(facts, snakemake.output.facts)
