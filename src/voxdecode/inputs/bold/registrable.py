"""What a raw scan's header must say for `preprocess: true`."""

from collections.abc import Iterable

from nibabel.affines import voxel_sizes

from voxdecode.data.grids import Grid
from voxdecode.errors import InputError
from voxdecode.inputs.images import Image, space_code

MAX_VOXEL_MM = 8
MIN_SLICES = 8
MIN_DEPTH_MM = 24
WIDTHS_MM = (100, 600)  # of the longest side; anything else is not a human head in millimetres


def require_registrable(image: Image) -> None:
    grid = Grid.of(image)
    voxel_mm = voxel_sizes(grid.affine)
    extent = voxel_mm * grid.shape
    size = f"{image.get_filename()}: it is {_by(grid.shape)} voxels of {_by(voxel_mm)} mm"
    if not WIDTHS_MM[0] <= extent.max() <= WIDTHS_MM[1]:
        raise InputError(f"{size}, which is not the size of a human head. Repair its voxel sizes.")
    if min(grid.shape) < MIN_SLICES or extent.min() < MIN_DEPTH_MM or max(voxel_mm) > MAX_VOXEL_MM:
        raise InputError(
            f"{size}. Registration needs {MIN_SLICES} slices that span {MIN_DEPTH_MM} mm, and "
            f"voxels of at most {MAX_VOXEL_MM} mm. Set `preprocess: false` and give ROIs as masks."
        )
    if not space_code(image):
        raise InputError(
            f"{image.get_filename()}: its header does not say which side is left (it has neither "
            "sform nor qform). Convert it from DICOM again, or set its orientation."
        )


def _by(sizes: Iterable[float]) -> str:
    return " x ".join(f"{size:.4g}" for size in sizes)
