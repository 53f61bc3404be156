"""Fit each model in each of one subject's spheres."""

from typing import TYPE_CHECKING

from voxdecode.config.settings import SearchlightAnalysis
from voxdecode.data.dataset import Dataset
from voxdecode.data.space import Space
from voxdecode.inference.rsa.maps import sphere_fits
from voxdecode.runtime.job import start_job
from voxdecode.within.categories import category_sets

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, subject = SearchlightAnalysis.given(snakemake.params.settings), snakemake.params.subject
sets = category_sets(Dataset.load(snakemake.input.patterns), given.categories, subject)
sphere_fits(sets, Space.load(snakemake.input.centres), subject, given).save(snakemake.output[0])
