"""Render a multilabel analysis's tables, figures and report."""

from typing import TYPE_CHECKING

from voxdecode.config.settings import MultilabelAnalysis
from voxdecode.report.html import write_report
from voxdecode.report.multilabel.compose import multilabel_page
from voxdecode.runtime.job import start_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start_job(snakemake.log[0])
analysis = MultilabelAnalysis(**snakemake.params.analysis)
write_report(multilabel_page(analysis), analysis)
