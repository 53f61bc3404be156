"""Join the labels' SpaceNet fits into one decoder, and score their predictions."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.decoders.final import final_decoder
from voxdecode.across.decoders.predictors import LinearPredictor
from voxdecode.config.settings import MultilabelAnalysis
from voxdecode.data.space import Space
from voxdecode.inference.multilabel.structured import structured_tables
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
files, output = snakemake.input, snakemake.output
given = MultilabelAnalysis.given(snakemake.params.settings)
design, fits = LabelledSamples.load(files.design), [dict(np.load(path)) for path in files.fits]
weights, intercept = (
    np.concatenate([fit[key] for fit in fits]) for key in ("weights", "intercept")
)
predictor = LinearPredictor(weights, intercept, given.scaling == "unit")
maps, space = np.load(files.features, mmap_mode="r"), Space.load(files.space)
final_decoder("structured", predictor, maps, design, space, given).save(output.decoder)

folds = dict(zip(given.splits, map(np.load, files.folds), strict=True))
scores = np.stack([fit["scores"] for fit in fits], axis=2)
for name, table in structured_tables(design, folds, scores, given.seed).items():
    write_tidy(table, output[name], given.simulated)
