"""Run the workflow in the current folder. Other arguments go to Snakemake."""

import argparse
import sys

from voxdecode.config.file import DEFAULT_CONFIG, read_config
from voxdecode.locations import WORKFLOW_ROOT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False  # or Snakemake's --config would be taken for --configfile
    parser.usage = (
        "voxdecode run [--configfile FILE] [--cores N] [--verbose] [other Snakemake arguments]"
    )
    parser.add_argument(
        "--configfile",
        nargs="+",
        default=[str(DEFAULT_CONFIG)] if DEFAULT_CONFIG.exists() else [],
        metavar="FILE",
        help="default: voxdecode.yaml, or the demo",
    )
    parser.add_argument("--verbose", action="store_true", help="show Snakemake's own output")


def main(arguments: argparse.Namespace) -> None:
    for path in arguments.configfile:
        read_config(path)  # Snakemake would answer a slip in the YAML with a traceback
    from voxdecode.hooks.command import run_snakemake  # slow to import

    command = snakemake_arguments(arguments.passed_on, arguments.configfile)
    sys.exit(0 if run_snakemake(command, quiet=not arguments.verbose) else 1)


def snakemake_arguments(arguments: list[str], configs: list[str]) -> list[str]:
    """Snakemake finds the default profile beside the Snakefile."""
    files = ["--configfile", *configs] if configs else []
    snakefile = str(WORKFLOW_ROOT / "Snakefile")
    return [*arguments, *files, "--snakefile", snakefile]
