"""Fit SpaceNet to one label: in each split's outer folds, and then to all the samples."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.decoders.final import tuning_folds
from voxdecode.across.decoders.structured import Structured
from voxdecode.data.space import Space
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.locations import file_name
from voxdecode.patterns.coverage import Coverage
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
files, given = snakemake.input, snakemake.params.settings
design, maps = LabelledSamples.load(files.design), np.load(files.features, mmap_mode="r")
truth = design.truth[:, list(map(file_name, design.labels)).index(snakemake.wildcards.label)]
model = Structured(given["structured"], maps, Space.load(files.space), given["scaling"] == "unit")
gapped = Coverage.load(files.used).reopened(maps)
scores = [model.held_out_scores(truth, np.load(folds), gapped) for folds in files.folds]
final = model.fit(truth, tuning_folds(design.subjects, given["seed"]))
np.savez(snakemake.output[0], scores=scores, weights=final.weights, intercept=final.intercept)
