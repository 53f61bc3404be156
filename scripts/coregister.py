"""Fit one subject's mean EPI to their T1, and compose that fit with the T1's warp."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from nibabel.affines import apply_affine

from voxdecode.inputs.bold.runs import read_runs
from voxdecode.preprocess.coregister import coregister
from voxdecode.preprocess.matching import Fit
from voxdecode.preprocess.scans import read_anatomy
from voxdecode.preprocess.volumes import Volume
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
anatomy, output = read_runs(snakemake.input.runs)[0].anatomy, snakemake.output
mean, warp = Volume.load(snakemake.input.mean), Volume.load(snakemake.input.positions)
# Without a T1, the warp already leads to the mean EPI.
fit = coregister(mean, read_anatomy(anatomy), warp, anatomy) if anatomy else Fit(np.eye(4), np.nan)
positions = warp.with_values(apply_affine(fit.matrix, warp.values))
positions.save(output.positions)
mean.onto(warp, positions.values).save(output.image)
write_tidy(pd.DataFrame([{"scan": "mean EPI", "agreement": fit.agreement}]), output.quality)
