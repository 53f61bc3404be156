"""Survey the runs or betas of an ROI or searchlight analysis, from headers and tables."""

from voxdecode.config.settings import WithinAnalysis
from voxdecode.errors import InputError
from voxdecode.inputs.conditions import crossed
from voxdecode.inputs.problems import first_few, noting
from voxdecode.inputs.survey.betas import survey_betas
from voxdecode.inputs.survey.bids import survey_bids
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.holdings import subject_problems
from voxdecode.inputs.survey.regions import survey_regions


def survey_bold(analysis: WithinAnalysis) -> Survey:
    """Also fills in `task`, `categories`, `patterns` and `derivatives`, where they are unset."""
    survey = Survey()
    with noting(survey.problems):
        if bool(analysis.bids) == bool(analysis.betas):
            raise InputError("give exactly one of the keys 'bids', 'betas' and 'source'.")
        analysis = _with_crossed_runs(analysis, survey)
        subjects = (survey_betas if analysis.betas else survey_bids)(analysis, survey)
        if not (subjects or survey.problems):
            raise InputError("'exclude_runs' leaves no run. Exclude fewer.")
        analysis = survey.settle(analysis)
        is_whole = not survey.problems  # a run that could not be read would also seem missing
        for label, subject in subjects.items():
            survey.problems += subject_problems(label, subject, analysis) if is_whole else ()
            survey.n_runs[label] = len(subject.runs)
            survey.n_samples = max(survey.n_samples, subject.n_samples)
            survey.n_voxels = max(survey.n_voxels, subject.n_voxels)
        survey_regions(analysis, {s: held for s, held in subjects.items() if held.runs}, survey)
    survey.problems = first_few(survey.problems)
    return survey


def _with_crossed_runs(analysis: WithinAnalysis, survey: Survey) -> WithinAnalysis:
    """Read the tasks and sessions that cross-decoding names, besides those already chosen."""
    if tasks := crossed(analysis, "task"):
        survey.settle(analysis, task=sorted({*tasks, *(analysis.task or ())}))
    if analysis.sessions:
        sessions = sorted({*crossed(analysis, "session"), *analysis.sessions})
        survey.settle(analysis, sessions=sessions)
    return survey.settle(analysis)
