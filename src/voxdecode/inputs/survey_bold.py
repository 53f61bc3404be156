"""Survey the runs or betas of an ROI or searchlight analysis, from headers and tables."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from voxdecode.config.resolve import Settings
from voxdecode.errors import InputError, refuse, suggestion
from voxdecode.inputs import limits
from voxdecode.inputs.betas import betas_by_run, chosen_betas, entities_of_beta, read_betas
from voxdecode.inputs.bids import Entities, entities_of, is_excluded, is_named
from voxdecode.inputs.conditions import (
    cross_validated,
    crossed,
    scarce_conditions,
    settle_conditions,
    wanted_conditions,
)
from voxdecode.inputs.confounds import read_confounds
from voxdecode.inputs.events import Events, block_volumes, is_block_design, read_events
from voxdecode.inputs.find_runs import Dataset
from voxdecode.inputs.grids import Grid
from voxdecode.inputs.images import Image, image_files, open_image, open_volume
from voxdecode.inputs.names import name_key
from voxdecode.inputs.problems import first_few, noting
from voxdecode.inputs.runs import Run
from voxdecode.inputs.survey import Survey
from voxdecode.inputs.survey_regions import survey_regions

BRAIN_VOLUME = 2.2e6  # cubic millimetres in a generous brain mask
NORMALISED_VOXELS = 80_000  # the brain at 3 mm


@dataclass
class _Subject:
    image: Image | None = None  # gives the grid; None if the workflow will normalise the runs
    n_samples: int = 0
    n_voxels: int = 0
    runs: list[list[str]] = field(default_factory=list)  # the conditions in each
    held: dict[str, set[str]] = field(default_factory=lambda: {"task": set(), "session": set()})

    def add_run(self, conditions: Iterable[str], task: str, session: str) -> None:
        self.runs.append(list(set(conditions)))
        self.held["task"].add(task)
        self.held["session"].add(session)


def survey_bold(analysis: Settings) -> Survey:
    """Also fills in `task`, `categories`, `patterns` and `derivatives`, where they are unset."""
    survey = Survey()
    with noting(survey.problems):
        if bool(analysis["bids"]) == bool(analysis["betas"]):
            raise InputError("give exactly one of the keys 'bids', 'betas' and 'source'.")
        _add_crossed_runs(analysis)
        subjects = (_survey_betas if analysis["betas"] else _survey_bids)(analysis, survey)
        if not survey.problems:  # a run that could not be read would also seem to be missing
            for label, subject in subjects.items():
                survey.problems += _subject_problems(label, subject, analysis)
        survey.n_samples = max((subject.n_samples for subject in subjects.values()), default=0)
        survey.n_voxels = max((subject.n_voxels for subject in subjects.values()), default=0)
        images = {label: s.image for label, s in subjects.items() if s.runs}
        survey_regions(analysis, images, survey)
    survey.problems = first_few(survey.problems)
    return survey


def _add_crossed_runs(analysis: Settings) -> None:
    """Read the tasks and sessions that cross-decoding names, besides those already chosen."""
    if tasks := crossed(analysis, "task"):
        analysis["task"] = sorted({*tasks, *(analysis["task"] or ())})
    if analysis["sessions"]:
        analysis["sessions"] = sorted({*crossed(analysis, "session"), *analysis["sessions"]})


def _subject_problems(label: str, subject: _Subject, analysis: Settings) -> Iterator[str]:
    wanted = wanted_conditions(analysis)
    yield from scarce_conditions(label, subject.runs, wanted, cross_validated(analysis))
    yield from _past_limits(label, subject)
    if label == "group":
        yield "a subject is called 'group', as the results of all subjects are. Rename it."
    for key, present in subject.held.items():
        for name in sorted(set(crossed(analysis, key)) - present):
            fix = suggestion(name, present) if any(present) else f"The runs name no {key}."
            yield f"'categories' names the {key} '{name}', which subject {label} lacks. {fix}"


def _survey_bids(analysis: Settings, survey: Survey) -> dict[str, _Subject]:
    dataset = Dataset(analysis)
    labels = chosen_subjects(analysis, dataset.images.subjects(), str(dataset.images.root))
    scans = dataset.scans(labels)
    if analysis["preprocess"] and scans[0].entities.keys() & {"space", "desc"}:
        raise InputError(f"{scans[0].path}: it is preprocessed already. Set `preprocess: false`.")
    if len(dataset.layouts) > 1:
        analysis["derivatives"], analysis["bids"] = (str(each.root) for each in dataset.layouts)
    analysis["task"] = sorted({s.entities["task"] for s in scans if "task" in s.entities}) or None
    survey.problems += unknown_exclusions(analysis, labels, [scan.entities for scan in scans])

    runs: dict[str, list[tuple[Run, Image, Events]]] = {
        s: [] for s in labels if analysis["subjects"]
    }
    for scan in (scan for scan in scans if not dataset.excludes(scan)):
        with noting(survey.problems):
            label = scan.path.relative_to(dataset.images.root).parts[0].removeprefix("sub-")
            if scan.entities.get("sub") != label:
                raise InputError(f"{scan.path}: its name and its folder name different subjects.")
            run = dataset.run(scan)
            runs.setdefault(label, []).append((run, *_check_run(run, analysis, label not in runs)))
            survey.subjects[label] = list(dict.fromkeys(survey.subjects.get(label, []) + run.files))
    events = [events for of_subject in runs.values() for _, _, events in of_subject]
    if events:
        found = (str(name) for run in events for name in run.conditions)
        survey.problems += settle_conditions(analysis, found, analysis["bids"])
        wanted = wanted_conditions(analysis)
        in_blocks = is_block_design([run.respelled(wanted) for run in events], wanted)
        analysis["patterns"] = analysis["patterns"] or ("volumes" if in_blocks else "trial-betas")
    elif not survey.problems:
        raise InputError("'exclude_runs' leaves no run. Exclude fewer.")
    return {label: _summary(of_subject, analysis, survey) for label, of_subject in runs.items()}


def _check_run(run: Run, analysis: Settings, in_depth: bool) -> tuple[Image, Events]:
    """Confounds tables are wide, so only each subject's first is read here."""
    image = open_image(run.bold)
    n_volumes = image.shape[3] if len(image.shape) == 4 else 1
    if not 3 <= n_volumes <= limits.MAX_RUN_VOLUMES:
        raise InputError(
            f"{run.bold}: its shape is {image.shape}, and a run is 4D with 3 to "
            f"{limits.MAX_RUN_VOLUMES:,} volumes. Replace it, or name it under 'exclude_runs'."
        )
    for path in filter(None, (run.brain_mask, run.anatomy)):
        open_volume(path)
    if not analysis["preprocess"] and (in_depth or not run.confounds):
        read_confounds(run, n_volumes, analysis["confounds"], analysis["censor_fd"])
    events = read_events(run.events, analysis["condition_column"], wanted_conditions(analysis))
    end = run.start_time + n_volumes * run.repetition_time
    if (events.onsets > 20 * end).sum() > len(events) / 2:
        raise InputError(
            f"{run.events}: its onsets reach {events.onsets.max():g}, but the run lasts {end:g} s. "
            "Write onsets and durations in seconds from the start of the run."
        )
    return image, events[events.onsets < end]


def _summary(runs: list[tuple[Run, Image, Events]], analysis: Settings, survey: Survey) -> _Subject:
    subject, wanted = _Subject(), wanted_conditions(analysis)
    given: set[str] = set()
    for run, image, events in runs:
        events = events.respelled(wanted)
        conditions = events.conditions[events.among(wanted)]
        given.update(conditions)
        if analysis["patterns"] == "volumes":
            times = run.volume_times(image.shape[3])
            timing = analysis["delay"], analysis["drop_volumes"]
            conditions = block_volumes(events, wanted, times, *timing)[1]
        subject.add_run(conditions, run.task, run.session)
        by_run = analysis["patterns"] == "run-betas"
        subject.n_samples += len(subject.runs[-1] if by_run else conditions)
    if lost := sorted(given.difference(*subject.runs)):
        survey.problems.append(
            f"{runs[0][0].events}: the events of '{lost[0]}' are too short to hold a volume. "
            "Set `patterns: trial-betas`, or lower 'drop_volumes'."
        )
    subject.n_voxels = NORMALISED_VOXELS
    if runs and not analysis["preprocess"]:
        run, subject.image, _ = runs[0]
        subject.n_voxels = _n_voxels(subject.image, is_masked=bool(run.brain_mask))
    return subject


def _survey_betas(analysis: Settings, survey: Survey) -> dict[str, _Subject]:
    table = analysis["betas"]
    survey.images = [table]
    survey.problems += [
        f"'{key}' is for time series, and {table} lists estimates. Remove the key."
        for key in ("preprocess", "derivatives", "patterns", "confounds", "censor_fd", "high_pass")
        if analysis[key]
    ]
    rows = read_betas(table, wanted_conditions(analysis))
    labels = chosen_subjects(analysis, list(dict.fromkeys(r["subject"] for r in rows)), table)
    rows = [row for row in rows if row["subject"] in labels]
    for key, column in (("task", "task"), ("sessions", "session")):
        rows = chosen_betas(rows, column, analysis[key], table)
    survey.problems += unknown_exclusions(analysis, labels, list(map(entities_of_beta, rows)))
    survey.problems += settle_conditions(analysis, (row["condition"] for row in rows), table)
    wanted, subjects = wanted_conditions(analysis), {label: _Subject() for label in labels}
    for label, subject in subjects.items():
        survey.betas[label] = [
            row for row in rows if row["subject"] == label and row["condition"] in wanted
        ]
        for name, betas in betas_by_run(survey.betas[label]).items():
            if is_excluded(name, analysis["exclude_runs"]):
                continue
            subject.add_run((b["condition"] for b in betas), betas[0]["task"], betas[0]["session"])
            subject.n_samples += len(betas)
            for beta in betas:
                with noting(survey.problems):
                    image = open_volume(beta["path"])
                    subject.image = subject.image or image
                    survey.subjects.setdefault(label, []).extend(image_files(image))
        subject.n_voxels = _n_voxels(subject.image, is_masked=True) if subject.image else 0
    return subjects


def chosen_subjects(analysis: Settings, present: list[str], place: str) -> list[str]:
    def key(label: str) -> str:
        return name_key(label).removeprefix("sub-")

    asked = {key(label): label for label in analysis["subjects"] or present}
    refuse(
        f"{place}: there is no subject '{asked[label]}'. {suggestion(label, present)}"
        for label in sorted(asked.keys() - set(map(key, present)))
    )
    return [label for label in present if key(label) in asked]


def unknown_exclusions(analysis: Settings, labels: list[str], runs: list[Entities]) -> list[str]:
    """A mistyped name would keep a bad run in. Names of subjects who are left out may stay."""
    others = {entities_of(name).get("sub") for name in analysis["exclude_runs"] or ()}
    others = others - {None, *labels} if analysis["subjects"] else set()
    return [
        f"'exclude_runs': '{name}' names no run. Write it as in the file names: sub-01_run-3."
        for name in analysis["exclude_runs"] or ()
        if entities_of(name).get("sub") not in others and not any(is_named(r, name) for r in runs)
    ]


def _n_voxels(image: Image, is_masked: bool) -> int:
    grid = Grid.of(image)
    return min(grid.size, int(BRAIN_VOLUME / grid.voxel_volume) + 1) if is_masked else grid.size


def _past_limits(label: str, subject: _Subject) -> Iterator[str]:
    if subject.n_samples > limits.MAX_SAMPLES:
        yield (
            f"subject {label} has {subject.n_samples:,} patterns; the limit is "
            f"{limits.MAX_SAMPLES:,}. Set `patterns: run-betas`, or choose fewer 'sessions'."
        )
    elif subject.n_samples * subject.n_voxels > limits.MAX_PATTERN_VALUES:
        yield (
            f"subject {label} has {subject.n_samples:,} patterns of {subject.n_voxels:,} voxels; "
            f"the limit is {limits.MAX_PATTERN_VALUES:,} values. Set `patterns: run-betas`, add "
            "brain masks, or choose a lower 'resolution'."
        )
