"""Check the ROIs against the images that they will be laid on."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from voxdecode.arrays import Ints
from voxdecode.config.settings import (
    PredictionAnalysis,
    Roi,
    SearchlightAnalysis,
    WithinAnalysis,
)
from voxdecode.data.grids import Grid
from voxdecode.data.space import Space
from voxdecode.data.volume import Volume
from voxdecode.errors import InputError
from voxdecode.inputs.images import image_files, open_volume, read_mask
from voxdecode.inputs.maps.files import Maps
from voxdecode.inputs.problems import noting
from voxdecode.inputs.regions import (
    SHARED,
    describe_region,
    mask_path,
    place_region,
    regions_of,
    surface_region,
)
from voxdecode.inputs.surfaces.paths import files_of
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.holdings import Holdings
from voxdecode.inputs.survey.parcels import survey_atlas
from voxdecode.inputs.survey.spaces import Spaces
from voxdecode.inputs.survey.surfaces import survey_surfaces

PROBES = 20  # centres on a surface whose spheres stand for all


def survey_regions(
    analysis: WithinAnalysis, holdings: Mapping[str, Holdings | None], survey: Survey
) -> None:
    """Add the masks' files and the ROIs' problems to `survey`.

    A subject's holdings are None if its runs have yet to be downloaded and normalised.
    """
    subjects = {label: held or Holdings() for label, held in holdings.items()}
    if surfaces := survey_surfaces(analysis, subjects, survey):
        _survey_on_surfaces(regions_of(analysis), surfaces, survey)
        layouts, spaces = surfaces, None
    else:
        spaces = Spaces(subjects, analysis.space)
        survey.problems += spaces.mixed()
        survey.notes += spaces.notes()
        _survey_in_volumes(regions_of(analysis), subjects, spaces, survey)
        layouts = {label: _whole(subject.grid) for label, subject in subjects.items()}
    survey.problems += _idle_thresholds(analysis)
    if analysis.atlas:
        with noting(survey.problems):
            survey_atlas(analysis, layouts, spaces, survey)
    if isinstance(analysis, SearchlightAnalysis) and layouts:
        first = next(iter(layouts.values()))
        survey.is_native = not all(map(first.matches, layouts.values()))
        if spaces and len(layouts) > 1 and (evidence := spaces.as_scanned()):
            survey.is_native = True
            survey.notes.append(
                f"There will be no group map, as {evidence}. If the subjects are normalised, state "
                "their space, as in `space: MNI152`."
            )
        survey.sphere_size = _sphere_size(first, analysis.radius)
    survey.masks = list(dict.fromkeys(survey.masks))


def survey_shared_regions(analysis: PredictionAnalysis, maps: Maps | None, survey: Survey) -> None:
    """The same for maps of many people in one space. They are None if they will be simulated."""
    label, spaces = SHARED, None
    if maps and not isinstance(maps.space, Volume):
        layout = maps.space
        _survey_on_surfaces(analysis.rois, {label: layout}, survey)
    else:
        subjects = {label: Holdings(list(maps.images[:1]) if maps else [])}
        spaces = Spaces(subjects, analysis.space)
        _survey_in_volumes(analysis.rois, subjects, spaces, survey)
        layout = maps.space if maps else _whole(subjects[label].grid)
    if analysis.atlas:
        with noting(survey.problems):
            survey_atlas(analysis, {label: layout}, spaces, survey)
    survey.masks = list(dict.fromkeys(survey.masks))


def _idle_thresholds(analysis: WithinAnalysis) -> Iterator[str]:
    for roi in regions_of(analysis):
        if roi.threshold is not None and not roi.mask:
            yield f"ROI '{roi.name}': 'threshold' applies to a 'mask', not to a sphere. Remove it."
    if getattr(analysis, "threshold", None) is not None and not regions_of(analysis):
        yield "'threshold' applies to a 'search_mask', and there is none. Add one, or remove it."


def _whole(grid: Grid) -> Space:
    return Volume(_all_places(grid.size), grid)


_all_places = lru_cache(1)(np.arange)


def _sphere_size(space: Space, radius: float) -> int:
    if isinstance(space, Volume):
        return max(1, round(4 / 3 * np.pi * radius**3 / space.grid.voxel_volume))
    centres = space.searchable()
    return round(space.within(centres[:: 1 + len(centres) // PROBES], radius).sizes.mean())


def _survey_in_volumes(
    rois: list[Roi], subjects: dict[str, Holdings], spaces: Spaces, survey: Survey
) -> None:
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
                if cause := spaces.obstacle(roi, mask, label):
                    raise InputError(f"{describe_region(roi, label)} {cause}")
                if (key := (region, subject.grid.key)) not in placed:
                    placed[key] = np.flatnonzero(place_region(roi, label, subject.grid)[0])
                own.append((roi, placed[key]))
                survey.region_sizes.setdefault(roi.name, len(placed[key]))
            except InputError as error:
                survey.problems.append(str(error))
                failed.add(region)
        survey.problems += _outside_brain(own, label, subject)


def _survey_on_surfaces(rois: list[Roi], spaces: dict[str, Space], survey: Survey) -> None:
    for roi in rois:
        # Subjects who share a mask share a surface too.
        by_mask = {mask_path(roi, label): label for label in reversed(spaces)}
        for path, label in reversed(by_mask.items()):
            survey.masks += files_of(path) if roi.mask else []
            with noting(survey.problems):
                columns, _ = surface_region(roi, label, spaces[label])
                survey.region_sizes.setdefault(roi.name, len(columns))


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
