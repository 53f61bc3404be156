"""Test every split and model, and write the tidy files."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from voxdecode.across.kernels import load_gram
from voxdecode.inference.multilabel.agreement import agreement
from voxdecode.inference.multilabel.prospects import prospect
from voxdecode.inference.multilabel.results import ModelResult, SplitResult
from voxdecode.inference.multilabel.tables import samples, tests, tidy_tables
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.runtime.job import start_job
from voxdecode.tidy import write_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
files, settings = snakemake.input, snakemake.params.settings
design, tables, prospects = LabelledSamples.load(files.design), [], []
for split in settings["splits"]:
    folds, permutations = np.load(files[f"folds_{split}"]), np.load(files[f"permutations_{split}"])
    models = {
        model: ModelResult.load(files[f"fits_{split}_{model}"], files[f"null_{split}_{model}"])
        for model in settings["models"]
    }
    tables.append(
        tidy_tables(SplitResult(split, design, folds, permutations, models, settings["seed"]))
    )
    prospects.append(prospect(design, split, folds, settings["statistic"], settings["seed"]))

agreed = agreement(design, load_gram(files.gram), settings["seed"])
write_tidy(tests(prospects, agreed), snakemake.output.tests, settings["simulated"])
write_tidy(samples(design), snakemake.output.samples, settings["simulated"])
for name in tables[0]:
    joined = pd.concat(of_split[name] for of_split in tables)
    write_tidy(joined, snakemake.output[name], settings["simulated"])
