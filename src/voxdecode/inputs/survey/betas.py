"""Survey a table of the user's own estimates."""

from voxdecode.config.settings import WithinAnalysis
from voxdecode.inputs.audited import absent_columns, audited_cells
from voxdecode.inputs.betas import (
    betas_by_run,
    betas_of,
    chosen_betas,
    entities_of_beta,
    open_betas,
    read_betas,
)
from voxdecode.inputs.bold.bids import is_excluded
from voxdecode.inputs.conditions import settled_categories, wanted_conditions
from voxdecode.inputs.images import image_files
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.holdings import Holdings, chosen_subjects, unknown_exclusions
from voxdecode.inputs.tables import TextTable

FOR_TIME_SERIES = ("preprocess", "derivatives", "patterns", "confounds", "censor_fd", "high_pass")


def survey_betas(analysis: WithinAnalysis, survey: Survey) -> dict[str, Holdings]:
    table = str(analysis.betas)
    survey.images = [table]
    survey.problems += [
        f"'{key}' is for time series, and {table} lists estimates. Remove the key."
        for key in FOR_TIME_SERIES
        if getattr(analysis, key)
    ]
    listed = read_betas(table, wanted_conditions(analysis))
    audit = analysis.audit or ()
    rows, audited = betas_of(listed, audit), audited_cells(listed, audit)
    survey.problems += absent_columns(audit, audited, listed.columns, f"{table} has")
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
            subjects[label] = _holdings(label, listed, analysis, survey)
        for row in own:
            del row["row"]  # moving a row must rerun nothing
    return subjects


def _holdings(label: str, table: TextTable, analysis: WithinAnalysis, survey: Survey) -> Holdings:
    runs = betas_by_run(survey.betas[label])
    used = [rows for run, rows in runs.items() if not is_excluded(run, analysis.exclude_runs)]
    images = open_betas(table, [row for rows in used for row in rows], survey.problems)
    survey.subjects[label] = list(dict.fromkeys(f for image in images for f in image_files(image)))
    subject = Holdings(images)
    for rows in used:
        subject.add_run((row["condition"] for row in rows), rows[0]["task"], rows[0]["session"])
    return subject
