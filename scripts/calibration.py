"""Tabulate how often each case's verdict claimed an effect."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from voxdecode.calibration.study import calibration_table, claim_rates
from voxdecode.report.export import save_table
from voxdecode.runtime.job import start_job
from voxdecode.tidy import read_tidy

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
rates = claim_rates(pd.concat(map(read_tidy, snakemake.input)))
save_table(calibration_table(rates), Path(snakemake.output[0]).parent, simulated=True)
