"""Write one subject's runs in MNI space, with their confounds and mask."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from voxdecode.data.grids import Grid, write_volume
from voxdecode.inputs.bold.runs import read_runs
from voxdecode.preprocess.outputs import preprocessed, write_confounds
from voxdecode.preprocess.resample import Resampler
from voxdecode.preprocess.volumes import Volume
from voxdecode.runtime.job import start_job
from voxdecode.tidy import read_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, output = snakemake.input, snakemake.output
runs, matrices, motion = (
    read_runs(given.runs),
    dict(np.load(given.matrices)),
    read_tidy(given.motion),
)
resampler = Resampler(runs, matrices, Volume.load(given.mean), Volume.load(given.positions))
write_volume(resampler.mask, Grid.of(resampler.brain), output.mask, is_mni=True)
Path(output.func).mkdir()
for run in runs:
    done = preprocessed(run, output.func, output.mask)
    resampler.write(run, done.bold)
    write_confounds(motion, done)
