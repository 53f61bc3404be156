"""The `voxdecode` command."""

import argparse
import os
import sys

from voxdecode.commands import check, init, predict, run
from voxdecode.errors import InputError

COMMANDS = {"init": init, "check": check, "run": run, "predict": predict}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="voxdecode", description="Decode fMRI, and find out whether the result is real."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        summary = (module.__doc__ or "").splitlines()[0]
        module.add_arguments(commands.add_parser(name, help=summary, description=module.__doc__))
    arguments, unknown = parser.parse_known_args()
    if unknown and arguments.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    arguments.passed_on = unknown
    try:
        COMMANDS[arguments.command].main(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except InputError as error:
        sys.exit(f"voxdecode: {error}")
