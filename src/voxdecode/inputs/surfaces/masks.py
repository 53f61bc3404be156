"""The vertices or parcels that an analysis of maps uses."""

from voxdecode.data.space import Space
from voxdecode.errors import InputError
from voxdecode.inputs.binary import marked
from voxdecode.inputs.surfaces.agreement import require_fit, require_same_kind
from voxdecode.inputs.surfaces.files import SurfaceImage, open_surface
from voxdecode.inputs.surfaces.labels import off_the_wall, read_labels
from voxdecode.inputs.surfaces.meshes import space_of_surface
from voxdecode.inputs.surfaces.paths import existing_files, is_surface


def masked_space(
    image: SurfaceImage, mask: str | None, threshold: float | None, mesh: str | None
) -> Space:
    """Return the image's columns that are in the mask, or else all but the medial wall."""
    space = space_of_surface(image, mesh)
    if not mask:
        return space.take(space.searchable())
    if not is_surface(mask):
        require_same_kind(str(*existing_files(mask)), "volume", image.path, space.kind)
    own = open_surface(mask)
    require_fit(mask, own.space, image.path, space, whole=False, is_exact=own.is_exact)
    inside = own.space.take(marked(read_labels(own)[0], threshold, mask))
    kept = space.take(off_the_wall(space, inside.columns_for(space).clip(max=0)) == 0)
    if not len(kept):
        raise InputError(f"{mask}: the mask holds none of the maps' {space.unit}. Give another.")
    return kept
