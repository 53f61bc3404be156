"""Check a multilabel analysis's files before any job runs."""

from collections.abc import Iterator

from voxdecode.config.settings import (
    AcrossAnalysis,
    MultilabelAnalysis,
    PredictionAnalysis,
)
from voxdecode.errors import InputError
from voxdecode.inputs.limits import MAX_ROW_VALUES, MAX_SAMPLES
from voxdecode.inputs.maps.features import open_features
from voxdecode.inputs.maps.labelled import LabelledSamples
from voxdecode.inputs.maps.labels import exclusive_advice, make_design, read_labels, split_obstacles
from voxdecode.inputs.maps.samples import GROUPS, chosen_rows, read_samples, sample_problems
from voxdecode.inputs.problems import noting
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.tables import TextTable


def survey_maps(analysis: MultilabelAnalysis) -> Survey:
    """Read the tables, the mask and the maps' headers, and list every problem with them."""
    survey = Survey(problems=list(_key_problems(analysis)))
    labels = None
    if analysis.labels:
        with noting(survey.problems):
            labels = read_labels(analysis.labels)
    if analysis.samples:
        with noting(survey.problems):
            _survey_samples(analysis, labels, survey)
            _require_few_enough(analysis, survey)
    return survey


def _require_few_enough(analysis: MultilabelAnalysis, survey: Survey) -> None:
    too_wide = needs_gram(analysis, survey) or survey.n_samples * survey.n_voxels > MAX_ROW_VALUES
    if survey.n_samples > MAX_SAMPLES and too_wide:
        raise InputError(
            f"{analysis.samples}: {survey.n_samples:,} samples; the limit is {MAX_SAMPLES:,}. More "
            f"need few features, at most {MAX_ROW_VALUES:,} values in all, and no model 'joint'."
        )


def needs_gram(analysis: AcrossAnalysis, survey: Survey) -> bool:
    """With many samples of few features, training works on the features themselves."""
    if isinstance(analysis, PredictionAnalysis):  # which scales a table anew in each fold
        return not analysis.features and survey.n_voxels > survey.n_samples
    is_tall = survey.n_samples > max(1000, 2 * survey.n_voxels)
    return "joint" in analysis.models or not is_tall


def _key_problems(analysis: MultilabelAnalysis) -> Iterator[str]:
    yield from map_key_problems(analysis, ["samples", "labels"], ["mask", "structured"])
    if analysis.collection:
        yield "'collection' needs `source: neurovault`. Add that, or remove the key."


def map_key_problems(
    analysis: AcrossAnalysis, tables: list[str], for_maps: list[str]
) -> Iterator[str]:
    for key in tables:
        if not getattr(analysis, key):
            yield f"add the key '{key}' with the path of that table, or else a 'source'."
    for key in for_maps:
        if getattr(analysis, key) and analysis.features:
            yield f"'{key}' needs maps, but 'features' takes their place. Remove one of the keys."
    if analysis.threshold is not None and not analysis.mask:
        yield "'threshold' applies to a 'mask', and there is none. Add one, or remove the key."


def _survey_samples(analysis: MultilabelAnalysis, labels: TextTable | None, survey: Survey) -> None:
    listed = read_samples(analysis.samples)
    samples = survey_design(listed, labels, analysis, survey)
    if analysis.features:
        survey.n_voxels = open_features(analysis.features, listed).width
        return

    from voxdecode.inputs.maps.files import open_maps  # nibabel is slow to import

    if maps := open_maps(
        samples, analysis.mask, survey.problems, analysis.threshold, analysis.space, analysis.mesh
    ):
        survey.n_voxels, survey.images = len(maps.space), maps.files
        survey.unit = maps.space.unit
        if analysis.structured and maps.space.kind != "volume":
            survey.problems.append(
                "'structured' fits SpaceNet, which needs volumes. Remove the key."
            )


def survey_design(
    listed: TextTable, labels: TextTable | None, analysis: MultilabelAnalysis, survey: Survey
) -> TextTable:
    """Count the samples and labels, find their splits, and return the rows that are used."""
    survey.problems += sample_problems(listed)
    samples = listed.take(chosen_rows(listed, analysis.subjects))
    survey.n_samples = len(samples)
    _require_few_enough(analysis, survey)  # as far as is known before any map is opened
    design = make_design(samples, labels, survey.problems) if labels is not None else None
    survey.n_labels = len(design.labels) if design else 0
    if design and (advice := exclusive_advice(design.truth)):
        survey.notes.append(advice)
    survey.splits = supported_splits(samples, design, analysis, survey.problems)
    return samples


def supported_splits(
    samples: TextTable,
    design: LabelledSamples | None,
    analysis: MultilabelAnalysis,
    problems: list[str],
) -> list[str]:
    """List the grouped splits that can run, and add a problem for each wanted one that cannot."""
    obstacles = split_obstacles(samples, design)
    supported = [split for split in GROUPS if split not in obstacles]
    problems += [
        f"{samples.path}: the split '{split}' cannot run, as {obstacles[split]}. "
        f"Set 'splits' to some of: {', '.join(supported or ['image'])}."
        for split in analysis.splits or []
        if split in obstacles
    ]
    if not supported and not analysis.splits:
        causes = "; ".join(dict.fromkeys(obstacles[split] for split in GROUPS))
        problems.append(
            f"{samples.path}: no grouped split can run: {causes}. Add a column 'subject', or set "
            "`splits: [image]` if the maps are independent of each other."
        )
    return supported
