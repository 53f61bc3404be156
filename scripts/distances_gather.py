"""Write every subject's distances, and their mean."""

from typing import TYPE_CHECKING

from voxdecode.config.settings import RoiAnalysis
from voxdecode.inference.rsa.gather import Distances
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy_parts

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given = RoiAnalysis.given(snakemake.params.settings)
distances = Distances.load(snakemake.input.distances, snakemake.params.subjects, given)
write_tidy_parts(distances.tables(), snakemake.output.distances, given.simulated)
write_tidy_parts(distances.means(), snakemake.output.means, given.simulated)
