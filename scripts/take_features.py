"""Take the samples' rows from a feature matrix."""

from typing import TYPE_CHECKING

from voxdecode.inputs.maps.features import open_features
from voxdecode.inputs.maps.samples import chosen_rows, read_samples
from voxdecode.patterns.feature_matrix import write_coverage, write_features
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, output = snakemake.params.settings, snakemake.output
listed = read_samples(given["samples"])
features, rows = open_features(given["features"], listed), chosen_rows(listed, given["subjects"])
coverage = write_features(features.rows(rows), features.width, output.features, given["features"])
write_coverage(coverage, listed.take(rows)["id"], features.space, output, given["simulated"])
