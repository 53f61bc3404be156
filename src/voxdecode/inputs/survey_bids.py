"""Survey the runs in a BIDS folder."""

from typing import NamedTuple

from voxdecode.config.resolve import Settings
from voxdecode.errors import InputError
from voxdecode.inputs.conditions import settle_conditions, wanted_conditions
from voxdecode.inputs.confounds import read_confounds
from voxdecode.inputs.events import (
    Events,
    block_volumes,
    is_block_design,
    planned_blocks,
    read_events,
)
from voxdecode.inputs.find_runs import Dataset
from voxdecode.inputs.holdings import Holdings, chosen_subjects, unknown_exclusions
from voxdecode.inputs.images import Image, open_image, open_volume
from voxdecode.inputs.limits import MAX_RUN_VOLUMES
from voxdecode.inputs.problems import noting
from voxdecode.inputs.registrable import require_registrable
from voxdecode.inputs.runs import Run
from voxdecode.inputs.survey import Survey


class _Checked(NamedTuple):
    run: Run
    image: Image
    events: Events


def survey_bids(analysis: Settings, survey: Survey) -> dict[str, Holdings]:
    runs = _checked_runs(analysis, survey)
    events = [each.events for of_subject in runs.values() for each in of_subject]
    if not events:
        return {}
    found = (str(name) for run in events for name in run.conditions)
    survey.problems += settle_conditions(analysis, found, analysis["bids"])
    wanted = wanted_conditions(analysis)
    if not analysis["patterns"]:
        in_blocks = is_block_design([run.respelled(wanted) for run in events], wanted)
        analysis["patterns"] = "volumes" if in_blocks else "trial-betas"
    for label, own in runs.items():
        survey.subjects[label] = list(dict.fromkeys(f for each in own for f in each.run.files))
    return {label: _holdings(own, analysis, survey) for label, own in runs.items()}


def _checked_runs(analysis: Settings, survey: Survey) -> dict[str, list[_Checked]]:
    dataset = Dataset(analysis)
    labels = chosen_subjects(analysis, dataset.images.subjects(), str(dataset.images.root))
    scans = dataset.scans(labels)
    if analysis["preprocess"] and scans[0].is_derived:
        raise InputError(f"{scans[0].path}: it is preprocessed already. Set `preprocess: false`.")
    if len(dataset.layouts) > 1:
        analysis["derivatives"], analysis["bids"] = (str(each.root) for each in dataset.layouts)
    survey.problems += dataset.unmet(scans)
    survey.problems += unknown_exclusions(analysis, labels, [scan.entities for scan in scans])
    analysis["task"] = sorted({s.entities["task"] for s in scans if "task" in s.entities}) or None

    runs: dict[str, list[_Checked]] = {label: [] for label in labels if analysis["subjects"]}
    for scan in (scan for scan in scans if not dataset.excludes(scan)):
        with noting(survey.problems):
            label = scan.path.relative_to(dataset.images.root).parts[0].removeprefix("sub-")
            if scan.entities.get("sub") != label:
                raise InputError(f"{scan.path}: its name and its folder name different subjects.")
            own = runs.setdefault(label, [])
            own.append(_checked(dataset.run(scan), analysis, is_first=not own))
    return runs


def _checked(run: Run, analysis: Settings, is_first: bool) -> _Checked:
    """Confounds tables are wide, so only each subject's first is read here."""
    image = open_image(run.bold)
    n_volumes = image.shape[3] if len(image.shape) == 4 else 1
    if not 3 <= n_volumes <= MAX_RUN_VOLUMES:
        raise InputError(
            f"{run.bold}: its shape is {image.shape}, and a run is 4D with 3 to "
            f"{MAX_RUN_VOLUMES:,} volumes. Replace it, or name it under 'exclude_runs'."
        )
    if run.brain_mask:
        open_volume(run.brain_mask)
    if analysis["preprocess"]:
        require_registrable(image)
        if run.anatomy:
            require_registrable(open_volume(run.anatomy))
    elif is_first or not run.confounds:
        read_confounds(run, n_volumes, analysis["confounds"], analysis["censor_fd"])
    events = read_events(run.events, analysis["condition_column"], wanted_conditions(analysis))
    end = run.volume_times(n_volumes)[-1]
    if (events.onsets > 20 * end).sum() > len(events) / 2:
        raise InputError(
            f"{run.events}: its onsets reach {events.onsets.max():g}, in a run of {end:g} s. "
            "Write onsets and durations in seconds from the start of the run."
        )
    return _Checked(run, image, events[events.onsets < end])


def _holdings(runs: list[_Checked], analysis: Settings, survey: Survey) -> Holdings:
    subject, wanted = Holdings(), wanted_conditions(analysis)
    if runs and not analysis["preprocess"]:
        subject = Holdings(runs[0].image, is_masked=bool(runs[0].run.brain_mask))
    given: set[str] = set()
    for run, image, events in runs:
        events = events.respelled(wanted)
        conditions = events.conditions[events.among(wanted)].tolist()
        given.update(conditions)
        if analysis["patterns"] == "volumes":
            blocks = planned_blocks(events, wanted)
            timing = run.volume_times(image.shape[3]), analysis["delay"], analysis["drop_volumes"]
            conditions = blocks.conditions[block_volumes(blocks, *timing)[1]].tolist()
        elif analysis["patterns"] == "run-betas":
            conditions = set(conditions)
        subject.add_run(conditions, run.task, run.session)
    if lost := sorted(given.difference(*subject.runs)):
        survey.problems.append(
            f"{runs[0].run.events}: the events of '{lost[0]}' hold no volume of their own. "
            "Set `patterns: trial-betas`, or lower 'drop_volumes'."
        )
    return subject
