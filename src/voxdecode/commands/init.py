"""Look at a folder of data and write a config for it.

The folder may hold BIDS runs (raw or from fMRIPrep), a table of betas, tables of samples and
labels, a participants.tsv with features, or just contrast maps. No file is ever overwritten.
"""

import argparse
import csv
import re
import shlex
from pathlib import Path

from voxdecode.commands.drafts.draft import Draft
from voxdecode.config.file import DEFAULT_CONFIG
from voxdecode.errors import InputError, refuse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="the top folder of the data set")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=DEFAULT_CONFIG,
        help="the config to write (default: %(default)s)",
    )


def main(arguments: argparse.Namespace) -> None:
    folder, config = arguments.folder, arguments.output
    drafts = _drafts(folder, config)
    tables = drafts[0].tables
    refuse(
        f"{path} exists, and is left as it is. Move it, or choose another name with --output."
        for path in (config, *tables)
        if path.exists() or path.is_symlink()
    )
    name = re.sub(r"\W+", "-", folder.resolve().name)[:60].strip("-") or "analysis"
    try:
        config.parent.mkdir(parents=True, exist_ok=True)
        for path, rows in tables.items():
            _write_table(rows, path)
        draft, problem = _first_that_runs(drafts, name)
        config.write_text(draft.text(name), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Choose another --output.") from None

    print(f"Wrote {', '.join(map(str, [config, *tables]))}:\n\n{draft.text(name)}")
    if problem:
        raise InputError(f"it does not run yet: {problem}")
    quoted = shlex.quote(str(config))
    print(f"Next:\n  voxdecode check {quoted}\n  voxdecode run --cores all --configfile {quoted}")


def _drafts(folder: Path, config: Path) -> list[Draft]:
    # Imported here so that the other commands start at once.
    from voxdecode.commands.drafts.bold import draft_bold
    from voxdecode.commands.drafts.maps import draft_maps

    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder. Name the top folder of the data set.")
    if drafts := list(draft_bold(folder)):
        return drafts
    if draft := draft_maps(folder, config):
        return [draft]
    raise InputError(
        f"{folder}: it holds no BIDS runs (sub-*/func/*_bold.nii.gz), no table of betas or of "
        "samples, and no maps. Name the top folder of the data set."
    )


def _first_that_runs(drafts: list[Draft], name: str) -> tuple[Draft, InputError | None]:
    """If none runs, return the first with its problems."""
    from voxdecode.plan import make_plan

    errors = []
    for draft in drafts:
        try:
            make_plan({"analyses": [{"name": name, "kind": draft.kind} | draft.keys]})
        except InputError as error:
            errors.append(error)
        else:
            return draft, None
    return drafts[0], errors[0]


def _write_table(rows: list[dict[str, str]], path: Path) -> None:
    with path.open("x", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
