"""Check the maps that a samples table lists, from their headers."""

from dataclasses import dataclass

from voxdecode.data.grids import Grid
from voxdecode.inputs.images import Image, image_files, require_position
from voxdecode.inputs.listed import open_listed
from voxdecode.inputs.masks import Mask, analysis_mask, reference_mask
from voxdecode.inputs.problems import first_few, noting
from voxdecode.inputs.tables import TextTable


@dataclass(frozen=True)
class Maps:
    images: list[Image]  # one for each sample
    mask: Mask

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(name for image in self.images for name in image_files(image)))


def open_maps(samples: TextTable, mask_path: str | None, problems: list[str]) -> Maps | None:
    """Return the maps with their mask, or else add every problem with them to `problems`."""
    if "path" not in samples:
        problems.append(f"{samples.path}: there is no column 'path'. Add it, or set 'features'.")
        return None
    found = samples.blanks("path")
    images = open_listed(samples, found)
    grids = {row: Grid.of(image) for row, image in images.items()}
    with noting(found):
        reference = reference_mask(mask_path)
        found += _in_other_spaces(samples, grids, reference) or _unplaced(images, reference)
        if not found:
            return Maps(list(images.values()), analysis_mask(mask_path, list(grids.values())))
    problems += found
    return None


def _unplaced(images: dict[int, Image], mask: Mask) -> list[str]:
    problems: list[str] = []
    for image in images.values():
        with noting(problems):
            require_position(image, mask.grid)
    return first_few(problems)


def _in_other_spaces(samples: TextTable, grids: dict[int, Grid], mask: Mask) -> list[str]:
    rows_on: dict[object, list[int]] = {}
    for row, grid in grids.items():
        rows_on.setdefault(grid.key, []).append(row)
    return first_few(
        f"{samples.place(row)}: {samples['path'][row]} and {mask.name} are in different spaces"
        f"{f' (as are {len(others)} more maps on its grid)' if others else ''}: they barely "
        "overlap, or one has lost its origin. Normalise the maps, or give a 'mask' in their space."
        for row, *others in rows_on.values()
        if not mask.shares_space(grids[row])
    )
