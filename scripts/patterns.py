"""Turn one subject's runs, or their own betas, into labelled whole-brain patterns."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.inputs.bold.runs import read_runs
from voxdecode.inputs.surfaces.meshes import mesh_path
from voxdecode.patterns.estimates import Recipe
from voxdecode.patterns.from_betas import from_betas
from voxdecode.patterns.from_runs import from_runs
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
params, output = snakemake.params, snakemake.output
recipe = Recipe(params.wanted, **params.recipe)
if params.betas:
    subject = from_betas(params.subject, params.betas, recipe, params.exclude_runs)
else:
    runs, excluded = read_runs(snakemake.input.runs), read_runs(snakemake.input.excluded)
    subject = from_runs(params.subject, runs, recipe, excluded)
patterns, mean = subject.finish(params.space, mesh_path(params.mesh, params.subject))
patterns.save(output.patterns)
np.save(output.mean, mean)
write_tidy(subject.counts(), output.counts)
write_tidy(subject.excluded_runs(), output.excluded)
