"""Check that the subjects' files are of one kind, and that a surface's files fit its mesh."""

from collections.abc import Mapping

from voxdecode.config.settings import WithinAnalysis
from voxdecode.data.space import Space
from voxdecode.inputs.images import kind_of
from voxdecode.inputs.surfaces.agreement import require_alike, require_same_kind
from voxdecode.inputs.surfaces.files import SurfaceImage
from voxdecode.inputs.surfaces.meshes import mesh_path, require_no_mesh, space_of_surface
from voxdecode.inputs.surfaces.paths import files_of
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.holdings import Holdings


def survey_surfaces(
    analysis: WithinAnalysis, subjects: Mapping[str, Holdings], survey: Survey
) -> dict[str, Space]:
    """Return each subject's vertices or parcels; nothing if the data are volumes."""
    images = [image for subject in subjects.values() for image in subject.images]
    for image in images:
        first = str(images[0].get_filename())
        require_same_kind(str(image.get_filename()), kind_of(image), first, kind_of(images[0]))
    if not (images and isinstance(images[0], SurfaceImage)):
        require_no_mesh(analysis.mesh)
        return {}
    spaces = {}
    for label, subject in subjects.items():
        own = [image for image in subject.images if isinstance(image, SurfaceImage)]
        if not own:
            continue
        mesh = mesh_path(analysis.mesh, label)
        spaces[label] = space_of_surface(own[0], mesh)
        survey.subjects[label] += files_of(mesh)
        is_own_mesh = spaces[label].looks_native or mesh != analysis.mesh
        reference = own[0] if is_own_mesh or _has_own_regions(analysis) else images[0]
        for image in own:
            require_alike(image.path, image.space, reference.path, reference.space)
    survey.unit = images[0].space.unit
    return spaces


def _has_own_regions(analysis: WithinAnalysis) -> bool:
    """Then the subjects need not share a surface."""
    paths = [roi.mask for roi in getattr(analysis, "rois", None) or ()]
    return any("{subject}" in (path or "") for path in [*paths, analysis.atlas])
