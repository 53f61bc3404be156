"""Render a searchlight's tables, figures and report."""

from typing import TYPE_CHECKING

from voxdecode.config.settings import SearchlightAnalysis
from voxdecode.report.html import write_report
from voxdecode.report.searchlight.compose import searchlight_page
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
analysis = SearchlightAnalysis(**snakemake.params.analysis)
write_report(searchlight_page(analysis), analysis)
