"""Open a user's images, in any format of volumes that nibabel reads."""

import copy
import gzip
import math
import struct
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from nibabel.arrayproxy import ArrayProxy
from nibabel.spatialimages import SpatialImage

from voxdecode.arrays import Bools, Floats
from voxdecode.data.grids import Grid, resample
from voxdecode.errors import InputError
from voxdecode.files import require_file
from voxdecode.inputs.binary import without_noise
from voxdecode.inputs.limits import MAX_GRID_VOXELS
from voxdecode.inputs.surfaces.files import SurfaceImage, open_surface
from voxdecode.inputs.surfaces.paths import is_surface

Image = SpatialImage
AnyImage = Image | SurfaceImage
DAMAGE = (EOFError, OSError, ValueError, zlib.error)
PARTNERS = {".img": ".hdr", ".BRIK": ".HEAD"}
OPEN_FILES = 64
READ_AHEAD = 2**24  # values


def open_any(path: str | Path) -> AnyImage:
    """Open volumes, or data on the surface, whose maps count as its volumes."""
    return open_surface(path) if is_surface(path) else open_image(path)


def kind_of(image: AnyImage) -> str:
    """The `kind` of its space."""
    return image.space.kind if isinstance(image, SurfaceImage) else "volume"


def open_image(path: str | Path) -> Image:
    """Read and check the header of an image of any dimension. Its voxels stay on disk."""
    path = Path(path)
    if is_surface(path):
        raise InputError(
            f"{open_surface(path).path} is on the surface, where a volume is needed. Surfaces and "
            "volumes cannot be mixed in one analysis: give files of one kind."
        )
    require_file(path)
    if path.suffix in PARTNERS:
        require_file(path.with_suffix(PARTNERS[path.suffix]))
    try:
        image = _load(path)
    except FileNotFoundError as error:
        raise InputError(f"{path}: its other half, {error.filename}, is missing.") from None
    except Exception as error:  # each format has errors of its own
        raise InputError(
            f"{path}: it cannot be read as an image ({' '.join(str(error).split())}). If the file "
            "is truncated, copy it again; if it is in another format, convert it to NIfTI."
        ) from None
    if not isinstance(image, SpatialImage):
        raise InputError(f"{path}: it holds a surface's data, where a volume is needed.")
    if cause := _unusable(image):
        raise InputError(f"{path}: {cause}")
    return image


def open_volume(path: str | Path) -> Image:
    """Open a 3D image, or a 4D one that holds one volume."""
    image = open_image(path)
    if (n_volumes := count_volumes(image)) > 1:
        raise InputError(
            f"{path}: it holds {n_volumes} volumes where one is needed. "
            "Save that one as its own file, for example with fslroi."
        )
    return image


def count_volumes(image: AnyImage) -> int:
    """AFNI's buckets count theirs along the fifth axis."""
    return image.n_maps if isinstance(image, SurfaceImage) else int(math.prod(image.shape[3:]))


def pick_volume(image: AnyImage, volume: int) -> AnyImage:
    """Return an image of which `read_voxels` and `read_volumes` read only this volume."""
    if count_volumes(image) == 1:
        return image
    if isinstance(image, SurfaceImage):
        return replace(image, extra={"volume": volume})
    picked = copy.copy(image)
    picked.extra = {"volume": volume}
    return picked


def image_name(image: AnyImage) -> str:
    volume = f" (volume {image.extra['volume']})" if "volume" in image.extra else ""
    return f"{image.get_filename()}{volume}"


def image_key(image: AnyImage) -> tuple[Path, int]:
    """Equal for two spellings of one path, and for the two files of a pair."""
    return Path(str(image.get_filename())).resolve(), image.extra.get("volume", 0)


def space_code(image: Image) -> int | None:
    """Return NIfTI's code for what the affine leads to, or None in a format that has none."""
    header = image.header
    if not isinstance(header, nibabel.Nifti1Header):
        return None
    return int(header["sform_code"]) or int(header["qform_code"])


def require_position(image: Image, target: Grid) -> None:
    """Refuse to lay an image on another grid if nibabel had to make up its affine."""
    if space_code(image) == 0 and not Grid.of(image).matches(target):
        raise InputError(
            f"{image.get_filename()}: its header does not say where it is in space (sform_code "
            "and qform_code are 0). Save it again with its affine."
        )


def image_files(image: AnyImage) -> list[str]:
    """List the files of an image: an Analyze one has .hdr, .img and perhaps SPM's .mat."""
    if isinstance(image, SurfaceImage):
        return [str(file) for file in image.files]
    names = (str(holder.filename) for holder in image.file_map.values())
    return [name for name in names if Path(name).exists()]


def read_voxels(image: Image) -> Floats:
    """Read the scaled values as float32: (x, y, z), or (x, y, z, time) for many volumes."""
    if "volume" in image.extra:
        return _read_volume(image, image.extra["volume"])
    try:
        with np.errstate(over="ignore"):
            values: Any = image.get_fdata(dtype=np.float32, caching="unchanged")
    except DAMAGE:
        raise _damaged(image) from None
    shape = Grid.of(image).shape
    return values.reshape(shape if values.size == math.prod(shape) else (*shape, -1), order="F")


def read_volumes(images: Sequence[AnyImage]) -> Iterator[Floats]:
    """Yield `read_voxels` of each image, or the (column,) values of each on the surface.

    Going back in a gzipped file unpacks it from its start. So 4D files stay open, and the next
    few volumes are read in the files' order.
    """
    kept_open = lru_cache(OPEN_FILES)(_kept_open)
    ahead: dict[int, Floats] = {}
    all_maps = lru_cache(2)(lambda path: open_surface(path).read())
    for at, image in enumerate(images):
        if isinstance(image, SurfaceImage):
            yield all_maps(image.path)[image.extra.get("volume", 0)]
            continue
        if "volume" in image.extra and at not in ahead:
            coming = images[at : at + 1 + READ_AHEAD // Grid.of(image).size]
            for volume, path, place in sorted(
                (each.extra["volume"], each.get_filename(), place)
                for place, each in enumerate(coming, at)
                if "volume" in each.extra
            ):
                ahead[place] = _read_volume(kept_open(path), volume)
        yield ahead.pop(at) if at in ahead else read_voxels(image)


def each_volume(image: AnyImage) -> Iterator[Floats]:
    """Read a 4D image in one pass, with one volume in memory at a time."""
    if isinstance(image, SurfaceImage):
        return iter(image.read())
    opened = _kept_open(image.get_filename())
    return (_read_volume(opened, volume) for volume in range(count_volumes(image)))


def read_mask(path: str | Path, grid: Grid | None = None) -> Bools:
    """Read a run's brain mask, on `grid` or else on the file's own.

    Interpolation may have blurred it, so a voxel needs half of the usual value.
    """
    image = open_volume(path)
    values = without_noise(read_voxels(image))
    least = min(values.max() / 2, 0.5)
    if grid:
        values = resample(values, Grid.of(image), grid, nearest=True)
    return (values > 0) & (values >= least)


def _load(path: str | Path) -> Any:
    image = nibabel.load(path, mmap=False)
    if isinstance(image, nibabel.Minc1Image) and len(image.shape) == 4:  # MINC has time first
        values = np.moveaxis(image.get_fdata(dtype=np.float32), 0, -1)
        return SpatialImage(values, image.affine, file_map=image.file_map)
    return image


def _kept_open(path: str | None) -> Any:
    image = _load(str(path))
    is_sliced = isinstance(image.dataobj, ArrayProxy)
    return nibabel.load(str(path), mmap=False, keep_file_open=True) if is_sliced else image


def _read_volume(image: Image, volume: int) -> Floats:
    index = map(int, np.unravel_index(volume, image.shape[3:], order="F"))
    proxy: Any = image.dataobj
    try:
        with np.errstate(over="ignore"):
            return proxy[..., *index].astype(np.float32, copy=False)
    except DAMAGE:
        raise _damaged(image) from None


def _damaged(image: Image) -> InputError:
    return InputError(f"{image.get_filename()}: the image is truncated or damaged. Copy it again.")


def _unusable(image: Image) -> str | None:
    if image.get_data_dtype().kind not in "iuf":
        return "its voxels are colours or complex numbers. Save it with real numbers."
    if not 0 < Grid.of(image).size <= MAX_GRID_VOXELS:
        return (
            f"its grid is {image.shape[:3]}; the limit is {MAX_GRID_VOXELS:,} voxels. Resample it."
        )
    if not np.isfinite(image.affine).all() or np.linalg.det(image.affine) == 0:
        return "its header places it nowhere in space. Repair its affine (sform and qform)."
    proxy = image.dataobj
    if not isinstance(proxy, ArrayProxy):
        return None
    stored = Path(str(image.file_map["image"].filename))
    require_file(stored)
    if not _holds(stored, proxy.offset + math.prod(map(int, image.shape)) * proxy.dtype.itemsize):
        return "the image is truncated: the file ends before its last voxel. Copy it again."
    return None


def _holds(path: Path, n_bytes: int) -> bool:
    """A gzip file ends with its unpacked size. Only if that is unexpected is it unpacked."""
    if path.suffix.lower() not in (".gz", ".mgz"):
        return path.suffix.lower() in (".bz2", ".zst") or path.stat().st_size >= n_bytes
    try:
        with path.open("rb") as file:
            file.seek(-4, 2)
            if struct.unpack("<I", file.read()) == (n_bytes % 2**32,):
                return True
        with gzip.open(path) as file:
            return file.seek(n_bytes) == n_bytes
    except DAMAGE:
        return False
