"""Run Snakemake in this process, by default with voxdecode's few lines in place of its own."""

import io
import os
from contextlib import redirect_stderr
from typing import Any

from snakemake.cli import args_to_api, parse_args
from snakemake.logging import LoggerManager
from snakemake.utils import available_cpu_count

from voxdecode.hooks.terminal import TERMINAL
from voxdecode.runtime.job import QUIET


def run_snakemake(arguments: list[str], quiet: bool) -> bool:
    """Return whether it succeeded. What runs no job, such as a dry run, prints as usual."""
    parser, parsed = _parse_quietly(arguments) if quiet else parse_args(arguments)
    if parsed.cores is None and parsed.jobs is None:
        parsed.cores = available_cpu_count()
    if quiet:
        _hide_output()
    success = bool(args_to_api(parsed, parser))
    TERMINAL.end(success)
    return success


def _parse_quietly(arguments: list[str]) -> Any:
    """Leave out which profile is used, and after a mistake the two pages of usage."""
    try:
        with redirect_stderr(io.StringIO()) as said:
            return parse_args(arguments)
    except SystemExit:
        raise SystemExit(said.getvalue().strip().rpartition("\n")[2] or 0) from None


def _hide_output() -> None:
    stream_handler = LoggerManager._default_streamhandler

    def filtered(manager: Any) -> Any:
        handler = stream_handler(manager)
        handler.addFilter(TERMINAL.shows)
        return handler

    LoggerManager._default_streamhandler = filtered
    TERMINAL.quiet = True
    os.environ |= {QUIET: "1", "TQDM_DISABLE": "1"}
