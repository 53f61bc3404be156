"""Turn one subject's runs, or their own betas, into labelled whole-brain patterns."""

from pathlib import Path
from typing import TYPE_CHECKING

from voxdecode.data.grids import write_volume
from voxdecode.data.volume import Volume
from voxdecode.inputs.bold.runs import read_runs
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
patterns, mean = subject.finish(params.space)
patterns.save(output.patterns)
if isinstance(subject.space, Volume):
    write_volume(
        subject.space.on_grid(mean), subject.space.grid, output.mean, patterns.space.is_mni
    )
else:
    Path(output.mean).touch()
write_tidy(subject.counts(), output.counts)
write_tidy(subject.excluded_runs(), output.excluded)
