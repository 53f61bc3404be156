"""What an image's name and header say about the space that it is in."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from nibabel.affines import apply_affine, voxel_sizes

from voxdecode.arrays import Floats
from voxdecode.config.settings import WithinAnalysis
from voxdecode.data.grids import Grid
from voxdecode.inputs.bold.bids import entities_of
from voxdecode.inputs.images import AnyImage, Image, space_code
from voxdecode.inputs.names import is_adult_mni
from voxdecode.inputs.surfaces.files import SurfaceImage

NATIVE_SPACES = (
    *("native", "t1w", "t2w", "anat", "func", "boldref", "sbref", "individual", "orig"),
    "fsnative",
)
NO_CODE, SCANNER_CODE, ALIGNED_CODE, TALAIRACH_CODE, MNI_CODE, TEMPLATE_CODE = range(6)  # NIfTI's
# The boxes of SPM, FSL, AFNI and fMRIPrep have their centres here. A scanner's is near zero.
MNI_CENTRE, MNI_CENTRE_SLACK = (0, -18, 13), (5, 5, 10)
AROUND_MNI = (-110, -145, -85), (110, 110, 130)  # millimetres; holds all of those boxes
HEAD_MM = 100  # no scanner's field of view is smaller in every direction


@dataclass(frozen=True)
class Frame:
    """What an image's millimetres refer to."""

    name: str  # "mni", "native", another template's name, "cropped" or "unknown"
    evidence: str = ""  # completes "FILE ..." in a message
    is_stated: bool = False  # in words, rather than read off a header

    @property
    def is_known(self) -> bool:
        return self.name not in ("cropped", "unknown")

    def clashes(self, images: "Frame", on_one_grid: bool) -> bool:
        """Tell whether a region in this frame may not be laid on images in that one.

        A shared grid outweighs headers, but not words. MNI anatomy needs more than no evidence
        against it: the images must be in MNI space, or be a part that was cut from a template.
        """
        if self.name == images.name or not self.is_known:
            return False
        if on_one_grid:
            return self.is_stated and images.is_known
        return images.is_known or (self.name == "mni" and images.name == "unknown")


MNI = Frame("mni", "is in MNI space", is_stated=True)
UNKNOWN = Frame("unknown")


def space_of(image: AnyImage, stated: str | None = None) -> str:
    return frame_of(image, stated).name


def frame_of(image: AnyImage, stated: str | None = None) -> Frame:
    """Trust the file's name, then the space that the config states, then the header."""
    if isinstance(image, SurfaceImage):
        return Frame("surface", "is on the surface")
    name = Path(str(image.get_filename())).name
    entities = entities_of(name)
    named = entities.get("space") or entities.get("tpl")
    if words := named or stated:
        frame = _named(words, "its name" if named else "'space'")
        if frame.name == "native" or space_code(image) != NO_CODE:  # no word places such an image
            return frame
    if re.search(r"\+orig\b", name):
        return _named("orig", "its name")
    return frame_of_grid(Grid.of(image), _afni_code(image) or space_code(image))


def frame_of_grid(grid: Grid, code: int | None = None) -> Frame:
    """Many tools write the scanner's code, or 'aligned', whatever the space."""
    if code == NO_CODE:
        return Frame("unknown", "has no orientation (sform_code and qform_code are 0: repair them)")
    if grid.is_oblique:
        return Frame("native", "is tilted as in the scanner, so it is in a subject's own space")
    if code == TALAIRACH_CODE:
        return Frame("talairach", "is in Talairach space, says its header")
    if code == TEMPLATE_CODE:
        return Frame("unknown", "is on a template that its header does not name")
    if code == MNI_CODE or _is_mni_box(grid):
        return Frame("mni", MNI.evidence)
    if code != SCANNER_CODE and (not is_head_sized(grid) or _is_cut_from_mni(grid)):
        return Frame("cropped", "does not say which space it is in")
    kind = "has scanner coordinates" if code == SCANNER_CODE else "names no space"
    return Frame("unknown", f"{kind}, and is on no MNI template's grid")


def stated_space(analysis: WithinAnalysis) -> str | None:
    """The key `space` speaks of the files as given, and preprocessing moves them to MNI space."""
    return None if analysis.preprocess else analysis.space


def is_head_sized(grid: Grid) -> bool:
    return bool((voxel_sizes(grid.affine) * grid.shape).max() > HEAD_MM)


def _named(space: str, source: str) -> Frame:
    if is_adult_mni(space):
        return MNI
    if space.lower() in NATIVE_SPACES:
        return Frame("native", f"is in a subject's own space, says {source}", is_stated=True)
    return Frame(space.lower(), f"is in the space {space}, says {source}", is_stated=True)


def _afni_code(image: Image) -> int | None:
    template = getattr(image.header, "info", {}).get("TEMPLATE_SPACE")
    if not template or template == "ORIG":
        return None
    if is_adult_mni(template):
        return MNI_CODE
    return TALAIRACH_CODE if template.startswith(("TLRC", "TT_")) else TEMPLATE_CODE


def _box(grid: Grid) -> tuple[Floats, Floats]:
    """Return the centre and the sides, in millimetres, of a grid that is not tilted."""
    centre = apply_affine(grid.affine, (np.array(grid.shape) - 1) / 2)
    return centre, np.abs(grid.affine[:3, :3] @ grid.shape)


def _is_mni_box(grid: Grid) -> bool:
    """A template's box is longer than wide, where a scanner's is square."""
    centre, (width, length, _) = _box(grid)
    slack = MNI_CENTRE_SLACK + voxel_sizes(grid.affine).max() / 4
    is_centred = (np.abs(centre - MNI_CENTRE) <= slack).all()
    return bool(is_centred and width > HEAD_MM and 1.1 < length / width < 1.4)


def _is_cut_from_mni(grid: Grid) -> bool:
    """Templates' voxels lie on round coordinates, and their origin is not at the centre."""
    centre, sides = _box(grid)
    corner = 2 * grid.affine[:3, 3]
    return bool(
        np.allclose(corner, np.rint(corner), atol=0.01)
        and (centre - sides / 2 >= AROUND_MNI[0]).all()
        and (centre + sides / 2 <= AROUND_MNI[1]).all()
        and abs(sides[0] - sides[1]) > 1
        and np.abs(centre[:2]).max() > 5
    )
