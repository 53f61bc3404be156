"""Apply a saved decoder to new maps, or score and test it on a new study.

Prints a tab-separated table: a row for each map, or for each map and label.
"""

import argparse
import os
import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from voxdecode.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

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
        nargs="*",
        help="an image on any grid in the training maps' space (with {hemi} for a GIFTI pair), "
        "or a matrix for a decoder that was trained on features",
    )
    parser.add_argument(
        "--samples",
        metavar="TABLE",
        help="a new study, for a classifier or regressor; with the target's column, it is tested",
    )
    parser.add_argument("--report", type=Path, metavar="FILE", help="also draw it, as HTML")
    parser.add_argument("--mirror", metavar="PLACE", help="a folder or URL with neurosynth/FILE")
    parser.add_argument("--cache", metavar="FOLDER", help="default: your user's cache folder")


def main(arguments: argparse.Namespace) -> None:
    from voxdecode.across.decoders.apply import ranked_labels
    from voxdecode.tidy import write_tidy

    decoder = _decoder(arguments)
    _check_options(decoder, arguments)
    if arguments.report:
        _write_report(decoder, arguments)
    if decoder.target:
        table, lines = _predict_target(decoder, arguments)
    else:
        table, lines = ranked_labels(decoder, arguments.maps), [decoder.credit]
    try:
        write_tidy(table, sys.stdout, decoder.simulated)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    for line in filter(None, lines):
        print(line, file=sys.stderr)


def _check_options(decoder: "Decoder", arguments: argparse.Namespace) -> None:
    if not (arguments.maps or arguments.samples):
        raise InputError("Give the maps to decode, or a table of them with --samples.")
    if arguments.samples and not decoder.target:
        raise InputError("--samples needs a decoder of a class or a number. List the maps instead.")
    if arguments.samples and len(arguments.maps) > 1:
        raise InputError("With --samples, list the maps in its column 'path', and not here.")
    if arguments.report and decoder.target:
        raise InputError("--report draws ranked labels, and this decoder has none. Leave it out.")


def _predict_target(
    decoder: "Decoder", arguments: argparse.Namespace
) -> tuple["pd.DataFrame", list[str]]:
    from voxdecode.inference.prediction.new_study import predict_maps, predict_study
    from voxdecode.report.prediction.new_study import study_lines

    given = next(iter(arguments.maps), "")
    is_table = given.lower().endswith((".tsv", ".csv", ".txt", ".xlsx"))
    if not (arguments.samples or is_table):
        return predict_maps(decoder, arguments.maps), []
    if len(arguments.maps) > 1:
        raise InputError("Give one table of features at a time.")
    study = predict_study(decoder, arguments.samples or given, given)
    return study.predictions, list(study_lines(study, decoder.simulated))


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
