"""Find the named regions and the atlas's parcels among the columns of the maps."""

from typing import TYPE_CHECKING

from voxdecode.config.settings import PredictionAnalysis
from voxdecode.data.space import Space
from voxdecode.patterns.cohort import place_regions
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given = PredictionAnalysis.given(snakemake.params.settings)
members, facts = place_regions(given, Space.load(snakemake.input.space))
members.save(snakemake.output.members)
write_tidy(facts, snakemake.output.regions, given.simulated)
