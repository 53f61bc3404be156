"""Survey a source without fetching it."""

from voxdecode.config.resolve import Settings
from voxdecode.inputs.survey.findings import Survey


def survey_source(analysis: Settings) -> Survey:
    """Point the analysis at the files that sources.smk will write, as if they were the user's."""
    data = analysis["folder"] + "/data"
    if analysis["kind"] == "multilabel":
        from voxdecode.sources.catalogue.maps import survey_maps_source

        return survey_maps_source(analysis, data)
    from voxdecode.sources.catalogue.runs import survey_runs_source

    return survey_runs_source(analysis, data)
