"""Rank the labels of new maps with a saved decoder.

Prints a tab-separated table with a row for each map and label.
"""

import argparse
import os
import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from voxdecode.errors import InputError

if TYPE_CHECKING:
    from voxdecode.across.decoders.saved import Decoder

MOST_DRAWN = 20  # maps in a report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "decoder",
        metavar="DECODER",
        help="RESULTS/NAME/decoders/MODEL.npz, or neurosynth for one that the literature trains",
    )
    parser.add_argument(
        "maps",
        metavar="MAP",
        nargs="+",
        help="an image on any grid in the training maps' space (with {hemi} for a GIFTI pair), "
        "or a .npy matrix for a decoder that was trained on features",
    )
    parser.add_argument("--report", type=Path, metavar="FILE", help="also draw it, as HTML")
    parser.add_argument("--mirror", metavar="PLACE", help="a folder or URL with neurosynth/FILE")
    parser.add_argument("--cache", metavar="FOLDER", help="default: your user's cache folder")


def main(arguments: argparse.Namespace) -> None:
    from voxdecode.across.decoders.apply import ranked_labels
    from voxdecode.tidy import write_tidy

    decoder = _decoder(arguments)
    if arguments.report:
        _write_report(decoder, arguments)
    table = ranked_labels(decoder, arguments.maps)
    if decoder.credit:
        print(decoder.credit, file=sys.stderr)
    try:
        write_tidy(table, sys.stdout, decoder.simulated)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _decoder(arguments: argparse.Namespace) -> "Decoder":
    from voxdecode.across.decoders.cached import neurosynth_decoder
    from voxdecode.across.decoders.saved import load_decoder
    from voxdecode.sources.download.place import Place

    if arguments.decoder.lower() == "neurosynth":
        return neurosynth_decoder(Place(arguments.cache, arguments.mirror))
    return load_decoder(arguments.decoder)


def _write_report(decoder: "Decoder", arguments: argparse.Namespace) -> None:
    from voxdecode.across.decoders.apply import rankings
    from voxdecode.report.html import write_page
    from voxdecode.report.ranking import ranking_page

    path = arguments.report  # `--report *.nii.gz` must not replace the first map
    if path.exists() and not (path.is_file() and path.suffix.lower() in (".html", ".htm")):
        raise InputError(f"--report: {path} exists and is not a page. Name one, such as map.html.")
    if not path.parent.is_dir():
        raise InputError(f"--report: there is no folder {path.parent}. Make it first.")
    drawn = list(islice(rankings(decoder, arguments.maps), MOST_DRAWN + 1))
    if len(drawn) > MOST_DRAWN:
        raise InputError(f"--report draws up to {MOST_DRAWN} maps. Give fewer, or leave it out.")
    title = f"Decoded by {Path(arguments.decoder).name}"
    write_page(ranking_page(decoder, drawn), title, path, decoder.simulated)
