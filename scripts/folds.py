"""Assign the samples to one split's outer and inner folds."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.folds import make_folds
from voxdecode.inputs.maps.design import Design
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
design = Design.load(snakemake.input.design)
folds = make_folds(design, snakemake.wildcards.split, **snakemake.params.settings)
np.save(snakemake.output[0], folds)
