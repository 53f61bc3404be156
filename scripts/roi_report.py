"""Render an ROI analysis's tables, figures and report."""

from typing import TYPE_CHECKING

from voxdecode.config.settings import RoiAnalysis
from voxdecode.report.html import write_report
from voxdecode.report.within.compose import roi_page
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
analysis = RoiAnalysis(**snakemake.params.analysis)
write_report(roi_page(analysis), analysis)
