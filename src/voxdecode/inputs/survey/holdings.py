"""What each subject of an ROI or searchlight analysis has, be it runs or betas."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from voxdecode.config.settings import (
    WithinAnalysis,
)
from voxdecode.data.grids import Grid
from voxdecode.errors import refuse, suggestion
from voxdecode.inputs import limits
from voxdecode.inputs.bold.bids import Entities, entities_of, is_named
from voxdecode.inputs.conditions import (
    cross_validated,
    crossed,
    scarce_conditions,
    wanted_conditions,
)
from voxdecode.inputs.images import AnyImage
from voxdecode.inputs.mni import NORMALISED_MM, mni_grid
from voxdecode.inputs.names import subject_key
from voxdecode.inputs.surfaces.files import SurfaceImage

BRAIN_VOLUME = 2.2e6  # cubic millimetres in a generous brain mask
NORMALISED_VOXELS = 80_000  # the brain at 3 mm
NORMALISED_GRID = mni_grid(NORMALISED_MM)


@dataclass
class Holdings:
    images: list[AnyImage] = field(default_factory=list)  # none if the workflow will normalise them
    brain_mask: str | None = None  # that of the first run
    is_masked: bool = True
    n_samples: int = 0
    runs: list[set[str]] = field(default_factory=list)  # the conditions in each
    censored: list[str] = field(default_factory=list)  # the runs that censoring excludes
    held: dict[str, set[str]] = field(default_factory=lambda: {"task": set(), "session": set()})

    @property
    def image(self) -> AnyImage | None:
        """The one that gives the grid."""
        return self.images[0] if self.images else None

    @property
    def grid(self) -> Grid:
        return Grid.of(self.image) if self.image else NORMALISED_GRID

    @property
    def n_voxels(self) -> int:
        if not self.image:
            return NORMALISED_VOXELS
        if isinstance(self.image, SurfaceImage):
            return len(self.image.space)
        in_brain = int(BRAIN_VOLUME / self.grid.voxel_volume) + 1
        return min(self.grid.size, in_brain) if self.is_masked else self.grid.size

    def add_run(self, conditions: Iterable[str], task: str, session: str) -> None:
        """Take the condition of each of the run's samples."""
        conditions = list(conditions)
        self.n_samples += len(conditions)
        self.runs.append(set(conditions))
        self.held["task"].add(task)
        self.held["session"].add(session)


def chosen_subjects(analysis: WithinAnalysis, present: list[str], place: str) -> list[str]:
    asked = {subject_key(label): label for label in analysis.subjects or present}
    refuse(
        f"{place}: there is no subject '{asked[label]}'. {suggestion(label, present)}"
        for label in sorted(asked.keys() - set(map(subject_key, present)))
    )
    return [label for label in present if subject_key(label) in asked]


def unknown_exclusions(
    analysis: WithinAnalysis, labels: list[str], runs: list[Entities]
) -> list[str]:
    """A mistyped name would keep a bad run in. Names of subjects who are left out may stay."""
    others = {entities_of(name).get("sub") for name in analysis.exclude_runs or ()}
    others = others - {None, *labels} if analysis.subjects else set()
    return [
        f"'exclude_runs': '{name}' names no run. Write it as in the file names: sub-01_run-3."
        for name in analysis.exclude_runs or ()
        if entities_of(name).get("sub") not in others and not any(is_named(r, name) for r in runs)
    ]


def subject_problems(label: str, subject: Holdings, analysis: WithinAnalysis) -> Iterator[str]:
    wanted = wanted_conditions(analysis)
    lost = f" 'censor_fd' and 'max_censored' exclude {', '.join(subject.censored)}."
    for problem in scarce_conditions(label, subject.runs, wanted, cross_validated(analysis)):
        yield problem + lost * bool(subject.censored)
    yield from _past_limits(label, subject)
    if label == "group":
        yield "a subject is called 'group', as the results of all subjects are. Rename it."
    for key, present in subject.held.items():
        for name in sorted(set(crossed(analysis, key)) - present):
            fix = suggestion(name, present) if any(present) else f"The runs name no {key}."
            yield f"'categories' names the {key} '{name}', which subject {label} lacks. {fix}"


def _past_limits(label: str, subject: Holdings) -> Iterator[str]:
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
