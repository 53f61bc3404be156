"""Measure the distance between every two conditions, in all of one subject's regions."""

from typing import TYPE_CHECKING

from voxdecode.arrays import save_arrays
from voxdecode.config.settings import RoiAnalysis
from voxdecode.data.dataset import Dataset
from voxdecode.runtime.job import start_job
from voxdecode.within.categories import category_sets
from voxdecode.within.distance.subject import region_distances
from voxdecode.within.regions import load_members

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given = RoiAnalysis.given(snakemake.params.settings)
columns, regions = load_members(snakemake.input.members).compact()
dataset = Dataset.load(snakemake.input.patterns, columns)
sets = category_sets(dataset, given.categories, snakemake.wildcards.subject)
arrays = {str(i): region_distances(own, regions, given.normalisation) for i, own in enumerate(sets)}
save_arrays(snakemake.output[0], {"roi": regions.names, **arrays})
