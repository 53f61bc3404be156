"""Check an atlas against the data that it will be laid on, and count its parcels' columns."""

from collections.abc import Mapping
from functools import lru_cache

from voxdecode.config.settings import PredictionAnalysis, Roi, WithinAnalysis
from voxdecode.data.space import Space
from voxdecode.errors import InputError
from voxdecode.inputs.atlases import read_atlas
from voxdecode.inputs.images import image_files, open_volume
from voxdecode.inputs.names import name_key
from voxdecode.inputs.regions import owner
from voxdecode.inputs.surfaces.paths import files_of, is_surface
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.spaces import Spaces


def survey_atlas(
    analysis: WithinAnalysis | PredictionAnalysis,
    layouts: Mapping[str, Space],
    frames: Spaces | None,
    survey: Survey,
) -> None:
    """`layouts` holds each subject's whole grid or surface. Only volumes have `frames`."""
    assert analysis.atlas
    survey.masks += files_of(analysis.atlas_names)
    read, checked = lru_cache(1)(read_atlas), None
    for label, layout in layouts.items():
        path = analysis.atlas.replace("{subject}", label)
        atlas, image = (
            read(path, analysis.atlas_names),
            None if is_surface(path) else open_volume(path),
        )
        survey.masks += image_files(image) if image else files_of(path)
        as_region = Roi("atlas", mask=analysis.atlas)
        if image and frames and (cause := frames.obstacle(as_region, image, label)):
            raise InputError(f"The atlas {path} {cause}")
        if checked and checked[0] == path and checked[1].matches(layout):
            continue
        checked, sizes = (path, layout), atlas.parcels(layout).sizes
        if not sizes.any():
            raise InputError(
                f"{path}: no parcel is in {owner(label)}'s field of view. Check that the atlas "
                "is in the same space as the images."
            )
        survey.parcel_sizes = survey.parcel_sizes or sizes[sizes > 0].tolist()
        parcels = set(map(name_key, atlas.names))
        for roi in getattr(analysis, "rois", ()):
            if name_key(roi.name) in parcels:
                raise InputError(f"ROI '{roi.name}' has the name of a parcel of {path}. Rename it.")
