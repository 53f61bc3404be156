"""Open a CIFTI file, or a file for each hemisphere, as one image."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from voxdecode.arrays import Floats
from voxdecode.data.features import Features
from voxdecode.data.greyordinates import Greyordinates
from voxdecode.data.space import Space
from voxdecode.data.surface import Surface
from voxdecode.errors import InputError
from voxdecode.inputs.limits import MAX_VOXELS
from voxdecode.inputs.surfaces import formats
from voxdecode.inputs.surfaces.paths import HEMI, PER_HEMISPHERE, existing_files, hemispheres


@dataclass(frozen=True, eq=False)
class SurfaceImage:
    """Its header has been read, and its values stay on disk."""

    path: str  # perhaps with {hemi}
    files: tuple[Path, ...]
    space: Space  # a surface without a mesh, or the parcels of a parcellated CIFTI file
    n_maps: int
    is_exact: bool = True  # whether the numbers of vertices are known, or only the least possible
    extra: dict[str, int] = field(default_factory=dict)  # as nibabel's images have

    def get_filename(self) -> str:
        return self.path

    @property
    def is_cifti(self) -> bool:
        return not isinstance(self.space, Surface) or self.space.layout.is_cifti

    def read(self) -> Floats:
        """Return (map, column) values as float32."""
        return self.read_named()[0]

    def read_named(self) -> tuple[Floats, list[formats.Names]]:
        """Also return the names that each file gives its labels."""
        if self.is_cifti:
            with reading(self.files[0]):
                values, names = formats.cifti_values(self.files[0])
            return values, [names]
        assert isinstance(self.space, Surface)
        halves = []
        for file, count in zip(self.files, self.space.layout.n_vertices.values(), strict=True):
            with reading(file):
                values, names = formats.half_values(file, count)
                halves.append((values.reshape(self.n_maps, count), names))
        return np.hstack([values for values, _ in halves]), [names for _, names in halves]

    def seconds_per_map(self) -> float:
        """Return a CIFTI time series' step, or 0."""
        axis = formats.cifti_axis(self.files[0], 0) if self.is_cifti else None
        return float(axis.step) if axis and getattr(axis, "unit", "") == "SECOND" else 0


def open_surface(path: str | Path) -> SurfaceImage:
    files = existing_files(path)
    if files[0].name.lower().endswith(PER_HEMISPHERE):
        return _open_halves(str(path), files)
    if len(files) > 1:
        raise InputError(
            f"{path}: {HEMI} is for GIFTI and FreeSurfer files, which hold one hemisphere each. "
            "Name one file."
        )
    with reading(files[0]):
        columns, n_maps = formats.cifti_header(files[0])
    space = columns if isinstance(columns, Features) else _all_of(columns)
    return SurfaceImage(str(path), (files[0],), space, n_maps)


def _open_halves(path: str, files: list[Path]) -> SurfaceImage:
    halves = []
    for file in files:
        with reading(file):
            halves.append(formats.half_header(file))
            if not 0 < halves[-1].n_vertices <= MAX_VOXELS:
                raise ValueError(f"it counts {halves[-1].n_vertices:,} vertices")
    if len({half.n_maps for half in halves}) > 1:
        raise InputError(
            f"{path}: the left hemisphere has {halves[0].n_maps} maps or time points, and the "
            f"right one {halves[1].n_maps}. Give the two files of one image."
        )
    sides = hemispheres(files, [half.structure for half in halves])
    layout = _gifti_layout(*zip(sides, (int(half.n_vertices) for half in halves), strict=True))
    is_exact = all(half.is_exact for half in halves)
    return SurfaceImage(path, tuple(files), _all_of(layout), halves[0].n_maps, is_exact)


@lru_cache(16)
def _gifti_layout(*counts: tuple[str, int]) -> Greyordinates:
    return Greyordinates.of_gifti(dict(counts))


@lru_cache(16)
def _all_of(layout: Greyordinates) -> Surface:
    """A study's thousands of files share one."""
    return Surface(layout.stored, layout)


@contextmanager
def reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each format has errors of its own
        cause = " ".join(str(error).split()) or "it holds no data"
        raise InputError(
            f"{file}: it cannot be read as the kind of file that its name says ({cause}). "
            "Copy it again, or correct its name."
        ) from None
