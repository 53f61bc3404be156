"""Join the labels' SpaceNet fits into one decoder, and score their predictions."""

from typing import TYPE_CHECKING

import numpy as np

from voxdecode.across.decoders.predictors import LinearPredictor
from voxdecode.across.decoders.saved import Decoder
from voxdecode.inference.multilabel.structured import structured_tables
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.inputs.masks import reference_mask
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
files, given, output = snakemake.input, snakemake.params.settings, snakemake.output
design, fits = LabelledSamples.load(files.design), [dict(np.load(path)) for path in files.fits]
weights, intercept = (
    np.concatenate([fit[key] for fit in fits]) for key in ("weights", "intercept")
)
predictor, mask = (
    LinearPredictor(weights, intercept, given["scaling"] == "unit"),
    reference_mask(files.mask),
)
Decoder("structured", design.labels, predictor, mask, given["simulated"]).save(output.decoder)

folds = dict(zip(given["splits"], map(np.load, files.folds), strict=True))
scores = np.stack([fit["scores"] for fit in fits], axis=2)
for name, table in structured_tables(design, folds, scores, given["seed"]).items():
    write_tidy(table, output[name], given["simulated"])
