"""Run the workflow in the current folder. All arguments go to Snakemake."""

import argparse
import os
import sys

from voxdecode.locations import WORKFLOW_ROOT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "voxdecode run --cores N [--configfile FILE] [other Snakemake arguments]"


def main(arguments: argparse.Namespace) -> None:
    # Snakemake finds the default profile beside the Snakefile.
    command = [sys.executable, "-m", "snakemake", *arguments.passed_on]
    os.execv(sys.executable, [*command, "--snakefile", str(WORKFLOW_ROOT / "Snakefile")])
