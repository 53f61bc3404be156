"""Survey the runs in a BIDS folder."""

from collections.abc import Iterator
from typing import NamedTuple

from voxdecode.config.settings import (
    WithinAnalysis,
)
from voxdecode.errors import InputError
from voxdecode.inputs.audited import absent_columns
from voxdecode.inputs.bold.clock import Clock, clock_notes, clock_problems
from voxdecode.inputs.bold.confounds import read_confounds
from voxdecode.inputs.bold.events import (
    Events,
    block_volumes,
    is_block_design,
    planned_blocks,
    read_events,
)
from voxdecode.inputs.bold.find_runs import RunFinder
from voxdecode.inputs.bold.registrable import require_registrable
from voxdecode.inputs.bold.runs import Run
from voxdecode.inputs.bold.timing import header_repetition_time
from voxdecode.inputs.conditions import settled_categories, wanted_conditions
from voxdecode.inputs.images import AnyImage, count_volumes, open_any, open_image, open_volume
from voxdecode.inputs.limits import MAX_RUN_VOLUMES
from voxdecode.inputs.problems import noting
from voxdecode.inputs.survey.findings import Survey
from voxdecode.inputs.survey.holdings import Holdings, chosen_subjects, unknown_exclusions
from voxdecode.inputs.tables import read_table
from voxdecode.words import counted


class _Checked(NamedTuple):
    run: Run
    image: AnyImage
    clock: Clock
    is_censored: bool  # so much of it that it is excluded
    audited: set[str]  # the confounds that its tables hold

    @property
    def events(self) -> Events:
        return self.clock.events[self.clock.events.onsets < self.clock.end]


def survey_bids(analysis: WithinAnalysis, survey: Survey) -> dict[str, Holdings]:
    if not analysis.center_betas:
        survey.problems.append("'center_betas' is for a table of 'betas'. Remove the key.")
    runs = _checked_runs(analysis, survey)
    events = [each.events for of_subject in runs.values() for each in of_subject]
    if not (events and _check_clocks(runs, wanted_conditions(analysis), survey)):
        return {}
    found = (str(name) for run in events for name in run.conditions)
    place = str(survey.settle(analysis).bids)
    categories = settled_categories(analysis, found, place, survey.problems)
    analysis = survey.settle(analysis, categories=categories)
    wanted = wanted_conditions(analysis)
    survey.problems += _unaudited([each for own in runs.values() for each in own], analysis)
    if not analysis.patterns:
        in_blocks = is_block_design([run.respelled(wanted) for run in events], wanted)
        analysis = survey.settle(analysis, patterns="volumes" if in_blocks else "trial-betas")
    for label, own in runs.items():
        survey.subjects[label] = list(dict.fromkeys(f for each in own for f in each.run.files))
    return {label: _holdings(own, analysis, survey) for label, own in runs.items()}


def _checked_runs(analysis: WithinAnalysis, survey: Survey) -> dict[str, list[_Checked]]:
    dataset = RunFinder(analysis)
    labels = chosen_subjects(analysis, dataset.images.subjects(), str(dataset.images.root))
    scans = dataset.scans(labels)
    if analysis.preprocess and scans[0].is_derived:
        raise InputError(f"{scans[0].path}: it is preprocessed already. Set `preprocess: false`.")
    if len(dataset.layouts) > 1:
        derivatives, raw = (str(each.root) for each in dataset.layouts)
        survey.settle(analysis, derivatives=derivatives, bids=raw)
    description = dataset.layouts[-1].root / "dataset_description.json"  # the report cites it
    survey.images = [str(description)] if description.is_file() else []
    survey.problems += dataset.unmet(scans)
    processed = {scan.entities.get("sub") for scan in scans}
    known = [] if analysis.subjects else dataset.layouts[-1].subjects()
    if absent := [label for label in known if label not in processed]:
        survey.notes.append(
            f"{dataset.images.root} has no such runs of {counted(len(absent), 'subject')}: "
            f"{', '.join(absent[:20])}."
        )
    survey.problems += unknown_exclusions(analysis, labels, [scan.entities for scan in scans])
    tasks = sorted({scan.entities["task"] for scan in scans if "task" in scan.entities})
    survey.settle(analysis, task=tasks or None)

    runs: dict[str, list[_Checked]] = {label: [] for label in labels if analysis.subjects}
    for scan in (scan for scan in scans if not dataset.excludes(scan)):
        with noting(survey.problems):
            label = scan.path.relative_to(dataset.images.root).parts[0].removeprefix("sub-")
            if scan.entities.get("sub") != label:
                raise InputError(f"{scan.path}: its name and its folder name different subjects.")
            runs.setdefault(label, []).append(_checked(dataset.run(scan), analysis))
    return runs


def _checked(run: Run, analysis: WithinAnalysis) -> _Checked:
    image = open_any(run.bold)
    n_volumes = count_volumes(image)
    if not 3 <= n_volumes <= MAX_RUN_VOLUMES:
        raise InputError(
            f"{run.bold}: it has {counted(n_volumes, 'volume')}, and a run is 4D with 3 to "
            f"{MAX_RUN_VOLUMES:,} volumes. Replace it, or name it under 'exclude_runs'."
        )
    if run.brain_mask:
        open_volume(run.brain_mask)
    censored, audit, audited = 0.0, analysis.audit or (), set()
    if analysis.preprocess:
        require_registrable(open_image(run.bold))
        if run.anatomy:
            require_registrable(open_volume(run.anatomy))
    else:
        confounds = read_confounds(run, n_volumes, analysis.confounds, analysis.censor_fd, audit)
        censored, audited = confounds.censored.mean(), {name for name, _ in confounds.features}
    events = read_events(run.events, analysis.condition_column, wanted_conditions(analysis), audit)
    audited |= {name for name, _ in events.features}
    clock = Clock(run, run.volume_times(n_volumes), events, header_repetition_time(image))
    return _Checked(run, image, clock, censored > analysis.max_censored, audited)


def _unaudited(runs: list[_Checked], analysis: WithinAnalysis) -> Iterator[str]:
    if analysis.audit:
        tables = filter(None, [runs[0].run.events, runs[0].run.confounds])
        headers = [header for path in tables for header in read_table(path).columns]
        found = {name for each in runs for name in each.audited}
        yield from absent_columns(analysis.audit, found, headers, "the events and confounds have")


def _check_clocks(runs: dict[str, list[_Checked]], wanted: list[str], survey: Survey) -> bool:
    """Tell whether they can all be right."""
    clocks = [[each.clock for each in own] for own in runs.values()]
    problems = [problem for own in clocks for problem in clock_problems(own, wanted)]
    survey.problems += problems
    survey.notes += clock_notes([clock for own in clocks for clock in own], wanted)
    return not problems


def _holdings(runs: list[_Checked], analysis: WithinAnalysis, survey: Survey) -> Holdings:
    subject, wanted = Holdings(), wanted_conditions(analysis)
    if runs and not analysis.preprocess:
        mask = runs[0].run.brain_mask
        subject = Holdings([each.image for each in runs], mask, is_masked=bool(mask))
    given: set[str] = set()
    for each in runs:
        run = each.run
        if each.is_censored:
            subject.censored.append(run.name)
            continue
        events = each.events.respelled(wanted)
        conditions = events.conditions[events.among(wanted)].tolist()
        given.update(conditions)
        if analysis.patterns == "volumes":
            blocks = planned_blocks(events, wanted)
            if len(blocks) and not blocks.durations.any():
                survey.problems.append(
                    f"{run.events}: every 'duration' is 0 or n/a, so no block holds a volume. "
                    "Fill them in, or set `patterns: trial-betas`."
                )
            timing = each.clock.times, analysis.delay, analysis.drop_volumes
            conditions = blocks.conditions[block_volumes(blocks, *timing)[1]].tolist()
        elif analysis.patterns == "run-betas":
            conditions = set(conditions)
        subject.add_run(conditions, run.task, run.session)
    if lost := sorted(given.difference(*subject.runs)):
        survey.problems.append(
            f"{runs[0].run.events}: the events of '{lost[0]}' hold no volume of their own. "
            "Set `patterns: trial-betas`, or lower 'drop_volumes'."
        )
    return subject
