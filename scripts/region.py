"""Cut one region out of one subject's patterns."""

from typing import TYPE_CHECKING

import pandas as pd

from voxdecode.inputs.images import open_volume, write_volume
from voxdecode.inputs.spaces import space_of
from voxdecode.patterns.regions import grid_of, in_region, voxel_mask
from voxdecode.patterns.samples import Patterns
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
is_mni = space_of(open_volume(snakemake.input.mean)) == "mni"
patterns = Patterns.load(snakemake.input.patterns)
region, facts = in_region(patterns, snakemake.params.roi, snakemake.params.subject, is_mni)
region.save(snakemake.output.patterns)
write_volume(voxel_mask(region), grid_of(region), snakemake.output.mask, is_mni)
write_tidy(pd.DataFrame([facts]), snakemake.output.facts)
