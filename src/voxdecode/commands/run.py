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
    configs = ["--configfile", *arguments.configfile] if arguments.configfile else []
    # Snakemake finds the default profile beside the Snakefile.
    command = [sys.executable, "-m", "snakemake", *arguments.passed_on, *configs]
    os.execv(sys.executable, [*command, "--snakefile", str(WORKFLOW_ROOT / "Snakefile")])
