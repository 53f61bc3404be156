"""Check the ROIs against the images that they will be laid on."""

from collections.abc import Iterator, Mapping

import numpy as np

from voxdecode.arrays import Ints
from voxdecode.config.settings import (
    Roi,
    WithinAnalysis,
)
from voxdecode.data.grids import Grid
from voxdecode.errors import InputError
from voxdecode.inputs.images import Image, image_files, open_volume, read_mask
from voxdecode.inputs.regions import describe_region, mask_path, place_region, regions_of
from voxdecode.inputs.spaces import is_oblique, space_of
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.holdings import Holdings


def survey_regions(
    analysis: WithinAnalysis, holdings: Mapping[str, Holdings | None], survey: Survey
) -> None:
    """Add the masks' files and the ROIs' problems to `survey`.

    A subject's holdings are None if its runs have yet to be downloaded and normalised.
    """
    subjects = {label: held or Holdings() for label, held in holdings.items()}
    images = [subject.image for subject in subjects.values() if subject.image]
    as_scanned = any(not Grid.of(image).matches(Grid.of(images[0])) for image in images) or any(
        map(_is_plainly_native, images)
    )
    rois = regions_of(analysis)
    placed: dict[object, Ints] = {}  # subjects on one grid share a region's voxels
    failed: set[tuple[str, str]] = set()  # one message is enough for a region that all share
    for label, subject in subjects.items():
        own = []
        for roi in rois:
            if (region := (roi.name, mask_path(roi, label))) in failed:
                continue
            try:
                mask = open_volume(mask_path(roi, label)) if roi.mask else None
                survey.masks += image_files(mask) if mask else []
                space = analysis.space, as_scanned, len(subjects)
                if cause := next(_other_space(roi, mask, subject.image, *space), None):
                    raise InputError(f"{describe_region(roi, label)} {cause}")
                if (key := (region, subject.grid.key)) not in placed:
                    placed[key] = np.flatnonzero(place_region(roi, label, subject.grid)[0])
                own.append((roi, placed[key]))
            except InputError as error:
                survey.problems.append(str(error))
                failed.add(region)
        survey.problems += _outside_brain(own, label, subject)
    survey.masks = list(dict.fromkeys(survey.masks))


def _outside_brain(regions: list[tuple[Roi, Ints]], label: str, subject: Holdings) -> list[str]:
    if not (subject.brain_mask and regions):
        return []
    brain = read_mask(subject.brain_mask, subject.grid)
    return [
        f"{describe_region(roi, label)} is empty in subject {label}: it lies outside the brain "
        f"mask {subject.brain_mask}. Move or enlarge it, or leave the subject out with 'subjects'."
        for roi, voxels in regions
        if not brain.flat[voxels].any()
    ]


def _other_space(
    roi: Roi,
    mask: Image | None,
    image: Image | None,
    stated: str | None,
    as_scanned: bool,
    n_subjects: int,
) -> Iterator[str]:
    """Yield the reasons why the ROI is plainly in another space than the image."""
    if mask and image and Grid.of(mask).matches(Grid.of(image)):
        return
    space = space_of(image, stated) if image else "mni"
    name = image.get_filename() if image else "the preprocessed runs"
    if space == "native":
        fix = (
            f"but {name} is in the subject's own space. Set `preprocess: true` on raw data, choose "
            "an MNI `space` of fMRIPrep's, or give each subject a mask with {subject} in its path. "
            "If the headers mislead, state the images' `space`: MNI152, or native."
        )
        is_shared = n_subjects > 1 and "{subject}" not in (roi.mask or "")
        if roi.space == "mni" or (mask and space_of(mask) == "mni"):
            yield f"is in MNI space, {fix}"
        if as_scanned and (is_shared or not (mask or stated)):
            yield f"needs images in a standard space, {fix}"
    if mask and space == "mni" and space_of(mask) == "native" and _is_plainly_native(mask):
        yield f"is in a subject's own space, unlike {name}, in MNI space. Normalise the mask."


def _is_plainly_native(image: Image) -> bool:
    """Many tools write the scanner's code whatever the space, so that alone is not enough."""
    return is_oblique(Grid.of(image)) or space_of(image, stated="MNI") == "native"
