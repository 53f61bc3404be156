"""Check the maps that a samples table lists, from their headers."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from voxdecode.data.grids import Grid
from voxdecode.data.space import Space
from voxdecode.data.volume import Volume
from voxdecode.inputs.images import AnyImage, Image, image_files, kind_of, space_code
from voxdecode.inputs.listed import open_listed
from voxdecode.inputs.masks import Mask, default_mask, reference_mask
from voxdecode.inputs.problems import first_few, noting
from voxdecode.inputs.spaces import Frame, frame_of
from voxdecode.inputs.surfaces.agreement import require_alike, require_same_kind
from voxdecode.inputs.surfaces.files import SurfaceImage
from voxdecode.inputs.surfaces.masks import masked_space
from voxdecode.inputs.surfaces.meshes import require_no_mesh
from voxdecode.inputs.surfaces.paths import is_surface
from voxdecode.inputs.tables import TextTable
from voxdecode.words import counted


@dataclass(frozen=True)
class Maps:
    images: Sequence[AnyImage]  # one for each sample
    mask: Mask | Space  # voxels, or else vertices or parcels

    @property
    def space(self) -> Space:
        if isinstance(self.mask, Space):
            return self.mask
        return Volume.of(self.mask.inside, self.mask.grid.affine, self.mask.frame.name == "mni")

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(name for image in self.images for name in image_files(image)))


def open_maps(
    samples: TextTable,
    mask_path: str | None,
    problems: list[str],
    threshold: float | None = None,
    space: str | None = None,
    mesh: str | None = None,
) -> Maps | None:
    """Return the maps with their mask, or else add every problem with them to `problems`."""
    if "path" not in samples:
        problems.append(f"{samples.path}: there is no column 'path'. Add it, or set 'features'.")
        return None
    found = samples.blanks("path")
    listed = open_listed(samples, found)
    if unlike := _unlike(samples, listed):
        problems += found + unlike
        return None
    images = {row: image for row, image in listed.items() if isinstance(image, Image)}
    surfaces = [image for image in listed.values() if isinstance(image, SurfaceImage)]
    if surfaces or (not listed and mask_path and is_surface(mask_path)):
        with noting(found):
            if not found:
                return Maps(surfaces, masked_space(surfaces[0], mask_path, threshold, mesh))
        problems += found
        return None
    with noting(found):
        if images:
            require_no_mesh(mesh)
        mask = reference_mask(mask_path, threshold)
        if mask_path:
            mask = replace(mask, frame=_frame(mask, images.values(), space))
        found += first_few(_misfits(samples, images, mask, space))
        if not found:
            maps = list(images.values())
            return Maps(maps, mask if mask_path else default_mask(list(map(Grid.of, maps))))
    problems += found
    return None


def _unlike(samples: TextTable, images: dict[int, AnyImage]) -> list[str]:
    """List the maps that differ from the first in kind, or in their surface."""
    problems: list[str] = []
    first = next(iter(images.values()), None)
    for row, image in images.items():
        assert first is not None
        name, other = samples["path"][row], str(first.get_filename())
        with noting(problems, samples.place(row)):
            require_same_kind(name, kind_of(image), other, kind_of(first))
            if isinstance(image, SurfaceImage) and isinstance(first, SurfaceImage):
                require_alike(name, image.space, other, first.space)
    return first_few(problems)


def _frame(mask: Mask, images: Collection[Image], stated: str | None) -> Frame:
    """A mask takes on the template of most maps, unless it plainly is in another space."""
    frames = Counter(frame_of(image, stated) for image in images)
    templates = [f for f, _ in frames.most_common() if f.is_known and f.name != "native"]
    if not templates or mask.frame.is_stated:
        return mask.frame
    usual = templates[0]
    on_one_grid = any(Grid.of(image).matches(mask.grid) for image in images)
    if mask.frame.clashes(usual, on_one_grid):
        return mask.frame
    return replace(usual, evidence=f"goes with a map that {usual.evidence}")


def _misfits(
    samples: TextTable, images: dict[int, Image], mask: Mask, stated: str | None
) -> Iterator[str]:
    alike: dict[object, list[int]] = {}
    for row, image in images.items():
        key = Grid.of(image).key, frame_of(image, stated), space_code(image)
        alike.setdefault(key, []).append(row)
    for row, *others in alike.values():
        if cause := mask.misfit(images[row], stated):
            more = f" ({counted(len(others), 'more map')} too)" if others else ""
            yield (
                f"{samples.place(row)}: {samples['path'][row]} {cause}{more}. Normalise the maps, "
                "or give a 'mask' in their space. If the headers mislead, state the maps' space, "
                "as in `space: MNI152`."
            )
