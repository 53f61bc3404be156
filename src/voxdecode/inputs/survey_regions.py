"""Check the ROIs against the images that they will be laid on."""

from collections.abc import Iterator, Mapping
from typing import Any

from voxdecode.errors import InputError
from voxdecode.inputs.grids import Grid
from voxdecode.inputs.images import Image, image_files, open_volume
from voxdecode.inputs.regions import Roi, describe_region, mask_path, place_region
from voxdecode.inputs.search_mask import search_regions
from voxdecode.inputs.spaces import is_oblique, space_of
from voxdecode.inputs.survey import Survey


def survey_regions(
    analysis: Mapping[str, Any], images: Mapping[str, Image | None], survey: Survey
) -> None:
    """Add the masks' files and the ROIs' problems to `survey`.

    `images` has one image of each subject, or None for one that the workflow will normalise.
    """
    grids = [Grid.of(image) for image in images.values() if image]
    as_scanned = any(not grid.matches(grids[0]) for grid in grids) or any(
        _is_plainly_native(image) for image in images.values() if image
    )
    for roi in analysis.get("rois") or search_regions(analysis):
        for index, (subject, image) in enumerate(images.items()):
            try:
                mask = open_volume(mask_path(roi, subject)) if roi["mask"] else None
                survey.masks += image_files(mask) if mask else []
                causes = _other_space(roi, mask, image, analysis["space"], as_scanned, len(images))
                if cause := next(causes, None):
                    survey.problems.append(f"{describe_region(roi, subject)} {cause}")
                    break
                if image and index == 0:  # the others' voxels are left to their own jobs
                    place_region(roi, subject, Grid.of(image))
            except InputError as error:
                survey.problems.append(str(error))
    survey.masks = list(dict.fromkeys(survey.masks))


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
        is_shared = n_subjects > 1 and "{subject}" not in (roi["mask"] or "")
        if roi["space"] == "mni" or (mask and space_of(mask) == "mni"):
            yield f"is in MNI space, {fix}"
        if as_scanned and (is_shared or not (mask or stated)):
            yield f"needs images in a standard space, {fix}"
    if mask and space == "mni" and space_of(mask) == "native" and _is_plainly_native(mask):
        yield f"is in a subject's own space, unlike {name}, in MNI space. Normalise the mask."


def _is_plainly_native(image: Image) -> bool:
    """Many tools write the scanner's code whatever the space, so that alone is not enough."""
    return is_oblique(Grid.of(image)) or space_of(image, stated="MNI") == "native"
