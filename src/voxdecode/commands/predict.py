"""Rank the labels of new maps with a saved decoder.

Prints a tab-separated table with a row for each map and label.
"""

import argparse
import os
import sys


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("decoder", metavar="DECODER", help="RESULTS/NAME/decoders/MODEL.npz")
    parser.add_argument(
        "maps",
        metavar="MAP",
        nargs="+",
        help="an image on any grid in the training maps' space (with {hemi} for a GIFTI pair), "
        "or a .npy matrix for a decoder that was trained on features",
    )


def main(arguments: argparse.Namespace) -> None:
    from voxdecode.across.decoders.apply import ranked_labels
    from voxdecode.across.decoders.saved import load_decoder
    from voxdecode.tidy import write_tidy

    decoder = load_decoder(arguments.decoder)
    try:
        write_tidy(ranked_labels(decoder, arguments.maps), sys.stdout, decoder.simulated)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
