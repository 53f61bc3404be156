"""A decoder as a file: a NumPy archive of plain arrays. docs/decoders.md describes it."""

import zlib
from dataclasses import dataclass, fields, replace
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO
from zipfile import BadZipFile

import numpy as np

from voxdecode.across.decoders.predictors import (
    BoundedPredictor,
    JointPredictor,
    LinearPredictor,
    Predictor,
    lengths,
)
from voxdecode.arrays import Floats, Strings
from voxdecode.data.features import Features
from voxdecode.data.pooling import Pooling
from voxdecode.data.space import Space, prefixed
from voxdecode.data.volume import Volume
from voxdecode.errors import InputError
from voxdecode.files import require_file
from voxdecode.inputs.spaces import frame_of_grid

# Raise this whenever the same arrays would score a map differently, and keep reading the old ones.
VERSION = 2
DAMAGE = (BadZipFile, EOFError, KeyError, OSError, TokenError, TypeError, ValueError, zlib.error)


@dataclass(frozen=True)
class Decoder:
    model: str
    labels: Strings
    predictor: Predictor
    space: Space  # the columns that it reads
    simulated: bool
    mean: Floats | None = None  # (column,) of the training maps, as the predictor scales them
    pooling: Pooling | None = None  # from the space's columns to the predictor's, if they differ
    kinds: Strings | None = None  # of the labels; those other than `process` are ranked apart
    credit: str = ""  # for the training data
    # The column of a class or a number. A number has one label, and the highest class is predicted.
    target: str | None = None
    covariates: tuple[str, ...] = ()  # to allow for when it is tested on a new study

    def scores(self, maps: Floats) -> Floats:
        """Return (map, label) scores for (map, column) values, with NaN where there are none.

        A gap takes the training maps' mean, so that it speaks neither for a label nor against it.
        A table may also have the columns that training left out.
        """
        maps = self._columns(np.asarray(maps))
        known = np.isfinite(maps)
        if isinstance(self.predictor, BoundedPredictor):
            maps = self.predictor.bounded(maps)
        if known.all() or self.mean is None:
            return self.predictor.scores(np.where(known, maps, 0))
        maps, sizes = np.where(known, maps, 0), np.ones((len(maps), 1))
        if self.predictor.unit:  # each map's length, had its gaps been like the rest
            shares = np.maximum(known.mean(axis=1), 1e-9)
            sizes = (lengths(maps, unit=True) / np.sqrt(shares))[:, None]
        filled = np.where(known, maps, sizes * self.mean)
        if isinstance(self.predictor, JointPredictor):
            return self.predictor.scores(filled)
        return replace(self.predictor, unit=False).scores(filled / sizes)

    def evidence(self, values: Floats) -> Floats:
        """Return (label, predictor's column): what one map's positive values add to each score."""
        return self.predictor.weights * np.fmax(self._columns(values[None]), 0)

    def in_space(self, values: Floats) -> Floats:
        """Turn a value for each of the predictor's columns into one for each of the space's."""
        return self.pooling.spread(values) if self.pooling else values

    def _columns(self, maps: Floats) -> Floats:
        if maps.shape[1] != len(self.space) and maps.shape[1] == self.space.n_places:
            maps = maps[:, self.space.places]
        return self.pooling.maps(maps) if self.pooling else maps

    def save(self, path: str | Path | BinaryIO) -> None:
        arrays = {f.name: getattr(self.predictor, f.name) for f in fields(self.predictor)}
        if isinstance(space := self.space, Volume):
            inside = space.on_grid(np.ones(len(space), bool))
            arrays |= {"mask": inside, "affine": space.grid.affine, "is_mni": space.is_mni}
        else:
            arrays |= space.to_arrays()
        if self.pooling:
            coarse = self.pooling.coarse.to_arrays()
            coarse |= {"fwhm": self.pooling.fwhm, "negative": self.pooling.negative}
            arrays |= {f"pooling.{name}": array for name, array in coarse.items()}
        about = ("model", "labels", "simulated", "mean", "kinds", "credit", "target")
        arrays |= {key: getattr(self, key) for key in about if getattr(self, key) is not None}
        if self.target:
            arrays["covariates"] = np.array(self.covariates, str)
        np.savez(path, voxdecode_decoder=VERSION, **arrays)


def load_decoder(path: str | Path) -> Decoder:
    """Read a decoder that the workflow saved. Nothing in the file is unpickled or run."""
    if Path(path).name == "joint.npz" and not Path(path).exists():
        raise InputError(
            f"{path}: there is no such file. This decoder holds the participants' maps, so it is "
            "saved only with `save_individual_data: true`. Set that, or use another model's."
        )
    require_file(Path(path))
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            version = int(arrays["voxdecode_decoder"])
            if version <= VERSION:
                return _decoder(arrays)
    except DAMAGE:
        raise InputError(
            f"{path}: this is not a voxdecode decoder, or it is damaged. "
            "Give a file from an analysis's decoders folder."
        ) from None
    raise InputError(
        f"{path}: this decoder has format version {version}, and this voxdecode reads up to "
        f"version {VERSION}. Upgrade voxdecode."
    )


def _decoder(arrays: Any) -> Decoder:
    linear = BoundedPredictor if "curve" in arrays else LinearPredictor
    kind = JointPredictor if "gram" in arrays else linear
    predictor = kind(**{field.name: arrays[field.name][()] for field in fields(kind)})
    space, pooling = _space(arrays), None
    if pooled := prefixed(arrays, "pooling."):
        coarse = Space.from_arrays(pooled)
        assert isinstance(space, Volume) and isinstance(coarse, Volume)
        pooling = Pooling(space, coarse, float(pooled["fwhm"]), float(pooled["negative"]))
    return Decoder(
        str(arrays["model"]),
        arrays["labels"],
        predictor,
        space,
        bool(arrays["simulated"]),
        arrays.get("mean"),
        pooling,
        arrays.get("kinds"),
        str(arrays.get("credit", "")),
        str(arrays["target"]) if "target" in arrays else None,
        tuple(map(str, arrays.get("covariates", ()))),
    )


def _space(arrays: Any) -> Space:
    if "space.kind" in arrays:
        return Space.from_arrays(arrays)
    if "mask" not in arrays:  # version 1
        return Features.numbered(arrays["maps" if "maps" in arrays else "weights"].shape[1])
    space = Volume.of(arrays["mask"], arrays["affine"])
    return replace(space, mni=bool(arrays.get("is_mni", frame_of_grid(space.grid).name == "mni")))
