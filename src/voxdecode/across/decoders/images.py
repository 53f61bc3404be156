"""Write a decoder's activation patterns and weights as images."""

from pathlib import Path

import numpy as np

from voxdecode.across.decoders.names import KINDS, image_path
from voxdecode.across.decoders.predictors import activation_patterns
from voxdecode.across.decoders.saved import Decoder
from voxdecode.arrays import Floats
from voxdecode.data.grids import write_volume


def write_images(decoder: Decoder, maps: Floats, folder: Path) -> None:
    """Write both kinds of image for each label, given the (sample, voxel) training maps."""
    assert decoder.mask
    folder.mkdir(parents=True, exist_ok=True)
    volume = np.zeros(decoder.mask.grid.shape, np.float32)
    both = activation_patterns(decoder.predictor, maps), decoder.predictor.weights
    for kind, rows in zip(KINDS, both, strict=True):
        for label, row in zip(decoder.labels, rows, strict=True):
            volume[decoder.mask.inside] = row
            write_volume(volume, decoder.mask.grid, image_path(folder, label, kind))
