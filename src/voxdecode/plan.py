"""Everything that is decided before the first job: complete settings, and checked data."""

from dataclasses import dataclass

from voxdecode.config.resolve import Settings, resolve
from voxdecode.errors import refuse
from voxdecode.inputs.survey import Survey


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
        f"analysis '{name}': {problem}" for name in analyses for problem in surveys[name].problems
    )
    for name, analysis in analyses.items():
        if analysis["kind"] == "multilabel":
            analysis["splits"] = analysis["splits"] or surveys[name].splits
    return Plan(config["results"], config["seed"], analyses, surveys)


def _survey(analysis: Settings) -> Survey:
    if analysis["source"]:
        from voxdecode.sources.catalogue import survey_source

        return survey_source(analysis)
    if analysis["kind"] == "multilabel":
        from voxdecode.inputs.survey_maps import survey_maps

        return survey_maps(analysis)
    from voxdecode.inputs.survey_bold import survey_bold

    return survey_bold(analysis)
