"""What the simulated source holds for a classification or regression."""

from voxdecode.config.settings import PredictionAnalysis
from voxdecode.inputs.maps.roster import Roster
from voxdecode.inputs.problems import noting
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.prediction import survey_roster
from voxdecode.sources.simulated.people import people_table

VOXELS = 9_000


def survey_people_source(analysis: PredictionAnalysis, data: str) -> Survey:
    survey = Survey(n_voxels=VOXELS, images=[f"{data}/maps"])
    survey.problems += [
        f"'{key}' cannot go with `source: simulated`. Remove one of the two."
        for key in ("samples", "features")
        if getattr(analysis, key)
    ]
    if survey.problems:
        return survey
    with noting(survey.problems):
        survey_roster(analysis, Roster.open(analysis, people_table(analysis)), survey)
    if analysis.rois or analysis.atlas:
        from voxdecode.inputs.survey.regions import survey_shared_regions  # slow to import

        survey_shared_regions(analysis, None, survey)
    mask = analysis.mask or f"{data}/mask.nii.gz"
    survey.settle(analysis, samples=f"{data}/samples.tsv", mask=mask)
    return survey
