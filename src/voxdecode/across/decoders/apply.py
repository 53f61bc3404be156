"""Rank the labels of new maps with a saved decoder."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from voxdecode.across.decoders.predictors import JointPredictor
from voxdecode.across.decoders.saved import Decoder
from voxdecode.arrays import Floats
from voxdecode.data.features import Features
from voxdecode.data.space import Space
from voxdecode.data.surface import Surface
from voxdecode.data.volume import Volume
from voxdecode.errors import InputError, refuse
from voxdecode.files import require_file
from voxdecode.inputs.images import AnyImage, count_volumes, kind_of, open_any, pick_volume
from voxdecode.inputs.listed import open_listed
from voxdecode.inputs.maps.files import Maps
from voxdecode.inputs.masks import Mask
from voxdecode.inputs.matrices import MatrixFile
from voxdecode.inputs.problems import first_few, noting
from voxdecode.inputs.spaces import MNI, UNKNOWN
from voxdecode.inputs.surfaces.agreement import require_fit, require_same_kind
from voxdecode.inputs.surfaces.files import SurfaceImage
from voxdecode.inputs.surfaces.paths import is_surface, with_both_sides
from voxdecode.inputs.tables import TextTable
from voxdecode.patterns.maps import masked_rows

BATCH = 32


def ranked_labels(decoder: Decoder, paths: list[str]) -> pd.DataFrame:
    return pd.concat(table for table, _ in rankings(decoder, paths))


def rankings(decoder: Decoder, paths: list[str]) -> Iterator[tuple[pd.DataFrame, Floats]]:
    """Yield each map's table, with its highest score first, and the values that were scored."""
    if not len(decoder.labels):
        raise InputError(
            "This decoder has no labels, as each would reveal a participant's map. Train it on "
            "more people, or with `save_individual_data: true`."
        )
    rows = read_rows(paths, decoder.space)
    while batch := list(islice(rows, BATCH)):
        maps = np.array([row for _, row in batch])
        for (name, row), scores in zip(batch, decoder.scores(maps), strict=True):
            table = _ranking(decoder, name, scores)
            if not isinstance(decoder.space, Features):
                table["coverage"] = np.isfinite(row).mean()
            yield table, row


def read_rows(paths: list[str], space: Space) -> Iterator[tuple[str, Floats]]:
    """Yield each map's name and its values in the space's columns, with NaN where it has none."""
    if isinstance(space, Volume):
        rows = _image_rows(paths, _mask(space))
    elif isinstance(space, Surface) or all(map(is_surface, paths)):
        rows = _image_rows(_in_pairs(paths, space), space)
    else:
        rows = _matrix_rows(paths, space)
    return _not_empty(rows)


def listed_rows(samples: TextTable, space: Space) -> Iterator[Floats]:
    """The same for the maps in a table's column `path`."""
    mask = _mask(space) if isinstance(space, Volume) else space
    problems: list[str] = []
    images = open_listed(samples, problems)
    for row, image in images.items():
        with noting(problems, samples.place(row)):
            _require_match(samples["path"][row], image, mask)
    refuse(first_few(problems))
    rows = masked_rows(Maps(list(images.values()), mask))
    return (row for _, row in _not_empty(zip(samples["path"], rows, strict=True)))


def _mask(space: Volume) -> Mask:
    inside, frame = space.on_grid(np.ones(len(space), bool)), MNI if space.mni else UNKNOWN
    return Mask("the decoder's mask", space.grid, inside, frame)


def _not_empty(rows: Iterator[tuple[str, Floats]]) -> Iterator[tuple[str, Floats]]:
    for name, row in rows:
        if not row[np.isfinite(row)].any():
            raise InputError(f"{name}: every value that the decoder reads is zero or missing.")
        yield name, row


def _ranking(decoder: Decoder, name: str, scores: Floats) -> pd.DataFrame:
    apart = np.zeros(len(scores)) if decoder.kinds is None else decoder.kinds != "process"
    order = np.lexsort((-scores, apart))
    columns = {
        "map": name,
        "rank": 1 + np.arange(len(order)),
        "label": decoder.labels[order],
        "score": scores[order],
        "predicted": (scores[order] > 0).astype(int),
    }
    if isinstance(decoder.predictor, JointPredictor):
        columns["probability"] = decoder.predictor.probabilities(scores[order])
    if decoder.kinds is not None:
        columns["kind"] = decoder.kinds[order]
    return pd.DataFrame(columns)


def _in_pairs(paths: list[str], space: Space) -> list[str]:
    """A shell's pattern names both hemispheres of a map, which are one sample."""
    if not (isinstance(space, Surface) and len(space.layout.n_vertices) == 2):
        return paths
    joined = {path: with_both_sides(Path(path)) for path in paths}
    uses = Counter(joined.values())
    return list(dict.fromkeys(joined[path] if uses[joined[path]] > 1 else path for path in paths))


def _image_rows(paths: list[str], mask: Mask | Space) -> Iterator[tuple[str, Floats]]:
    problems: list[str] = []
    named: list[tuple[str, AnyImage]] = []
    for path in paths:
        with noting(problems):
            named += _open_maps(path, mask).items()
    refuse(first_few(problems))
    # A copy of another map is a fault in training, but not here.
    rows = masked_rows(Maps([image for _, image in named], mask), may_repeat=True)
    return ((name, row.astype(np.float32)) for (name, _), row in zip(named, rows, strict=True))


def _open_maps(path: str, mask: Mask | Space) -> dict[str, AnyImage]:
    """Each volume of a 4D file is a map."""
    image = open_any(path)
    _require_match(path, image, mask)
    if (n_volumes := count_volumes(image)) == 1:
        return {path: image}
    return {f"{path}[{volume}]": pick_volume(image, volume) for volume in range(n_volumes)}


def _require_match(path: str, image: AnyImage, mask: Mask | Space) -> None:
    training = "the decoder's training data"
    require_same_kind(
        path, kind_of(image), training, "volume" if isinstance(mask, Mask) else mask.kind
    )
    if isinstance(image, SurfaceImage):
        assert isinstance(mask, Space)
        require_fit(path, image.space, training, mask)
    elif isinstance(mask, Mask) and (cause := mask.misfit(image)):
        raise InputError(
            f"{path} {cause}. Normalise the map to the space of the training maps. If its header "
            "misleads, put that space in its file name, as in space-MNI152_map.nii.gz."
        )


def _matrix_rows(paths: list[str], space: Space) -> Iterator[tuple[str, Floats]]:
    wanted = f"Give a .npy matrix with a row per sample and {space.n_places} columns."
    for path in paths:
        if not path.lower().endswith(".npy"):
            raise InputError(f"{path}: this decoder was trained on features, not maps. {wanted}")
        require_file(Path(path))
        matrix = MatrixFile.open(path)
        n_rows, n_columns = matrix.shape
        if n_columns != space.n_places:
            raise InputError(f"{path}: it has {n_columns} columns. {wanted}")
        for row in range(n_rows):
            values = matrix.read(range(row, row + 1), range(n_columns))[0]
            yield f"{path}[{row}]", values[space.places].astype(np.float32)
