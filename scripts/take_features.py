"""Take the samples' rows from a feature matrix."""

from typing import TYPE_CHECKING

import pandas as pd

from voxdecode.inputs.maps.features import open_features
from voxdecode.inputs.maps.samples import chosen_rows, read_samples
from voxdecode.patterns.feature_matrix import write_features
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
given, output = snakemake.params.settings, snakemake.output
listed = read_samples(given["samples"])
features, rows = open_features(given["features"], listed), chosen_rows(listed, given["subjects"])
shape = len(rows), features.width
coverage = write_features(
    features.rows(rows), shape, output.features, given["features"], masked=False
)
table = pd.DataFrame({"id": listed.take(rows)["id"], "coverage": coverage})
write_tidy(table, output.coverage, given["simulated"])
