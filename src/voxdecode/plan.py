"""Everything that is decided before the first job: complete settings, and checked data."""

import re
from dataclasses import dataclass

from voxdecode.config.resolve import Keys, resolve
from voxdecode.config.settings import (
    AcrossAnalysis,
    Analysis,
    MultilabelAnalysis,
    PredictionAnalysis,
    WithinAnalysis,
)
from voxdecode.errors import refuse
from voxdecode.inputs.models import model_problems
from voxdecode.inputs.problems import first_few
from voxdecode.inputs.survey.findings import Survey


@dataclass(frozen=True)
class Plan:
    results: str
    seed: int
    analyses: dict[str, Analysis]
    surveys: dict[str, Survey]


def make_plan(config: Keys) -> Plan:
    """Resolve the config and survey its data, or raise one error that lists every problem."""
    config = resolve(config)
    analyses, surveys = {}, {}
    for analysis in config["analyses"]:
        survey = surveys[analysis.name] = _survey(analysis)
        if isinstance(analysis, AcrossAnalysis):
            survey.settle(analysis, splits=analysis.splits or survey.splits)
        analysis = analyses[analysis.name] = survey.settle(analysis)
        if isinstance(analysis, WithinAnalysis) and analysis.rsa and analysis.categories:
            survey.problems += model_problems(analysis)
    refuse(
        f"analysis '{name}': {problem}"
        for name, survey in surveys.items()
        for problem in [*survey.problems, *_path_problems(input_files(analyses[name], survey))]
    )
    return Plan(config["results"], config["seed"], analyses, surveys)


def input_files(analysis: Analysis, survey: Survey) -> list[str]:
    """Every file that an analysis reads from the user or from its source."""
    keys = ("samples", "selection", "labels", "features", "mask", "manifest")
    named = map(vars(analysis).get, keys)
    of_subjects = [path for files in survey.subjects.values() for path in files]
    models = [model.matrix for model in vars(analysis).get("rsa", [])]
    return [*filter(None, named), *survey.images, *survey.masks, *models, *of_subjects]


def _path_problems(paths: list[str]) -> list[str]:
    return first_few(
        f"{path}: Snakemake reads braces and angle brackets in a path as placeholders. Rename it."
        for path in paths
        if re.search("[{}]|<.*>", path)
    )


def _survey(analysis: Analysis) -> Survey:
    if analysis.source:
        from voxdecode.sources.catalogue.survey import survey_source

        return survey_source(analysis)
    if isinstance(analysis, MultilabelAnalysis):
        from voxdecode.inputs.survey.maps import survey_maps

        return survey_maps(analysis)
    if isinstance(analysis, PredictionAnalysis):
        from voxdecode.inputs.survey.prediction import survey_prediction

        return survey_prediction(analysis)
    from voxdecode.inputs.survey.bold import survey_bold

    assert isinstance(analysis, WithinAnalysis)
    return survey_bold(analysis)
