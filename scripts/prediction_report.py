"""Render a classification's or regression's tables, figures and report."""

from typing import TYPE_CHECKING

from voxdecode.config.settings import PredictionAnalysis
from voxdecode.report.html import write_report
from voxdecode.report.prediction.compose import prediction_page
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
analysis = PredictionAnalysis(**snakemake.params.analysis)
write_report(prediction_page(analysis), analysis)
