"""The voxels that a multilabel analysis uses, and whether a map lies in their space."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from nibabel.affines import apply_affine, voxel_sizes

from voxdecode.arrays import Bools, Ints
from voxdecode.data.grids import Grid, resample
from voxdecode.errors import InputError
from voxdecode.inputs.binary import marked
from voxdecode.inputs.images import Image, open_volume, read_voxels, space_code
from voxdecode.inputs.limits import MAX_VOXELS
from voxdecode.inputs.mni import mni_template
from voxdecode.inputs.spaces import MNI, NO_CODE, UNKNOWN, Frame, frame_of, frame_of_grid

PROBES = 5000  # voxels that stand for all, when overlaps are estimated


@dataclass(frozen=True)
class Mask:
    name: str
    grid: Grid
    inside: Bools
    frame: Frame = UNKNOWN

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.inside))

    @cached_property
    def voxels(self) -> Ints:
        """(3, voxel), in the order of the features."""
        return np.array(np.nonzero(self.inside))

    def misfit(self, image: Image, stated: str | None = None) -> str | None:
        """Say why a map cannot be read on these voxels, to follow its name."""
        grid, frame = Grid.of(image), frame_of(image, stated)
        if not self.shares_space(grid):
            return (
                f"and {self.name} are in different spaces: they barely overlap, or one has lost "
                "its origin"
            )
        on_one_grid = grid.matches(self.grid)
        if self.frame.clashes(frame, on_one_grid):
            return f"{frame.evidence}, but {self.name} {self.frame.evidence}"
        if not on_one_grid and space_code(image) == NO_CODE:
            return frame_of_grid(grid, NO_CODE).evidence
        return frame.evidence if frame.name == "native" and not (on_one_grid or stated) else None

    def shares_space(self, grid: Grid) -> bool:
        """Tell from its header whether an image can be in this space. It may cover only a part."""
        if _origin(grid) | _origin(self.grid) >= {"corner", "middle"}:
            return False  # one of the two has lost its affine
        probes = self.voxels[:, :: 1 + self.voxels.shape[1] // PROBES]
        covered = grid.contains(grid.indices_of(self.grid, probes)).mean()
        lattice = np.indices((10, 10, 10)).reshape(3, -1) / 9 * (np.array(grid.shape)[:, None] - 1)
        within = self.grid.contains(self.grid.indices_of(grid, lattice)).mean()
        return bool(covered >= 1 / 2 or (covered > 0 and within >= 2 / 3))


def _origin(grid: Grid) -> set[str]:
    """Say where (0, 0, 0) mm is, for a grid large enough to hold a brain."""
    if (voxel_sizes(grid.affine) * grid.shape).max() <= 60:
        return set()
    share = apply_affine(np.linalg.inv(grid.affine), (0, 0, 0)) / grid.shape
    if (np.abs(share) < 0.02).all():
        return {"corner"}
    return {"middle"} if (np.abs(share - 0.5) < 0.2).all() else set()


def reference_mask(path: str | None, threshold: float | None = None) -> Mask:
    """Return the user's mask, or else the MNI152 brain at 1 mm."""
    if not path:
        return _mni_brain()
    image = open_volume(path)
    inside = marked(read_voxels(image), threshold, path)
    return _checked(Mask(path, Grid.of(image), inside, frame_of(image)))


def default_mask(grids: list[Grid]) -> Mask:
    """Return the MNI152 brain: on the maps' one grid, or else at 2 mm."""
    reference = _mni_brain()
    distinct = {grid.key: grid for grid in grids}
    grid = distinct[Counter(grid.key for grid in grids).most_common(1)[0][0]]
    if not all(map(grid.has_voxels_of, distinct.values())):
        shape = tuple((n + 1) // 2 for n in reference.grid.shape)
        grid = Grid(shape, reference.grid.affine @ np.diag([2, 2, 2, 1]))
    if grid.size > 10 * MAX_VOXELS:
        raise InputError(f"the maps' grid, {grid.shape}, is too fine. Give a coarser 'mask'.")
    inside = resample(reference.inside.astype(np.float32), reference.grid, grid, nearest=True) == 1
    return _checked(Mask(reference.name, grid, inside, MNI))


@cache
def _mni_brain() -> Mask:
    """The same as nilearn's `load_mni152_brain_mask`."""
    grid, template = mni_template("t1")
    return Mask("the MNI152 brain mask", grid, template > 0.2, MNI)


def _checked(mask: Mask) -> Mask:
    if mask.size == 0:
        raise InputError(f"{mask.name}: the mask is empty. Give a 'mask' with non-zero voxels.")
    if mask.size > MAX_VOXELS:
        raise InputError(
            f"{mask.name}: {mask.size:,} voxels; the limit is {MAX_VOXELS:,}. Use a coarser one."
        )
    return mask
