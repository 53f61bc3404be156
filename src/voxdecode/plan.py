"""Everything that is decided before the first job: complete settings, and checked data."""

import re
from dataclasses import dataclass

from voxdecode.config.resolve import Settings, resolve
from voxdecode.errors import refuse
from voxdecode.inputs.problems import first_few
from voxdecode.inputs.survey.findings import Survey


@dataclass(frozen=True)
class Plan:
    results: str
    seed: int
    analyses: dict[str, Settings]
    surveys: dict[str, Survey]


def make_plan(config: Settings) -> Plan:
    """Resolve the config and survey its data, or raise one error that lists every problem."""
    config = resolve(config)
    analyses = {analysis["name"]: analysis for analysis in config["analyses"]}
    surveys = {name: _survey(analysis) for name, analysis in analyses.items()}
    refuse(
        f"analysis '{name}': {problem}"
        for name, survey in surveys.items()
        for problem in [*survey.problems, *_path_problems(input_files(analyses[name], survey))]
    )
    for name, analysis in analyses.items():
        if analysis["kind"] == "multilabel":
            analysis["splits"] = analysis["splits"] or surveys[name].splits
    return Plan(config["results"], config["seed"], analyses, surveys)


def input_files(analysis: Settings, survey: Survey) -> list[str]:
    """Every file that an analysis reads from the user or from its source."""
    keys = ("samples", "selection", "labels", "features", "mask", "manifest")
    named = [analysis.get(key) for key in keys]
    of_subjects = [path for files in survey.subjects.values() for path in files]
    return [*filter(None, named), *survey.images, *survey.masks, *of_subjects]


def _path_problems(paths: list[str]) -> list[str]:
    return first_few(
        f"{path}: Snakemake reads braces and angle brackets in a path as placeholders. Rename it."
        for path in paths
        if re.search("[{}]|<.*>", path)
    )


def _survey(analysis: Settings) -> Survey:
    if analysis["source"]:
        from voxdecode.sources.catalogue.survey import survey_source

        return survey_source(analysis)
    if analysis["kind"] == "multilabel":
        from voxdecode.inputs.survey.maps import survey_maps

        return survey_maps(analysis)
    from voxdecode.inputs.survey.bold import survey_bold

    return survey_bold(analysis)
