"""Put every map on the mask's voxels."""

from typing import TYPE_CHECKING

from voxdecode.errors import refuse
from voxdecode.inputs.maps.files import open_maps
from voxdecode.inputs.maps.samples import read_chosen_samples
from voxdecode.patterns.feature_matrix import write_coverage, write_features
from voxdecode.patterns.maps import masked_rows
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, output = snakemake.params.settings, snakemake.output
samples = read_chosen_samples(given["samples"], given["subjects"])
problems: list[str] = []
maps = open_maps(
    samples, given["mask"], problems, given["threshold"], given["space"], given["mesh"]
)
refuse(problems)
assert maps
space = maps.space
coverage = write_features(masked_rows(maps), len(space), output.features, given["samples"])
write_coverage(coverage, samples["id"], space, output, given["simulated"])
