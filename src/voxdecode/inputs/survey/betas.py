"""Survey a table of the user's own estimates."""

from voxdecode.config.settings import WithinAnalysis
from voxdecode.inputs.betas import (
    Beta,
    betas_by_run,
    chosen_betas,
    entities_of_beta,
    read_betas,
)
from voxdecode.inputs.bold.bids import is_excluded
from voxdecode.inputs.conditions import settled_categories, wanted_conditions
from voxdecode.inputs.images import image_files, open_volume
from voxdecode.inputs.problems import noting
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.holdings import Holdings, chosen_subjects, unknown_exclusions

FOR_TIME_SERIES = ("preprocess", "derivatives", "patterns", "confounds", "censor_fd", "high_pass")


def survey_betas(analysis: WithinAnalysis, survey: Survey) -> dict[str, Holdings]:
    table = str(analysis.betas)
    survey.images = [table]
    survey.problems += [
        f"'{key}' is for time series, and {table} lists estimates. Remove the key."
        for key in FOR_TIME_SERIES
        if getattr(analysis, key)
    ]
    rows = read_betas(table, wanted_conditions(analysis))
    labels = chosen_subjects(analysis, sorted({row["subject"] for row in rows}), table)
    rows = [row for row in rows if row["subject"] in labels]
    for key, column in (("task", "task"), ("sessions", "session")):
        rows = chosen_betas(rows, column, getattr(analysis, key), table)
    survey.problems += unknown_exclusions(analysis, labels, list(map(entities_of_beta, rows)))
    found = (row["condition"] for row in rows)
    categories = settled_categories(analysis, found, table, survey.problems)
    analysis = survey.settle(analysis, categories=categories)
    wanted, subjects = wanted_conditions(analysis), {}
    for label in labels:
        own = [row for row in rows if row["subject"] == label]
        survey.betas[label] = [row for row in own if row["condition"] in wanted]
        excluded = (is_excluded(run, analysis.exclude_runs) for run in betas_by_run(own))
        if analysis.subjects or not all(excluded):
            subjects[label] = _holdings(label, survey.betas[label], analysis, survey)
    return subjects


def _holdings(label: str, betas: list[Beta], analysis: WithinAnalysis, survey: Survey) -> Holdings:
    subject = Holdings()
    for run, rows in betas_by_run(betas).items():
        if is_excluded(run, analysis.exclude_runs):
            continue
        subject.add_run((row["condition"] for row in rows), rows[0]["task"], rows[0]["session"])
        for row in rows:
            with noting(survey.problems):
                image = open_volume(row["path"])
                subject.image = subject.image or image
                survey.subjects.setdefault(label, []).extend(image_files(image))
    return subject
