"""Warp one subject's T1, or else their mean EPI, to the MNI template."""

from typing import TYPE_CHECKING

import pandas as pd

from voxdecode.inputs.bold.runs import read_runs
from voxdecode.preprocess.normalise import EPI, T1, normalise
from voxdecode.preprocess.scans import read_anatomy
from voxdecode.preprocess.volumes import Volume
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
run, output = read_runs(snakemake.input.runs)[0], snakemake.output
recipe = T1 if run.anatomy else EPI
scan = read_anatomy(run.anatomy) if run.anatomy else Volume.load(snakemake.input.mean)
result = normalise(scan, recipe, run.anatomy or run.bold)
result.positions.save(output.positions)
result.image.save(output.image)
write_tidy(pd.DataFrame([{"scan": recipe.name, "agreement": result.agreement}]), output.quality)
