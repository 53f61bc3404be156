"""Run the workflow in the current folder. Other arguments go to Snakemake."""

import argparse
import sys
from itertools import pairwise

from voxdecode.config.file import DEFAULT_CONFIG, read_config
from voxdecode.locations import WORKFLOW_ROOT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False  # or Snakemake's --config would be taken for --configfile
    parser.usage = "voxdecode run [CONFIG] [--cores N] [--verbose] [other Snakemake arguments]"
    parser.add_argument(
        "--configfile",
        nargs="+",
        metavar="FILE",
        help="the same as CONFIG. Default: voxdecode.yaml, or the demo",
    )
    parser.add_argument("--verbose", action="store_true", help="show Snakemake's own output")


def main(arguments: argparse.Namespace) -> None:
    passed_on, configs = arguments.passed_on, arguments.configfile or []
    if not configs:
        passed_on, configs = _split_configs(passed_on)
    if not configs and DEFAULT_CONFIG.exists():
        configs = [str(DEFAULT_CONFIG)]
    for path in configs:
        read_config(path)  # Snakemake would answer a slip in the YAML with a traceback
    from voxdecode.hooks.command import run_snakemake  # slow to import

    command = snakemake_arguments(passed_on, configs)
    sys.exit(0 if run_snakemake(command, quiet=not arguments.verbose) else 1)


def _split_configs(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Take out each YAML file that is no option's value. Snakemake would try to make it."""
    others: list[str] = []
    configs: list[str] = []
    for before, word in pairwise(["", *arguments]):
        is_value = before.startswith("--") or word.startswith("-") or "=" in word
        (configs if word.endswith((".yaml", ".yml")) and not is_value else others).append(word)
    return others, configs


def snakemake_arguments(arguments: list[str], configs: list[str]) -> list[str]:
    """Snakemake finds the default profile beside the Snakefile."""
    files = ["--configfile", *configs] if configs else []
    snakefile = str(WORKFLOW_ROOT / "Snakefile")
    return [*arguments, *files, "--snakefile", snakefile]
