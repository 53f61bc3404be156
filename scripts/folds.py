"""Assign the samples to one split's outer and inner folds."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.folds import chosen_strata, make_folds
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
design = LabelledSamples.load(snakemake.input.design)
given, split = snakemake.params.settings, snakemake.wildcards.split
strata = chosen_strata(design, split, given["stratify"])
np.save(snakemake.output[0], make_folds(design, split, given["seed"], strata))
