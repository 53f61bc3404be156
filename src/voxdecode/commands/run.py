"""Run the workflow in the current folder. All arguments go to Snakemake."""

import argparse
import os
import sys

from voxdecode.config.file import read_config
from voxdecode.locations import WORKFLOW_ROOT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False  # or Snakemake's --config would be taken for --configfile
    parser.usage = "voxdecode run --cores N [--configfile FILE] [other Snakemake arguments]"
    parser.add_argument("--configfile", nargs="+", default=[], metavar="FILE", help="the config")


def main(arguments: argparse.Namespace) -> None:
    for path in arguments.configfile:
        read_config(path)  # Snakemake would answer a slip in the YAML with a traceback
    configs = ["--configfile", *arguments.configfile] if arguments.configfile else []
    # Snakemake finds the default profile beside the Snakefile.
    command = [sys.executable, "-m", "snakemake", *arguments.passed_on, *configs]
    os.execv(sys.executable, [*command, "--snakefile", str(WORKFLOW_ROOT / "Snakefile")])
