"""Check a classification's or regression's files before any job runs."""

from voxdecode.config.settings import PredictionAnalysis
from voxdecode.inputs.limits import MAX_FOLDS, MAX_ROW_VALUES, MAX_SAMPLES
from voxdecode.inputs.maps.roster import Roster, left_out
from voxdecode.inputs.problems import noting
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.maps import map_key_problems


def survey_prediction(analysis: PredictionAnalysis) -> Survey:
    survey = Survey(list(map_key_problems(analysis, ["samples"], ["mask", "rois", "atlas"])))
    if not analysis.samples:
        return survey
    with noting(survey.problems):
        roster = Roster.open(analysis)
        if roster.features:
            survey.n_voxels = roster.features.width
        else:
            _survey_maps(analysis, roster, survey)
        survey_roster(analysis, roster, survey)
    return survey


def _survey_maps(analysis: PredictionAnalysis, roster: Roster, survey: Survey) -> None:
    from voxdecode.inputs.maps.files import open_maps  # nibabel is slow to import
    from voxdecode.inputs.survey.regions import survey_shared_regions

    samples, keys = (
        roster.listed.take(roster.rows),
        (analysis.threshold, analysis.space, analysis.mesh),
    )
    if maps := open_maps(samples, analysis.mask, survey.problems, *keys):
        survey.n_voxels, survey.images = len(maps.space), maps.files
        survey.unit = maps.space.unit
        survey_shared_regions(analysis, maps, survey)


def survey_roster(analysis: PredictionAnalysis, roster: Roster, survey: Survey) -> None:
    """Count the samples, find their splits, and check the limits given `survey.n_voxels`."""
    cohort, path = roster.cohort, roster.listed.path
    survey.n_samples, survey.n_labels = len(cohort), cohort.target.width
    survey.n_groups = {"subject": cohort.n_people, "site": len(set(cohort.groups.sites))}
    survey.splits = [split for split, count in survey.n_groups.items() if count > 1]
    survey.notes += filter(None, [left_out([roster.lacks[row] for row in roster.chosen])])
    if "site" in (analysis.splits or []) and "site" not in survey.splits:
        survey.problems.append(
            f"{path}: the split 'site' needs a column 'site' with two sites or more, which is not "
            "the 'target'. Add it, or set `splits: [subject]`."
        )
    if analysis.kind == "regression" and (named := {"svm", "logistic"} & set(analysis.models)):
        survey.problems.append(f"the model '{min(named)}' needs classes. Use 'auto' or 'ridge'.")
    for roi in analysis.rois:
        if roi.name.lower() == "all":
            survey.problems.append("'all' stands for all the features, so no ROI may be called so.")
    if any(
        "{subject}" in (path or "") for path in (analysis.atlas, *(r.mask for r in analysis.rois))
    ):
        survey.problems.append("all people share the regions here. Remove {subject} from the path.")
    folds = cohort.n_people if isinstance(analysis.folds, str) else analysis.folds
    if min(folds, cohort.n_people) > MAX_FOLDS and "subject" in (analysis.splits or survey.splits):
        survey.problems.append(f"{folds:,} folds; the limit is {MAX_FOLDS:,}. Set `folds: 10`.")
    most = (
        MAX_SAMPLES if survey.n_voxels > MAX_SAMPLES else MAX_ROW_VALUES // max(survey.n_voxels, 1)
    )
    if len(cohort) > max(most, MAX_SAMPLES):
        survey.problems.append(
            f"{path}: {len(cohort):,} samples; with {survey.n_voxels:,} features the limit is "
            f"{max(most, MAX_SAMPLES):,}. Drop some, or reduce the features to parcels."
        )
