"""A decoder as a file: a NumPy archive of plain arrays. docs/decoders.md describes it."""

import zlib
from dataclasses import dataclass, fields
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np

from voxdecode.across.decoders.predictors import JointPredictor, LinearPredictor, Predictor
from voxdecode.arrays import Floats, Strings
from voxdecode.data.grids import Grid
from voxdecode.errors import InputError
from voxdecode.files import require_file
from voxdecode.inputs.masks import Mask
from voxdecode.inputs.spaces import MNI, UNKNOWN, frame_of_grid

# Raise this whenever the same arrays would score a map differently, and keep reading the old ones.
VERSION = 1
DAMAGE = (BadZipFile, EOFError, KeyError, OSError, TokenError, TypeError, ValueError, zlib.error)


@dataclass(frozen=True)
class Decoder:
    model: str
    labels: Strings
    predictor: Predictor
    mask: Mask | None  # None if it was trained on a table of features
    simulated: bool

    @property
    def n_features(self) -> int:
        predictor = self.predictor
        return (
            predictor.maps if isinstance(predictor, JointPredictor) else predictor.weights
        ).shape[1]

    def scores(self, maps: Floats) -> Floats:
        """Return (map, label) scores for (map, feature) values."""
        return self.predictor.scores(maps)

    def save(self, path: str | Path) -> None:
        arrays = {
            field.name: getattr(self.predictor, field.name) for field in fields(self.predictor)
        }
        if self.mask:
            arrays |= {"mask": self.mask.inside, "affine": self.mask.grid.affine}
            arrays["is_mni"] = np.array(self.mask.frame.name == "mni")
        about: dict[str, Any] = {
            key: getattr(self, key) for key in ("model", "labels", "simulated")
        }
        np.savez(path, voxdecode_decoder=VERSION, **about, **arrays)


def load_decoder(path: str | Path) -> Decoder:
    """Read a decoder that the workflow saved. Nothing in the file is unpickled or run."""
    require_file(Path(path))
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            version = int(arrays["voxdecode_decoder"])
            if version <= VERSION:
                return _decoder(arrays, path)
    except DAMAGE:
        raise InputError(
            f"{path}: this is not a voxdecode decoder, or it is damaged. "
            "Give a file from an analysis's decoders folder."
        ) from None
    raise InputError(
        f"{path}: this decoder has format version {version}, and this voxdecode reads up to "
        f"version {VERSION}. Upgrade voxdecode."
    )


def _decoder(arrays: Any, path: str | Path) -> Decoder:
    model, mask = str(arrays["model"]), None
    kind = JointPredictor if model == "joint" else LinearPredictor
    predictor = kind(**{field.name: arrays[field.name][()] for field in fields(kind)})
    if "mask" in arrays:
        inside = arrays["mask"]
        grid = Grid(inside.shape, arrays["affine"])
        frame = frame_of_grid(grid)
        if "is_mni" in arrays:
            frame = MNI if arrays["is_mni"] else UNKNOWN
        mask = Mask(f"the mask of {path}", grid, inside, frame)
    return Decoder(model, arrays["labels"], predictor, mask, bool(arrays["simulated"]))
