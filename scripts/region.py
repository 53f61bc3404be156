"""Cut one region out of one subject's patterns."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from voxdecode.data.dataset import Dataset
from voxdecode.patterns.regions import in_region
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
patterns = Dataset.load(snakemake.input.patterns)
region, facts = in_region(patterns, snakemake.params.rois[0], snakemake.params.subject)
region.save(snakemake.output.patterns)
region.space.write(np.ones(len(region.space), bool), snakemake.output.patterns.removesuffix(".npz"))
write_tidy(pd.DataFrame([facts]), snakemake.output.facts)
