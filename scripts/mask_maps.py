"""Put every map on the mask's voxels."""

from typing import TYPE_CHECKING

import pandas as pd

from voxdecode.data.grids import write_volume
from voxdecode.errors import refuse
from voxdecode.inputs.maps.files import open_maps
from voxdecode.inputs.maps.samples import read_chosen_samples
from voxdecode.patterns.feature_matrix import write_features
from voxdecode.patterns.maps import masked_rows
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, output = snakemake.params.settings, snakemake.output
samples = read_chosen_samples(given["samples"], given["subjects"])
problems: list[str] = []
maps = open_maps(samples, given["mask"], problems, given["threshold"], given["space"])
refuse(problems)
assert maps
shape = len(samples), maps.mask.size
coverage = write_features(masked_rows(maps), shape, output.features, given["samples"], masked=True)
write_volume(maps.mask.inside, maps.mask.grid, output.mask, maps.mask.frame.name == "mni")
table = pd.DataFrame({"id": samples["id"], "coverage": coverage})
write_tidy(table, output.coverage, given["simulated"])
