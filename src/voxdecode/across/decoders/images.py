"""Write a decoder's activation patterns and weights as images."""

from pathlib import Path

from voxdecode.across.decoders.names import KINDS, image_stem
from voxdecode.across.decoders.saved import Decoder
from voxdecode.arrays import Floats


def write_images(decoder: Decoder, patterns: Floats, folder: Path) -> None:
    """Write both kinds of image for each label, given the (label, column) patterns."""
    folder.mkdir(parents=True, exist_ok=True)
    both = patterns, decoder.predictor.weights
    for kind, rows in zip(KINDS, both, strict=True):
        for label, row in zip(decoder.labels, rows, strict=True):
            decoder.space.write(decoder.in_space(row), image_stem(folder, label, kind))
