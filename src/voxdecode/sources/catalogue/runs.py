"""What each source of BOLD runs holds, and the keys that go with it."""

from collections.abc import Iterator
from dataclasses import dataclass

from voxdecode.config.settings import (
    WithinAnalysis,
)
from voxdecode.inputs.conditions import crossed, settled_categories
from voxdecode.inputs.problems import noting
from voxdecode.inputs.regions import regions_of
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.holdings import chosen_subjects, unknown_exclusions
from voxdecode.inputs.survey.regions import survey_regions
from voxdecode.sources import facts
from voxdecode.sources.manifest import read_manifest
from voxdecode.sources.simulated import planted


@dataclass(frozen=True)
class Contents:
    task: str
    conditions: tuple[str, ...]
    runs: dict[str, int]  # of each subject
    n_samples: int  # for each subject, at most
    n_voxels: int
    is_raw: bool


SOURCES = {
    "haxby2001": Contents(
        facts.HAXBY_TASK, facts.HAXBY_CONDITIONS, facts.HAXBY_RUNS, 1152, 164_000, is_raw=True
    ),
    "simulated": Contents(
        planted.TASK,
        planted.CONDITIONS,
        dict.fromkeys(planted.SUBJECTS, planted.N_RUNS),
        planted.N_RUNS * len(planted.CONDITIONS) * planted.BLOCK_VOLUMES,
        16_000,
        is_raw=False,
    ),
}


def survey_runs_source(analysis: WithinAnalysis, data: str) -> Survey:
    """Also fills in `task`, `categories`, `patterns` and `preprocess`, where they are unset."""
    source = str(analysis.source)
    held = SOURCES[source]
    survey = Survey(list(_key_problems(analysis, held)), held.n_samples, held.n_voxels)
    analysis = survey.settle(
        analysis,
        bids=data,
        task=[held.task],
        patterns=analysis.patterns or "volumes",
        preprocess=held.is_raw if analysis.preprocess is None else analysis.preprocess,
        categories=settled_categories(analysis, held.conditions, source, survey.problems),
    )
    if analysis.manifest:
        with noting(survey.problems):
            read_manifest(analysis.manifest)
    with noting(survey.problems):
        subjects = chosen_subjects(analysis, list(held.runs), source)
        runs = [
            {"sub": subject, "task": held.task, "run": str(run + 1)}
            for subject in subjects
            for run in range(held.runs[subject])
        ]
        survey.problems += unknown_exclusions(analysis, subjects, runs)
        survey.subjects = {subject: [f"{data}/sub-{subject}"] for subject in subjects}
    if held.is_raw and not analysis.preprocess:
        survey.problems += _unplaceable_regions(analysis, len(survey.subjects))
    survey_regions(analysis, dict.fromkeys(survey.subjects), survey)
    return survey


def _key_problems(analysis: WithinAnalysis, held: Contents) -> Iterator[str]:
    source = str(analysis.source)
    for key in filter(
        vars(analysis).get, ("bids", "derivatives", "betas", "sessions", "resolution")
    ):
        yield f"'{key}' cannot go with `source: {source}`. Remove one of the two."
    for task in {*(analysis.task or ()), *crossed(analysis, "task")} - {held.task}:
        yield f"{source} has no task '{task}', only '{held.task}'. Correct it, or remove the key."
    if analysis.preprocess and not held.is_raw:
        yield f"the {source} runs are in MNI space already. Remove 'preprocess'."


def _unplaceable_regions(analysis: WithinAnalysis, n_subjects: int) -> Iterator[str]:
    """Without preprocessing, each subject is in their own space."""
    for roi in regions_of(analysis):
        is_shared = n_subjects > 1 and "{subject}" not in (roi.mask or "")
        if is_shared or roi.space == "mni":
            yield (
                f"the ROI '{roi.name}' needs a standard space, and the runs are raw. Set "
                "`preprocess: true`, or give each subject a mask with {subject} in its path."
            )
