"""Survey a source without fetching it."""

from voxdecode.config.settings import (
    Analysis,
    MultilabelAnalysis,
    PredictionAnalysis,
    WithinAnalysis,
)
from voxdecode.inputs.survey.findings import Survey


def survey_source(analysis: Analysis) -> Survey:
    """Point the analysis at the files that sources.smk will write, as if they were the user's."""
    data = analysis.folder + "/data"
    if isinstance(analysis, MultilabelAnalysis):
        from voxdecode.sources.catalogue.maps import survey_maps_source

        return survey_maps_source(analysis, data)
    if isinstance(analysis, PredictionAnalysis):
        from voxdecode.sources.catalogue.people import survey_people_source

        return survey_people_source(analysis, data)
    from voxdecode.sources.catalogue.runs import survey_runs_source

    assert isinstance(analysis, WithinAnalysis)
    return survey_runs_source(analysis, data)
