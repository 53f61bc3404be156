"""Run the workflow in the current folder. All arguments go to Snakemake."""

import argparse
import os
import sys

from voxdecode.config.file import DEFAULT_CONFIG, read_config
from voxdecode.locations import WORKFLOW_ROOT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False  # or Snakemake's --config would be taken for --configfile
    parser.usage = "voxdecode run --cores N [--configfile FILE] [other Snakemake arguments]"
    parser.add_argument(
        "--configfile",
        nargs="+",
        default=[str(DEFAULT_CONFIG)] if DEFAULT_CONFIG.exists() else [],
        metavar="FILE",
        help="default: voxdecode.yaml, or the demo",
    )


def main(arguments: argparse.Namespace) -> None:
    for path in arguments.configfile:
        read_config(path)  # Snakemake would answer a slip in the YAML with a traceback
    os.execv(sys.executable, snakemake_command(arguments.passed_on, arguments.configfile))


def snakemake_command(arguments: list[str], configs: list[str]) -> list[str]:
    """Snakemake finds the default profile beside the Snakefile."""
    files = ["--configfile", *configs] if configs else []
    snakefile = str(WORKFLOW_ROOT / "Snakefile")
    return [sys.executable, "-m", "snakemake", *arguments, *files, "--snakefile", snakefile]
