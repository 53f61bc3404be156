"""Estimate the head's position in every volume of one subject."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.inputs.bold.runs import read_runs
from voxdecode.preprocess.confounds import motion_table
from voxdecode.preprocess.realign import realign
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
runs, output = read_runs(snakemake.input.runs), snakemake.output
matrices, mean = realign([run.bold for run in runs])
motion = {run.name: each for run, each in zip(runs, matrices, strict=True)}
np.savez(output.matrices, allow_pickle=False, **motion)
write_tidy(motion_table(motion, mean.centre), output.motion)
mean.save(output.mean)
