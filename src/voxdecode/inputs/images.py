"""Open a user's images: NIfTI-1, NIfTI-2 and Analyze, gzipped or not."""

import gzip
import math
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from nibabel.analyze import AnalyzeImage
from nibabel.filebasedimages import ImageFileError
from nibabel.spatialimages import HeaderDataError

from voxdecode.arrays import Bools, Floats
from voxdecode.data.grids import Grid, resample
from voxdecode.errors import InputError
from voxdecode.files import require_file
from voxdecode.inputs.limits import MAX_GRID_VOXELS

Image = AnalyzeImage  # the base of nibabel's NIfTI classes too
DAMAGE = (EOFError, OSError, ValueError, zlib.error, ImageFileError, HeaderDataError)


def open_image(path: str | Path) -> Image:
    """Read and check the header of an image of any dimension. Its voxels stay on disk."""
    path = Path(path)
    require_file(path)
    if path.suffix == ".img":
        require_file(path.with_suffix(".hdr"))
    try:
        image = nibabel.load(path, mmap=False)
    except DAMAGE:
        image = None
    if not isinstance(image, AnalyzeImage):
        raise InputError(
            f"{path}: this is not a NIfTI or Analyze volume, or its header is truncated or "
            "damaged. Copy it again, or convert it to NIfTI."
        )
    if cause := _unusable(image):
        raise InputError(f"{path}: {cause}")
    return image


def open_volume(path: str | Path) -> Image:
    """Open a 3D image, or a 4D one that holds one volume."""
    image = open_image(path)
    if (n_volumes := math.prod(image.shape[3:])) > 1:
        raise InputError(
            f"{path}: it holds {n_volumes} volumes where one is needed. "
            "Save each volume as its own file, for example with fslsplit."
        )
    return image


def require_position(image: Image, target: Grid) -> None:
    """Refuse to lay an image on another grid if nibabel had to make up its affine."""
    header: Any = image.header
    is_adrift = "sform_code" in header and not (header["sform_code"] or header["qform_code"])
    if is_adrift and not Grid.of(image).matches(target):
        raise InputError(
            f"{image.get_filename()}: its header does not say where it is in space (sform_code "
            "and qform_code are 0). Save it again with its affine."
        )


def image_files(image: Image) -> list[str]:
    """List the files of an image: an Analyze one has .hdr, .img and perhaps SPM's .mat."""
    names = (str(holder.filename) for holder in image.file_map.values())
    return [name for name in names if Path(name).exists()]


def read_voxels(image: Image) -> Floats:
    """Read the scaled values as float32: (x, y, z), or (x, y, z, time) for many volumes."""
    try:
        with np.errstate(over="ignore"):
            values: Any = image.get_fdata(dtype=np.float32, caching="unchanged")
    except DAMAGE:
        raise _damaged(image) from None
    shape = Grid.of(image).shape
    return values.reshape(shape if values.size == math.prod(shape) else (*shape, -1), order="F")


def each_volume(image: Image) -> Iterator[Floats]:
    """Read a 4D image in one pass, with one volume in memory at a time."""
    opened: Any = nibabel.load(str(image.get_filename()), mmap=False, keep_file_open=True)
    try:
        for index in range(image.shape[3]):
            yield opened.dataobj[..., index].astype(np.float32, copy=False)
    except DAMAGE:
        raise _damaged(image) from None


def read_mask(path: str | Path, grid: Grid | None = None) -> Bools:
    """Mark the voxels that are neither zero nor NaN, on `grid` or else on the file's own."""
    image = open_volume(path)
    values = read_voxels(image)
    if grid:
        values = resample(values, Grid.of(image), grid, nearest=True)
    return np.isfinite(values) & (values != 0)


def write_volume(values: Any, grid: Grid, path: str | Path, is_mni: bool = False) -> None:
    stored = values.astype(np.uint8) if values.dtype == bool else values
    image = nibabel.Nifti1Image(stored, grid.affine)
    image.header.set_xyzt_units("mm")
    image.set_sform(grid.affine, "mni" if is_mni else "aligned")
    image.to_filename(path)


def _damaged(image: Image) -> InputError:
    return InputError(f"{image.get_filename()}: the image is truncated or damaged. Copy it again.")


def _unusable(image: Image) -> str | None:
    if image.get_data_dtype().kind not in "iuf":
        return "its voxels are colours or complex numbers. Save it with real numbers."
    if not 0 < math.prod(image.shape[:3]) <= MAX_GRID_VOXELS:
        return (
            f"its grid is {image.shape[:3]}; the limit is {MAX_GRID_VOXELS:,} voxels. Resample it."
        )
    if not np.isfinite(image.affine).all() or np.linalg.det(image.affine) == 0:
        return "its header places it nowhere in space. Repair its affine (sform and qform)."
    proxy: Any = image.dataobj
    stored = Path(str(image.file_map["image"].filename))
    require_file(stored)
    if not _holds(stored, proxy.offset + math.prod(image.shape) * proxy.dtype.itemsize):
        return "the image is truncated: the file ends before its last voxel. Copy it again."
    return None


def _holds(path: Path, n_bytes: int) -> bool:
    """A gzip file ends with its unpacked size. Only if that is unexpected is it unpacked."""
    if path.suffix.lower() != ".gz":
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
