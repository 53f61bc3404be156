"""List every problem with a config and its data, and estimate time and memory.

Only tables, masks and the headers of other images are read. Nothing is written.
"""

import argparse
from pathlib import Path

from voxdecode.commands.config_file import DEFAULT_CONFIG, read_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("config", nargs="?", type=Path, help="default: voxdecode.yaml, or the demo")
    choice.add_argument("--configfile", type=Path, help="the same, as `voxdecode run` takes it")
    parser.add_argument("-c", "--cores", type=int, help="for the estimate (default: all here)")


def main(arguments: argparse.Namespace) -> None:
    from voxdecode.plan import make_plan

    path = arguments.config or arguments.configfile
    if not path and DEFAULT_CONFIG.exists():
        path = DEFAULT_CONFIG
    make_plan(read_config(path) if path else {})
    print(f"{path or 'The offline demo'}: no problems found.")
